"""Arithmetic and relations in maths mode, in the order written and with just the brackets that a reader needs."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import chain, count

from symbolic.latex.pieces import (
    AND,
    ATOM,
    CHAIN,
    FOR,
    OR,
    PRODUCT,
    RAISED,
    SIGNED,
    SLASH,
    SUM,
    Piece,
    Place,
    label_binding,
    separator,
)
from symbolic.latex.reading.clarity import may_be_marked, may_be_transposed
from symbolic.latex.words import fenced, script, symbol, symbols_for
from symbolic.terms import Term, number, subterms
from symbolic.text.names import written_name

RELATIONS = {"<": "<", "<=": r"\le", "=": "=", "!=": r"\ne", ">=": r"\ge", ">": ">"}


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
_LETTER = re.compile(r"\\mathrm\{\w+\}|\\[A-Za-z]+|[A-Za-z]")
_MOST_ZEROS = 6


class Arithmetic(ABC):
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
                    return Piece(label, label_binding(label))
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

    @abstractmethod
    def _beyond_scalars(self, term: Term, place: Place) -> Piece: ...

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
            text, last = text + (separator(last, piece) if text else "") + piece, piece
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
