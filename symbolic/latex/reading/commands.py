"""What the commands of LaTeX, amsmath and their common companions are, as far as a formula's meaning goes."""

from __future__ import annotations

import re
import unicodedata

from symbolic.text.labels import GREEK
from symbolic.text.names import spelt_out


def commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


def _aliases(**spellings: str) -> dict[str, str]:
    return {other: usual for line in spellings.values() for usual, *others in [line.split()] for other in others}


LETTERS = {f"\\{name}": name.removeprefix("var") for name in GREEK.split()} | {r"\imath": "i", r"\jmath": "j"}
ALIASES = _aliases(
    at_most=r"\le \leq \leqslant \leqq ≤ ⩽",
    at_least=r"\ge \geq \geqslant \geqq ≥ ⩾",
    unequal=r"\ne \neq ≠",
    below=r"< \lt",
    above=r"> \gt",
    defined=r"\coloneqq \coloneq \triangleq \doteq \eqqcolon \defeq \eqdef \eqcolon ≔",
    minus="- − –",
    dot=r"\cdot \cdotp · ⋅",
    cross=r"\times ×",
    star=r"* \ast ∗",
    bar=r"| \vert",
    bars=r"\| \Vert ‖",
    opening_brace=r"\{ \lbrace",
    closing_brace=r"\} \rbrace",
    opening_square=r"[ \lbrack",
    closing_square=r"] \rbrack",
    opening_round=r"( \lparen",
    closing_round=r") \rparen",
    maximum=r"\vee \lor ∨",
    minimum=r"\wedge \land ∧",
    dots=r"\dots \ldots \cdots \dotsc \dotsb \dotsm …",
    member=r"\in ∈",
    infinity=r"\infty ∞",
    implies=r"\implies \Rightarrow \Longrightarrow ⇒",
    iff=r"\iff \Leftrightarrow \Longleftrightarrow",
    colon=r": \colon \vcentcolon",
    prime="' ′ ’",
    row=r"\\ \cr \newline",
    fraction=r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac \slfrac",
    binomial=r"\binom \dbinom \tbinom",
    hat=r"\hat \widehat",
    tilde=r"\tilde \widetilde",
    overline=r"\bar \overline",
    underline=r"\underline \ubar \underbar",
    over=r"\overset \stackrel",
)
ALIASES |= {
    letter: f"\\{'var' * (letter in 'εφϑ')}{spelt_out(letter)}"
    for letter in map(chr, (*range(0x391, 0x3CA), 0x3D1, 0x3D5, 0x3F5, 0x2113, 0xB5))
    if unicodedata.name(letter, "") and f"\\{spelt_out(letter)}" in LETTERS
}

RELATIONS = {"<": "<", r"\le": "<=", "=": "=", r"\ne": "!=", r"\ge": ">=", ">": ">", r"\coloneqq": "="}
LOOSE_RELATIONS = commands(
    """lesssim gtrsim approx simeq sim asymp ll gg propto equiv cong preceq succeq prec succ in notin subset subseteq
    supset supseteq to rightarrow leftarrow gets mapsto nleq ngeq lessapprox gtrapprox ni xrightarrow"""
)
ACCENTS = {f"\\{name}": name for name in ("hat", "tilde", "bar", "underline", "dot", "ddot", "check", "breve", "vec")}
FONTS = {
    **dict.fromkeys(commands("mathrm mathsf mathtt mathit mathnormal rm sf tt it sc mathup"), "word"),
    **dict.fromkeys(commands("text textrm textsf texttt textit textsc textnormal textup mbox hbox emph"), "text"),
    **dict.fromkeys(commands("mathbf boldsymbol bm pmb bf textbf vect"), "bold"),
    **dict.fromkeys(commands("mathcal mathscr cal"), "cal"),
    **dict.fromkeys(commands("mathbb mathds mathbbm Bbb"), "bb"),
    r"\mathfrak": "frak",
    r"\operatorname": "operator",
}
SWITCHES = commands("rm sf tt it sc bf cal")
SIZES = commands("middle big Big bigg Bigg bigm Bigm biggm Biggm")
LEFT_SIZES = commands("left mleft bigl Bigl biggl Biggl")
RIGHT_SIZES = commands("right mright bigr Bigr biggr Biggr")
THIN_SPACES = commands(", ; : > enspace thinspace medspace thickspace enskip") | {"~", r"\ "}
WIDE_SPACES = commands("quad qquad hfill")
WITHOUT_MEANING = commands(
    """! displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag qedhere qed allowbreak
    displaybreak nobreak negthinspace negmedspace negthickspace mathstrut strut small footnotesize scriptsize tiny
    normalsize large Large leavevmode unskip boldmath MoveEqLeft IEEEnonumber noindent square blacksquare Box"""
)
# By how many arguments are dropped with each. The argument that follows those, if it takes one, is kept as it is.
DROPPING = {
    **dict.fromkeys(commands("label tag vspace phantom hphantom vphantom color footnote mspace"), 1),
    **dict.fromkeys(commands("stepcounter refstepcounter index todo marginnote marginpar textcolor mathcolor"), 1),
    **dict.fromkeys(commands("addtocounter setcounter"), 2),
    **dict.fromkeys(commands("ensuremath boxed mathop mathrel mathbin mathord mathinner mathopen mathclose"), 0),
    **dict.fromkeys(commands("smash mathclap mathllap mathrlap lefteqn shoveleft shoveright substack"), 0),
}
CONDITION = re.compile(
    r"for (?:all|any|every|each)|for|if|whenever|when|where|with|provided(?: that)?|assuming(?: that)?|as long as"
    r"|s\.t\.?|such that",
    re.I,
)
PROSE = frozenset(
    "and or not if iff for then else so is are holds by since where when with otherwise always whp".split()  # noqa: SIM905
)
LAYOUTS = ("split", "aligned", "gathered", "multlined")
MATRIX = r"\begin{pmatrix}"
BRACKETS = {
    MATRIX: r"\end{pmatrix}",
    "(": ")",
    "[": "]",
    r"\{": r"\}",
    r"\lfloor": r"\rfloor",
    r"\lceil": r"\rceil",
    r"\langle": r"\rangle",
    r"\lvert": r"\rvert",
    r"\lVert": r"\rVert",
}
# Each as the language spells it.
OPERATORS = {f"\\{name}": name for name in ("log", "exp", "sin", "cos", "tan", "sinh", "cosh", "tanh")}
OPERATORS |= {r"\ln": "log", r"\lg": "log2"}
OTHER_OPERATORS = commands("arcsin arccos arctan cot sec csc coth det dim deg gcd ker Pr nabla Re Im")
BIG_OPERATORS = commands("sum prod int iint oint max min sup inf lim limsup liminf arg argmax argmin")
