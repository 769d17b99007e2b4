"""Terms and formulas in maths mode, in the order written and with just the brackets that a reader needs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import chain, count
from typing import NamedTuple

from symbolic.latex.domains import domain, whole_range
from symbolic.latex.reading.clarity import is_plain_symbol, may_be_applied, may_be_marked, may_be_transposed
from symbolic.latex.words import fenced, script, symbol, symbols_for
from symbolic.terms import Term, number, subterms
from symbolic.text.events import as_probability
from symbolic.text.forms import called, range_of
from symbolic.text.names import written_name
from symbolic.text.proofs import FALSE

RELATIONS = {"<": "<", "<=": r"\le", "=": "=", "!=": r"\ne", ">=": r"\ge", ">": ">"}

# How tightly a piece holds together. A RAISED one ends in a superscript, or would be misread under one.
FOR, OR, AND, CHAIN, SUM, SIGNED, SLASH, PRODUCT, RAISED, ATOM = range(10)

_OPERATORS = {name: f"\\{name}" for name in ("log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "det")}
_OPERATORS |= {"log2": r"\log_2", "trace": r"\operatorname{tr}"}
_FENCES = {
    "abs": (r"\lvert", r"\rvert", ""),
    "floor": (r"\lfloor", r"\rfloor", ""),
    "ceil": (r"\lceil", r"\rceil", ""),
    "inner": (r"\langle", r"\rangle", ""),
    **{
        name: (r"\lVert", r"\rVert", script("_", mark))
        for name, mark in {"norm": "2", "l1": "1", "linf": r"\infty", "fro": "F", "op": r"\mathrm{op}"}.items()
    },
}
_MATRIX_POWERS = {"transpose": r"\top", "inverse": "-1", "sqrtm": "1/2"}
# Outside brackets, these make a name's own LaTeX more than one factor.
_LOOSE = re.compile(
    r"[-+/=<>,;:]|\\(log|ln|exp|sin|cos|tan|det|min|max|inf|sup|lim|sum|prod|int|pm|mp|cup|cap|oplus)\b"
)
_BRACKETED = re.compile(r"[(\[{][^()\[\]{}]*[)\]}]|[_^].")
_LETTER = re.compile(r"\\mathrm\{\w+\}|\\[A-Za-z]+|[A-Za-z]")
_MOST_ZEROS = 6
_PMATRIX_COLUMNS = 10  # The most that amsmath allows.


class Piece(NamedTuple):
    text: str
    binding: int


class Place(NamedTuple):
    """Where a term stands. `followed` means by another factor, which a sum or a bare `log x` would swallow.

    `later` has the summands after it, whose symbols would seem to be under a sum with such an index.
    """

    indices: tuple[str, ...] = ()
    in_script: bool = False
    followed: bool = False
    later: tuple[Term, ...] = ()

    @property
    def enclosed(self) -> Place:
        return self._replace(followed=False)

    @property
    def scripted(self) -> Place:
        return Place(self.indices, in_script=True)

    def under(self, index: str) -> Place:
        return Place((index, *self.indices), self.in_script, later=self.later)


def to_latex(term: Term, labels: Iterable[tuple[str, str]] = ()) -> str:
    """A term or a formula, without delimiters. A `let` appears by its name."""
    return Typesetter(term, labels=labels).text(term)


class Typesetter:
    """Sets terms whose names all occur in `roots`, so that distinct names get distinct symbols."""

    def __init__(self, *roots: Term, labels: Iterable[tuple[str, str]] = ()) -> None:
        parts = list(subterms(*roots))
        names = {written_name(part) for part in parts if part.op in ("var", "let")}
        reserved = [r"\pi"] if any(part.op == "pi" for part in parts) else []
        self._labels: dict[str, str] = {}
        for name, label in labels:
            if name in names and label not in reserved:
                self._labels[name] = label
                reserved.append(label)
        self.symbols = symbols_for(names - self._labels.keys(), reserved) | self._labels

    def text(self, term: Term, least: int = FOR, place: Place | None = None) -> str:
        """In brackets if it holds together less tightly than `least`."""
        place = place or Place()
        piece = self._piece(term, place)
        return piece.text if piece.binding >= least else fenced("(", piece.text, ")")

    def summands(self, term: Term, place: Place | None = None) -> list[str]:
        """The text of a sum, cut before each sign."""
        parts, inside = tuple(_flattened(term, "add")), (place or Place()).enclosed
        first, *others = (self.text(it, SIGNED, inside._replace(later=parts[k + 1 :])) for k, it in enumerate(parts))
        return [first, *(f"- {text[1:]}" if text.startswith("-") else f"+ {text}" for text in others)]

    def quantifiers(self, term: Term, place: Place) -> tuple[str, Term | None, Term, Place] | None:
        """For a `for`, or what `obtain` says: its opening, its condition, its body, and the place of those two."""
        exists = term.op == "not" and term.args[0].op in ("for", "all") and _is_witnessed(term.args[0])
        term = term.args[0] if exists else term
        groups: list[tuple[list[str], str]] = []
        while term.op in ("for", "all"):
            index = self._index(term, place)
            if term.op == "all":
                text = whole_range(*(self.text(end, SUM, place.scripted) for end in term.args[1:]))
                term = term.args[0]
            else:
                span = range_of(term, FALSE if exists else None)
                text, words = self.domain(term.args[1], span[1:3], span[3:], place.under(index))
                text, term = text + (rf" \text{{ ({words})}}" if words else ""), span.body
            if groups and groups[-1][1] == text:
                groups[-1][0].append(index)
            else:
                groups.append(([index], text))
            place = place.under(index)
        if not groups:
            return None
        opening = r",\ ".join(f"{', '.join(names)} {text}" for names, text in groups)
        if exists:
            return rf"\exists {opening}", None, term.args[0], place
        condition, body = term.args if term.op == "implies" else (None, term)
        return rf"\forall {opening}", condition, body, place

    def domain(
        self, type_: Term, ends: Iterable[Term | None], is_open: Iterable[bool], place: Place
    ) -> tuple[str, str]:
        if type_.value == "function":
            parts = (self.domain(part, (None, None), (False, False), place) for part in type_.args)
            sets = (text.removeprefix(r"\in ") + (rf" \text{{ ({words})}}" if words else "") for text, words in parts)
            return r"\in " + fenced("(", r" \to ".join(sets), ")"), ""
        args = [self.text(arg, SUM, place.scripted) for arg in type_.args]
        texts = [self.text(end, SUM, place.scripted) if end else None for end in ends]
        return domain(type_.value, args, texts, list(is_open))

    def _piece(self, term: Term, place: Place) -> Piece:
        op, args, inside = term.op, term.args, place.enclosed
        if op in _OPERATORS:
            return self._operator(_OPERATORS[op], args[0], place)
        if op in _FENCES:
            opener, closer, mark = _FENCES[op]
            return Piece(fenced(opener, self._listed(args, inside), closer) + mark, ATOM)
        if op in _MATRIX_POWERS:
            return Piece(self.text(args[0], ATOM, inside) + script("^", _MATRIX_POWERS[op]), RAISED)
        match op:
            case "num":
                return self._number(term.value, place)
            case "var" | "let" | "index":
                if op != "index" and (label := self._labels.get(written_name(term))):
                    return Piece(label, _label_binding(label))
                text = place.indices[term.value] if op == "index" else self.symbols[written_name(term)]
                return Piece(text, RAISED if "'" in text or "^" in text else ATOM)
            case "e":
                return Piece(r"\mathrm{e}" if "e" in self.symbols.values() else "e", ATOM)
            case "pi":
                return Piece(r"\pi", ATOM)
            case "or" | "and":
                # Few readers would rely on `and` binding tighter, so a mixture is always bracketed.
                parts = (self.text(part, CHAIN, inside) for part in _flattened(term, op))
                return Piece(f" \\quad\\text{{{op}}}\\quad ".join(parts), OR if op == "or" else AND)
            case "chain":
                first, *others = (self.text(side, SUM, inside) for side in args)
                steps = (f" {RELATIONS[sign]} {side}" for sign, side in zip(term.value, others, strict=True))
                return Piece(first + "".join(steps), CHAIN)
            case "add":
                return Piece(" ".join(self.summands(term, inside)), SUM)
            case "neg":
                return Piece(f"-{self.text(args[0], SLASH, inside)}", SIGNED)
            case "mul":
                return self._product(list(_flattened(term, "mul")), place)
            case "outer":
                return self._product([args[0], Term("transpose", args[1:])], place)
            case "div":
                return self._fraction(args[0], args[1], inside)
            case "pow":
                return self._power(args[0], args[1], place)
            case "sum":
                return self._sum(term, place)
            case "sqrt":
                return Piece(f"\\sqrt{{{self.text(args[0], SUM, inside)}}}", RAISED)
            case "exp":
                return Piece(r"\exp" + fenced("(", self._compact(args[0], inside), ")"), RAISED)
            case "min" | "max":
                return Piece(f"\\{op}" + fenced(r"\{", self._listed(args, inside), r"\}"), RAISED)
            case "factorial":
                return Piece(f"{self.text(args[0], ATOM, inside)}!", RAISED)
            case "binomial":
                return Piece("\\binom" + "".join(f"{{{self.text(arg, SUM, inside)}}}" for arg in args), ATOM)
            case "identity":
                return Piece(r"\mathrm{I}" + self._script("_", args[0], place), ATOM)
            case "eig" | "sv":
                letter = (r"\lambda" if op == "eig" else r"\sigma") + self._script("_", args[1], place)
                return Piece(letter + fenced("(", self.text(args[0], SUM, inside), ")"), ATOM)
            case "kl":
                pair = r" \,\|\, ".join(self.text(arg, SUM, inside) for arg in args)
                return Piece(r"\operatorname{KL}" + fenced("(", pair, ")"), ATOM)
        return self._beyond_scalars(term, place)

    def _beyond_scalars(self, term: Term, place: Place) -> Piece:
        args, inside = term.args, place.enclosed
        if parts := self.quantifiers(term, inside):
            opening, condition, body, under = parts
            given = rf" \text{{ with }} {self.text(condition, OR, under)}" if condition else ""
            return Piece(rf"{opening}{given} \colon\ {self.text(body, FOR, under)}", FOR)
        match term.op:
            case "not":
                return Piece(rf"\neg {self.text(args[0], RAISED, inside)}", CHAIN)
            case "implies":
                return Piece(r" \implies ".join(self.text(arg, OR, inside) for arg in args), FOR)
            case "is":
                return Piece(rf"{self.text(args[0], SUM, inside)} \text{{ is {term.value}}}", CHAIN)
            case "provided" | "drawn":
                return self._piece(args[0], place)
            case "entry" | "draw":
                whole = self.text(args[0], ATOM, inside)
                whole = whole if "_" not in whole or whole.endswith(")") else fenced("(", whole, ")")
                return Piece(whole + script("_", self._listed(args[1:], place.scripted).replace(", ", ",")), ATOM)
            case "call":
                function, values = called(term)
                return Piece(self.text(function, RAISED, inside) + fenced("(", self._listed(values, inside), ")"), ATOM)
            case "matrix":
                width, cells = term.value[1], [self.text(arg, SUM, place.scripted) for arg in args]
                rows = r" \\ ".join(" & ".join(cells[start : start + width]) for start in range(0, len(cells), width))
                if width > _PMATRIX_COLUMNS:
                    return Piece(fenced("(", rf"\begin{{array}}{{{'c' * width}}} {rows} \end{{array}}", ")"), ATOM)
                return Piece(rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}", ATOM)
            case "uniform":
                return Piece(r"\operatorname{Unif}" + fenced("(", self._listed(args, place.scripted), ")"), ATOM)
            case "draws":
                return Piece(self.text(args[0], ATOM, inside) + self._script("^", args[1], place), RAISED)
            case "E" if event := as_probability(term):
                drawings = []
                for binder in event[0]:
                    index = self._index(binder, place)
                    drawings.append(rf"{index} \sim {self.text(binder.args[1], SUM, place.scripted)}")
                    place = place.under(index)
                text = fenced("[", self.text(event[1], FOR, place), "]")
                return Piece(r"\Pr" + script("_", r",\, ".join(drawings)) + text, RAISED)
            case "if" if args[1:] == (number(1), number(0)):
                return Piece(r"\mathbf{1}" + fenced("[", self.text(args[0], FOR, inside), "]"), RAISED)
            case "if":
                test, one, other = (self.text(arg, FOR, inside) for arg in args)
                return Piece(fenced("(", rf"{one} \text{{ if }} {test} \text{{, else }} {other}", ")"), ATOM)
            case "vector" | "E" | "lambda":
                index = self._index(term, place)
                text = self.text(args[0], SUM, place.under(index))
                if term.op == "lambda":
                    return Piece(rf"{index} \mapsto {text}", FOR)
                if term.op == "vector":
                    return Piece(fenced("(", text, ")") + f"_{{{index}=1}}" + self._script("^", args[1], place), RAISED)
                law = self.text(args[1], SUM, place.scripted)
                return Piece(rf"\mathbb{{E}}_{{{index} \sim {law}}}" + fenced("[", text, "]"), RAISED)
        raise ValueError(f"`{term.op}` is not an operation of the language")

    def _listed(self, args: Iterable[Term], place: Place) -> str:
        return ", ".join(self.text(arg, SUM, place) for arg in args)

    def _script(self, mark: str, term: Term, place: Place) -> str:
        return script(mark, self.text(term, SUM, place.scripted))

    def _compact(self, term: Term, place: Place) -> str:
        """A short fraction that stands alone in brackets or in another fraction reads best with a slash."""
        quotient = term.args[0] if term.op == "neg" else term
        if (
            quotient.op == "div"
            and _is_short(quotient.args[0])
            and quotient.args[1].op in ("num", "var", "let", "index")
        ):
            place = place._replace(in_script=True)
        return self.text(term, SUM, place)

    def _number(self, value: Fraction, place: Place) -> Piece:
        if value < 0:
            return Piece(f"-{self._number(-value, place).text}", SIGNED)
        places = value.denominator.bit_length() - 1
        if pow(10, places, value.denominator):
            return self._fraction(number(value.numerator), number(value.denominator), place)
        scaled = f"{Decimal(value.numerator * 10**places // value.denominator):f}"  # `str` refuses long integers.
        digits = scaled.rstrip("0") or "0"
        exponent = len(scaled) - len(digits) - places
        if exponent <= _MOST_ZEROS and -exponent - len(digits) < _MOST_ZEROS:
            return Piece(f"{Decimal(f'{digits}e{exponent}'):f}", ATOM)
        power = "10" + script("^", str(exponent + len(digits) - 1))
        if digits == "1":
            return Piece(power, RAISED)
        return Piece(f"{digits[0]}.{digits[1:]}".rstrip(".") + f" \\cdot {power}", PRODUCT)

    def _fraction(self, top: Term, bottom: Term, place: Place) -> Piece:
        if place.in_script:
            numerator = self.text(top, PRODUCT, place._replace(followed=True))
            return Piece(f"{numerator}/{self.text(bottom, RAISED, place)}", SLASH)
        return Piece(f"\\frac{{{self._compact(top, place)}}}{{{self._compact(bottom, place)}}}", RAISED)

    def _product(self, factors: list[Term], place: Place) -> Piece:
        text = last = ""
        for position, factor in enumerate(factors):
            after = factors[position + 1 : position + 2]
            # In `log n log m` the second operator ends the first one's argument.
            ended = bool(after) and factor.op in _OPERATORS and after[0].op in _OPERATORS
            followed = not ended if after else place.followed
            piece = self.text(factor, PRODUCT, place._replace(followed=followed))
            text, last = text + (_separator(last, piece) if text else "") + piece, piece
        return Piece(text, PRODUCT)

    def _power(self, base: Term, exponent: Term, place: Place) -> Piece:
        above = self.text(exponent, SUM, place.scripted)
        raised = script("^", above)
        is_count = exponent.op == "num" and exponent.value.denominator == 1 and exponent.value > 1
        if is_count and base.op in _OPERATORS and base.op not in ("det", "trace"):
            return self._operator(_OPERATORS[base.op] + raised, base.args[0], place)
        is_quotient = base.op == "div"
        text = (
            fenced("(", self._compact(base, place.enclosed), ")")
            if is_quotient
            else self.text(base, ATOM, place.enclosed)
        )
        if base.op in ("var", "let", "index", "pi") and may_be_marked(text, above):
            text = f"({text})"
        if above == "T" and may_be_transposed(text):
            raised = r"^{\mathit{T}}"
        return Piece(text + raised, RAISED)

    def _operator(self, name: str, argument: Term, place: Place) -> Piece:
        is_bare = argument.op in ("num", "var", "let", "index", "e", "pi", "log", "log2")
        if is_bare and not place.followed and (piece := self._piece(argument, place)).binding >= RAISED:
            return Piece(f"{name} {piece.text}", RAISED)
        return Piece(name + fenced("(", self._compact(argument, place.enclosed), ")"), RAISED)

    def _index(self, term: Term, place: Place) -> str:
        """The symbol for a binder's variable."""
        parts = subterms(term, *(place.later if term.op == "sum" else ()))
        shown = [self.symbols[written_name(part)] for part in parts if part.op in ("var", "let")]
        # The `i` of `x_i` would seem to be bound too.
        mentioned = {*shown, *place.indices, "e", r"\pi", *(it for text in shown for it in _LETTER.findall(text))}
        if term.value and symbol(term.value) not in mentioned:
            return symbol(term.value)
        taken = {*self.symbols.values(), *mentioned}
        return next(text for text in chain("ijk", (f"i_{{{n}}}" for n in count(1))) if text not in taken)

    def _sum(self, term: Term, place: Place) -> Piece:
        (body, low, high), index = term.args, self._index(term, place)
        start, summand = self.text(low, SUM, place.scripted), self.text(body, SLASH, place.under(index))
        text = f"\\sum_{{{index}={start}}}{self._script('^', high, place)} {summand}"
        return Piece(text, SUM if place.followed else PRODUCT)


def _label_binding(label: str) -> int:
    if is_plain_symbol(label):
        return ATOM
    while (shorter := _BRACKETED.sub("", label)) != label:
        label = shorter
    return SUM if _LOOSE.search(label) else RAISED


def _is_witnessed(binder: Term) -> bool:
    """Whether it says that values which meet one formula give `0 > 0`, so that its negation says that some do."""
    while binder.op in ("for", "all"):
        binder = range_of(binder, FALSE).body if binder.op == "for" else binder.args[0]
    return binder.op == "implies" and binder.args[1] is FALSE


def _flattened(term: Term, op: str) -> Iterator[Term]:
    if term.op != op:
        yield term
        return
    for arg in term.args:
        yield from _flattened(arg, op)


def _is_short(term: Term) -> bool:
    leaves = ("num", "var", "let", "index", "e", "pi")
    factors = list(_flattened(term, "mul"))
    return len(factors) <= 3 and all(part.op in leaves or (part.op == "pow" and part.depth == 2) for part in factors)


def _separator(before: str, after: str) -> str:
    """What keeps two factors apart: `2 \\cdot 3` is not 23, and `2 \\frac12` would be two and a half."""
    if after[0].isdigit() or (after.startswith(r"\frac") and re.fullmatch(r"(.*[ -])?[\d.]+", before)):
        return r" \cdot "
    if after.startswith(("(", r"\left(")) and may_be_applied(before, after):
        return r" \cdot "
    is_word = re.compile(r"\\(mathrm|texttt)\{").match
    if is_word(after) or is_word(before.rpartition(" ")[2]) or before.endswith("!") or before == r"\Delta":
        return r" \, "
    return " "
