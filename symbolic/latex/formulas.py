"""Any term or formula in maths mode: arithmetic, and with it quantifiers, entries, calls and laws."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from symbolic.latex.arithmetic import Arithmetic
from symbolic.latex.domains import domain, whole_range
from symbolic.latex.pieces import (
    ATOM,
    CHAIN,
    FOR,
    OR,
    RAISED,
    SUM,
    Piece,
    Place,
)
from symbolic.latex.words import fenced, script
from symbolic.terms import Term, number
from symbolic.text.events import as_probability
from symbolic.text.forms import called, range_of
from symbolic.text.proofs import FALSE

_PMATRIX_COLUMNS = 10  # The most that amsmath allows.


def to_latex(term: Term, labels: Iterable[tuple[str, str]] = ()) -> str:
    """A term or a formula, without delimiters. A `let` appears by its name."""
    return Typesetter(term, labels=labels).text(term)


class Typesetter(Arithmetic):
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

    def drawings(self, binders: Sequence[Term], place: Place) -> tuple[list[str], Place]:
        """Each `S \\sim D^n` of a probability, and the place of its event."""
        texts = []
        for binder in binders:
            index = self._index(binder, place)
            texts.append(rf"{index} \sim {self.text(binder.args[1], SUM, place.scripted)}")
            place = place.under(index)
        return texts, place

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
                drawings, place = self.drawings(event[0], place)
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


def _is_witnessed(binder: Term) -> bool:
    """Whether it says that values which meet one formula give `0 > 0`, so that its negation says that some do."""
    while binder.op in ("for", "all"):
        binder = range_of(binder, FALSE).body if binder.op == "for" else binder.args[0]
    return binder.op == "implies" and binder.args[1] is FALSE
