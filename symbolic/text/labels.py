"""The LaTeX that a name may be given: symbols, accents and brackets, and nothing that TeX would act on."""

from __future__ import annotations

import re

GREEK = """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi varpi rho
    varrho sigma varsigma tau upsilon phi varphi chi psi omega ell
    Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"""
_SYMBOLS = """infty star ast dagger top perp prime circ cdot times pm mp otimes oplus odot nabla partial sum prod int
    cup cap setminus emptyset in notin subset subseteq le leq ge geq ne neq sim approx to mid vert Vert lvert rvert
    lVert rVert langle rangle lfloor rfloor lceil rceil dots ldots cdots quad log ln exp min max inf sup lim det dim
    arg sin cos tan Pr , ; ! | { }"""
_ONE_ARGUMENT = """hat widehat bar overline underline tilde widetilde dot ddot vec check sqrt mathbb mathcal mathrm
    mathbf mathsf mathit mathfrak boldsymbol operatorname"""
_ARGUMENTS = {
    **{f"\\{word}": 0 for word in f"{GREEK} {_SYMBOLS}".split()},
    **{f"\\{word}": 1 for word in _ONE_ARGUMENT.split()},
    **{r"\frac": 2, r"\binom": 2},
}
# What papers define for themselves.
_SHORT = {f"\\{letter}": rf"\mathbb{{{letter}}}" for letter in "EPRNZ"}
_SHORT |= {f"\\{word}": rf"\operatorname{{{word}}}" for word in ("Var", "Cov", "KL", "TV", "tr")}
_SHORT |= {r"\eps": r"\varepsilon ", r"\text": r"\mathrm ", r"\bm": r"\boldsymbol ", r"\left": " ", r"\right": " "}
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\S")
_PLAIN = re.compile(r"[A-Za-z0-9()\[\]|+\-*/=<>,.;:!]")
_MOST_CHARACTERS = 200


def safe_label(label: str) -> str:
    """The label in the commands of amsmath and amssymb. A `ValueError` says why it is refused."""
    if not label.strip() or len(label) > _MOST_CHARACTERS:
        raise ValueError(f"expected a LaTeX name of 1 to {_MOST_CHARACTERS} characters")
    text = _TOKEN.sub(lambda token: _SHORT.get(token[0], token[0]), " ".join(label.split())).strip()
    tokens = ["}", *reversed(_TOKEN.findall(text))]
    _group(tokens)
    if tokens:
        raise ValueError("expected balanced braces in the LaTeX name")
    return text


def _group(tokens: list[str]) -> None:
    """Take tokens from the end of the list, up to the closing brace."""
    scripts, previous = set[str](), ""
    while (token := _next(tokens)) != "}":
        if token not in ("_", "^", "'"):
            scripts.clear()
            _item(token, tokens)
        elif (mark := token.replace("'", "^")) in scripts and not (previous == "'" and mark == "^"):
            raise ValueError(f"expected one `{mark}` on a symbol in the LaTeX name")
        else:
            scripts.add(mark)
            if token != "'":
                _argument(tokens, is_script=True)
        previous = token


def _item(token: str, tokens: list[str]) -> None:
    if token == "{":
        _group(tokens)
    elif token not in _ARGUMENTS and not _PLAIN.fullmatch(token):
        raise ValueError(
            f"expected symbols, accents and brackets in the LaTeX name, but found {token!a}".replace("\\\\", "\\")
        )
    for _ in range(_ARGUMENTS.get(token, 0)):
        _argument(tokens, is_script=False)


def _argument(tokens: list[str], is_script: bool) -> None:
    token = _next(tokens)
    is_symbol = (
        token.isalnum() or token in "+-*" or token[1:] in (*GREEK.split(), "infty", "star", "ast", "top", "dagger")
    )
    is_word = is_script and token in (r"\mathrm", r"\mathbf", r"\mathcal", r"\mathbb")
    if token != "{" and not is_symbol and not is_word:
        raise ValueError("expected an argument in braces in the LaTeX name")
    _item(token, tokens)


def _next(tokens: list[str]) -> str:
    if not tokens:
        raise ValueError("expected balanced braces in the LaTeX name")
    return tokens.pop()
