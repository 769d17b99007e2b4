"""The notation of a paper's theorems: means, probabilities, cases, and functions given by their values."""

from __future__ import annotations

import re
from collections.abc import Iterable

from symbolic.latex.formulas import Typesetter
from symbolic.latex.pieces import FOR, PRODUCT, RAISED, SUM, Piece, Place
from symbolic.latex.words import fenced, script, symbol
from symbolic.terms import Term, lifted, subterms
from symbolic.text.events import ONE, ZERO, as_probability
from symbolic.text.names import written_name

# A letter with a font, an accent, a star or a word on it. It does not seem to depend on the bare letter.
_DECORATED = re.compile(
    r"(\\(hat|bar|tilde|mathcal|mathbb)\{\\?[A-Za-z]+\}|\\?[A-Za-z]+)(_\{\\(max|min|mathrm\{\w+\})\})?(\^\*)?"
)


class DisplaySetter(Typesetter):
    """What it adds is for people, and need not read back."""

    def applied(self, name: Term, function: Term) -> tuple[Term, Term, Place]:
        """The two sides of `name(x, y) = body`, and the place of both."""
        place, whole = Place(), function
        while function.op == "lambda":
            # No parameter may look like the name either.
            place = place.under(self._index(Term("lambda", (whole, name), function.value), place))
            function = function.args[0]
        for binders in reversed(range(len(place.indices))):
            name = Term("call", (name, Term("index", (), binders)))
        return name, function, place

    def domain(
        self, type_: Term, ends: Iterable[Term | None], is_open: Iterable[bool], place: Place
    ) -> tuple[str, str]:
        # In a definition a type may speak of a parameter. Unlike the ends, it does not stand under its binder.
        return super().domain(type_ if type_.value == "function" else lifted(type_, 1), ends, is_open, place)

    def _index(self, term: Term, place: Place) -> str:
        """A bound `x` keeps its name beside `x_max`. Only an integer is renamed `i`: any other gets a prime."""
        own = term.value and symbol(term.value)
        parts = subterms(term, *(place.later if term.op == "sum" else ()))
        shown = {self.symbols[written_name(part)] for part in parts if part.op in ("var", "let")}
        alike = [it for it in shown if own and own in it]
        if own and own not in (*shown, *place.indices, "e", r"\pi") and all(map(_DECORATED.fullmatch, alike)):
            return str(own)
        index, primed = super()._index(term, place), f"{own}'"
        is_free = own and "^" not in own and primed not in (*self.symbols.values(), *place.indices)
        return primed if index != own and is_free and term.op in ("for", "lambda", "E") else index

    def _piece(self, term: Term, place: Place) -> Piece:
        if _is_mean(term):
            total = self._piece(term.args[0], place)
            share = self.text(Term("div", (ONE, term.args[1])), PRODUCT, place)
            return Piece(f"{share} {total.text}", total.binding)
        if event := as_probability(term):
            drawings, inside = self.drawings(event[0], place)
            text = fenced("[", self.text(event[1], FOR, inside), "]")
            return Piece(r"\mathbb{P}" + script("_", r",\, ".join(drawings)) + text, RAISED)
        if _is_choice(term) and not place.in_script:
            return self._cases(term, place.enclosed)
        return super()._piece(term, place)

    def _cases(self, term: Term, place: Place) -> Piece:
        rows = []
        while _is_choice(term):
            test, value, term = term.args
            rows.append(rf"{self.text(value, SUM, place)} & \text{{if }} {self.text(test, FOR, place)}")
        rows.append(rf"{self.text(term, SUM, place)} & \text{{otherwise}}")
        return Piece(r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}", SUM)


def _is_choice(term: Term) -> bool:
    return term.op == "if" and term.args[1:] != (ONE, ZERO)


def _is_mean(term: Term) -> bool:
    if term.op != "div" or term.args[0].op != "sum" or term.args[0].args[1:] != (ONE, term.args[1]):
        return False
    return any(part.op in ("draw", "drawn") for part in subterms(term)) or term.args[1].op == "var"
