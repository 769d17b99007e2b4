"""What notation leaves open, and a reader settles by habit: whether `a(b)` is a product, and `x^t` a power."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from symbolic.latex.reading import commands as known
from symbolic.latex.reading.nodes import Node, latex_of, refusal, walk
from symbolic.latex.reading.vocabulary import Vocabulary, is_letter, is_symbol, stem, without_power

GROUPING = ("(", "[", r"\{")
ASYMPTOTIC = frozenset(("O", "o", r"\Omega", r"\omega", r"\Theta", "poly", "polylog"))
FUNCTION_LETTERS = frozenset(("f", "g", r"\Gamma", r"\Phi", r"\Psi", r"\psi", r"\zeta", *ASYMPTOTIC)) - {r"\omega"}
IMAGINARY = ("i", r"\mathrm{i}")
_ANGLES = known.commands("pi theta omega phi varphi")
_OFTEN_FUNCTIONS = frozenset(("h", "F", "G", "H", "J", "Q", "U", "V", "W", "u", r"\phi", r"\varphi", r"\ell", r"\chi"))
_NUMBER_LETTERS = frozenset("nmkdcCKNte") | known.commands("pi epsilon varepsilon")
_VECTOR_LETTERS = frozenset("xyzwuv") | known.commands("theta")
_STEP_LETTERS = frozenset("tknijsxyz")
_RATE_LETTERS = known.commands("gamma rho eta kappa")
_ITERATE_LETTERS = frozenset("rfgEVDFR") | known.commands("Delta delta Phi Psi")
_TYPED_OPERATORS = re.compile("ln|log|exp|max|min|sin|cos|sqrt")
_TYPED_WORDS = re.compile(
    r"OPT|ALG|UCB|LCB|MSE|REG|(?:KL|TV|Pr|VC|tr|Tr)(?=\()|[Vv]ar|[Cc]ov|[Ee]rr|[Oo]pt|[Rr]eg|[Gg]ap|[Dd]eg|[Vv]ol|[Ll]en"
    r"|[Vv]al|[Mm]od|[Dd]im|[Dd]et|sup|inf|[Aa]vg|sgn|eps|[Ss]um|(?!abcd|bcde)(?=[A-Za-z]?[a-z]?[AEIOUaeiou]|str|thr)[A-Za-z][a-z]{3,}"
)


def with_typed_words(nodes: list[Node]) -> list[Node]:
    """`max\\{`, `ln(` and `OPT` are typed as products of letters, and never meant so."""
    found, place = list[Node](), 0
    while place < len(nodes):
        end = place
        while end < len(nodes) and len(nodes[end].kind) == 1 and is_letter(nodes[end]):
            if end > place and (nodes[end].gap or not nodes[end - 1].is_bare):
                break
            end += 1
        run = "".join(node.kind for node in nodes[place:end])
        ahead = "(" if end < len(nodes) and nodes[end].kind in GROUPING else ""
        word = _TYPED_WORDS.match(run + ahead)
        if _TYPED_OPERATORS.fullmatch(run) and run != "sqrt" and (ahead or run != "ln"):
            found.append(replace(nodes[end - 1], kind=f"\\{run}", gap=nodes[place].gap))
        elif (operator := _TYPED_OPERATORS.search(run)) and (operator[0] != "ln" or ahead or run == "ln"):
            raise refusal(nodes[place], f"`{run}` may be a product of letters, or have the function `\\{operator[0]}`")
        elif run in known.PROSE and (len(run) > 2 or run == "if"):
            raise refusal(nodes[place], f"expected mathematics, but found the word `{run}`")
        elif word and word[0] == run:
            found.append(replace(nodes[end - 1], kind="word", text=run, font="word", gap=nodes[place].gap))
        elif len(run) > 2 and (inner := _TYPED_WORDS.search(run + ahead)) and len(inner[0]) > 2:
            raise refusal(nodes[place], f"`{run}` may be a product of letters, or have the word `{inner[0]}`")
        else:
            found += nodes[place : max(end, place + 1)]
        place = max(end, place + 1)
    return found


def key_of(symbol: Node) -> str:
    return latex_of([without_power(symbol)[0]])


def _is_lone(nodes: Sequence[Node]) -> bool:
    """Nobody brackets such a factor."""
    if len(nodes) == 2 and is_symbol(nodes[0]) and nodes[1].kind == "(":
        return _is_lone(nodes[1].inside)
    return len(nodes) == 1 and (is_symbol(nodes[0]) or nodes[0].kind in ("number", r"\cdot", r"\infty"))


def _is_argument_list(nodes: Sequence[Node]) -> bool:
    marks = (
        ",",
        ";",
        "|",
        r"\mid",
        r"\|",
        ":",
        r"\cup",
        r"\cap",
        r"\setminus",
        *known.RELATIONS,
        *known.LOOSE_RELATIONS,
    )
    return any(node.kind in marks for node in nodes)


def _lists(nodes: Sequence[Node]) -> Iterator[Sequence[Node]]:
    """All but subscripts, whose letters are only labels."""
    yield nodes
    for node in nodes:
        for part in (*(() if node.kind in known.ACCENTS else node.parts), node.above or []):
            yield from _lists(part)


def _arguments(nodes: Sequence[Node]) -> Iterator[Node]:
    """The nodes that may be functions although no bracket follows, as in `R(f)`, `\\|f\\|` and `f \\in F`."""
    for run in _lists(nodes):
        for node, after in zip(run, [*run[1:], None], strict=False):
            if node.kind in (r"\lVert", r"\langle"):
                yield from node.inside
            elif after and after.kind in known.LOOSE_RELATIONS:
                yield node
            elif after and after.kind in GROUPING and (_is_lone(after.inside) or _is_argument_list(after.inside)):
                yield from after.inside if is_symbol(node) else ()


def _has_phase(nodes: Sequence[Node]) -> bool:
    """Whether `i` stands beside an angle in an exponential, as in `e^{2\\pi i k/n}`."""
    powers = [node.above or [] for node in walk(nodes) if "e" in (node.kind, node.text)]
    powers += [[after] for run in _lists(nodes) for node, after in pairwise(run) if node.kind == r"\exp"]
    pairs = (pair for power in powers for run in _lists(power) for pair in pairwise(run))
    return any(key_of(i) in IMAGINARY and angle.kind in _ANGLES for a, b in pairs for i, angle in ((a, b), (b, a)))


def _may_take(letter: str, symbol: Node, group: Node) -> bool:
    """Whether a letter that is mostly a number is known as a function of such a sum."""
    inside = group.inside
    first = stem(inside[0]).kind
    has_sum = any(node.kind in ("+", "-") for node in inside[1:])
    if not has_sum and group.is_bare and (letter == "N" or any(it.font == "cal" for it in symbol.below or ())):
        return True  # A covering number, or a growth function.
    if first == "number":
        return False
    if letter in ("E", "P", "I") or (group.kind == "[" and letter.isupper() and len(inside) <= 3):
        return True
    if letter == "T":  # A recurrence.
        kinds = {node.kind for node in walk(inside)}
        return "n" in kinds and kinds.isdisjoint(known.OPERATORS)
    has_no_number = not any(node.kind == "number" for node in inside)
    if letter in (r"\lambda", r"\sigma", r"\rho", r"\kappa") and first in (*"ABMXI", r"\Sigma") and has_no_number:
        return True  # Of a matrix.
    has_point = any(stem(node).kind in _VECTOR_LETTERS for node in inside)
    if letter == r"\sigma":  # An activation.
        return has_point and symbol.is_bare
    is_step = first in _VECTOR_LETTERS and len(inside) > 3
    return letter in ("L", "R") and (is_step or symbol.kind == r"\hat")  # A loss.


class Usage:
    """How one formula uses its symbols: as numbers, with no bracket after them, or as functions."""

    def __init__(self, nodes: Sequence[Node], vocabulary: Vocabulary) -> None:
        self.vocabulary, self.numbers, self.functions = vocabulary, set[str](), set[str]()
        self.superscripts: dict[str, set[str]] = {}
        self.has_phase = _has_phase(nodes)
        divisors = [node.parts[1] for node in walk(nodes) if node.kind == r"\frac"]
        divisors += [b.inside for run in _lists(nodes) for a, b in pairwise(run) if (a.kind, b.kind) == ("/", "(")]
        self._in_divisors = {id(node) for divisor in divisors for node in divisor}
        passed = {id(it) for it in _arguments(nodes) if stem(it).kind in FUNCTION_LETTERS | _OFTEN_FUNCTIONS}
        for run in _lists(nodes):
            for node, after in zip(run, [*run[1:], None], strict=False):
                if not is_symbol(node) or (id(node) in passed and not (after and after.kind in GROUPING)):
                    continue
                self.superscripts.setdefault(key_of(node), set()).add(latex_of(without_power(node)[1]))
                if after is None or after.kind not in GROUPING:
                    self.numbers.update([key_of(node)] * (run is nodes or len(run) > 1 or node.kind != "T"))
                elif _is_lone(after.inside) or _is_argument_list(after.inside):
                    self.functions.add(key_of(node))

    def is_declared(self, symbol: Node) -> bool:
        return key_of(symbol) in self.vocabulary.numbers

    def is_applied(self, symbol: Node, group: Node) -> bool | None:
        """Whether the symbol is a function of the bracket, and not a factor. None if either may be meant."""
        exponent = without_power(symbol)[1]
        if exponent and key_of(symbol) == "e":
            return False
        found = self._is_applied(symbol, group)
        is_power = exponent and not is_label(exponent) and stem(symbol).kind not in ("f", "g")
        return bool(found) if is_power else found

    def _is_applied(self, symbol: Node, group: Node) -> bool | None:
        key, inside, core = key_of(symbol), group.inside, stem(symbol)
        letter = core.text if core.kind == "word" else core.kind
        if _is_argument_list(inside) or not inside:
            return True
        if self.is_declared(symbol):
            return False
        if _is_lone(inside) or key in self.functions or letter in ASYMPTOTIC - {r"\omega"}:
            return True
        if key in self.numbers:
            return False
        if letter in FUNCTION_LETTERS or core.font in ("operator", "bb"):
            return True
        if key in self.vocabulary.functions and letter not in _NUMBER_LETTERS:
            return True if group.is_bare and not group.gap else None
        if letter == "E" and group.kind == "[":
            return True
        if group.gap == 2 or (core.kind != "word" and latex_of(inside) == r"1-\gamma" and letter.isupper()):
            return False
        has_sum = any(node.kind in ("+", "-") for node in inside[1:])
        if core.kind in ("G", "H") and has_sum and any(node.kind in (r"\sqrt", r"\log", r"\ln") for node in inside):
            return False  # A constant or a horizon, before a rate.
        if core.kind == "word" or letter in _OFTEN_FUNCTIONS or _may_take(letter, symbol, group):
            return None
        if group.gap:
            return False
        if letter == r"\omega":
            return None
        is_shift = len(inside) == 3 and has_sum and is_symbol(inside[0]) and inside[0].is_bare
        if letter in _NUMBER_LETTERS:
            has_quotient = any(node.kind in ("/", r"\frac") for node in inside)
            return False if has_sum or has_quotient or not group.is_bare else None
        if not group.is_bare or (has_sum and not is_shift):
            return False
        if not is_shift or (letter != "T" and id(group) in self._in_divisors):  # As in `\frac{2}{\mu(t+1)}`.
            return False if is_shift else None
        if letter in ("T", "P", "p") and inside[0].kind in _STEP_LETTERS:
            return None
        return None if inside[2].kind == "number" and inside[0].kind in _STEP_LETTERS and letter != "L" else False

    def may_be_index(self, symbol: Node, exponent: Sequence[Node]) -> bool:
        """Whether a superscript may count iterations, as in `w_i^{t+1}`."""
        text, letter = latex_of(exponent), stem(symbol).kind
        if self.is_declared(symbol):
            return False
        if text in ("0", "1") or (text in ("i", "j") and latex_of(symbol.below or [])[:1] in ("t", "k")):
            return True
        if not re.fullmatch(r"[tk]([-+]1)?", text):
            return False
        has_coordinate = bool(symbol.below) and latex_of(symbol.below or []) in ("i", "j", "k", "a", "ij", "i,j")
        steps = {it for it in self.superscripts.get(key_of(symbol), ()) if it[:1] == text[0]}
        if letter in _VECTOR_LETTERS:
            return len(steps) > 1 or has_coordinate or (letter in ("w", r"\theta") and text[0] == "t")
        is_sequence = has_coordinate or letter in (r"\ell", "f", "g")
        return (is_sequence and text[0] == "t") or (letter in _ITERATE_LETTERS and len(steps) > 1)

    def may_be_transpose(self, base: Node, exponent: Sequence[Node], after: Node | None) -> bool:
        if latex_of(exponent) != "T" or exponent[0].is_variable or "T" in self.vocabulary.numbers:
            return False
        letter, is_followed = stem(base).kind, after is not None and (is_symbol(after) or after.kind == "(")
        if letter == "e" or letter in _RATE_LETTERS or ("T" in self.numbers and not is_followed):
            return False
        if not is_symbol(base):
            return not any(node.kind in ("number", r"\frac") for node in walk([base.bare]))
        return is_followed or letter in _VECTOR_LETTERS or letter.isupper()


def is_label(exponent: Sequence[Node]) -> bool:
    """As in `m^{(i)}`, `R^{\\text{UCB}}` and `V^\\pi`."""
    if len(exponent) != 1:
        return False
    [mark] = exponent
    if mark.kind == "(" and mark.is_bare:
        is_sum = len(mark.inside) > 2 and mark.inside[0].kind == "number" and mark.inside[1].kind in ("+", "-")
        return not is_sum and not any(node.kind in ("/", r"\frac") for node in mark.inside)
    is_word = mark.kind == "word" and (len(mark.text) > 1 or mark.font == "cal")
    return is_word or mark.kind == r"\underline" or stem(mark).kind in (r"\pi", r"\max", r"\min", "+", "-")
