"""The vocabulary of the search: goals, and the moves that reduce one to others."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from proofs_checks.search.algebra import Poly
from proofs_checks.search.facts import Fact

if TYPE_CHECKING:
    from proofs_checks.search.context import Context, Product

SLOPE = 4.0
HOPE = 4.0  # A goal of two terms seems this much easier at first, since one move often closes it.
_WEIGHTS = {"var": 3.0, "prime": 0.3, "pi": 0.3, "sum": 1.0, "log": 2.0, "exp": 2.5, "series": 8.0}


def size(poly: Poly) -> float:
    """How much there is to get rid of."""
    total = 1.0
    for part in (poly, *(arg for atom in poly.inside if atom.term.variables for arg in atom.args if len(arg) > 1)):
        total += sum(0.6 + sum(0.2 if e.denominator == 1 else 0.4 for _, e in monomial) for monomial in part.terms)
    return total + sum(_WEIGHTS.get(atom.kind, 4.0) if atom.term.variables else 0.3 for atom in poly.inside)


def difficulty(poly: Poly) -> float:
    """A guess at the base-2 logarithm of the work that a goal will take. Costs of moves are in the same unit."""
    return SLOPE * math.log2(size(poly)) + sum(
        1.2 for atom in poly.inside if atom.undecided is not None or atom.kind == "series"
    )


class Need(NamedTuple):
    ctx: Context
    poly: Poly
    strict: bool


@dataclass(eq=False)
class Move:
    """If all the needs are met, `finish` makes the goal's fact from theirs."""

    name: str
    cost: float
    needs: Sequence[Need]
    finish: Callable[[list[Fact]], Fact]
    is_forced: bool = False  # It loses nothing, so the goal's other moves are not worth making.


@dataclass(eq=False)
class Later:
    """Moves that take some time to find. The cost is a guess at what they add to the goal's difficulty."""

    cost: float
    find: Callable[[], Iterable[Move | Later]]


Moves = Iterable[Move | Later]


@dataclass(eq=False)
class Goal:
    """`poly >= 0` or `poly > 0`, expanded and without a common positive factor."""

    ctx: Context
    poly: Poly
    strict: bool
    fact: Fact | None = None
    value: float = 0.0  # The cost of the most promising way to finish it.
    work: int = 0
    is_active: bool = False
    options: list[Option] | None = None
    written: Poly | None = None  # The same with brackets, if that is how it came.

    def __post_init__(self) -> None:
        self.difficulty = difficulty(self.poly)
        self.value = self.difficulty - HOPE * (len(self.poly) == 2 and len(self.poly.variables) > 1)

    def need(self, poly: Poly, strict: bool | None = None) -> Need:
        return Need(self.ctx, poly, self.strict if strict is None else strict)

    def less(self, name: str, cost: float, used: Sequence[Product]) -> Iterable[Move]:
        """The move that takes away non-negative products, if what is left is still true at the sample points."""
        rest = self.poly
        for c, facts in used:
            product = Poly.constant(c)
            for fact in facts:
                product = product * fact.poly
            rest = rest - product
        rest = rest.expanded
        strict = self.strict and not any(all(fact.strict for fact in facts) for _, facts in used)
        if rest != self.poly and self.ctx.points.allows(rest, strict):
            yield Move(name, cost, [self.need(rest, strict)], lambda f: self.ctx.combine(self.poly, [*used, (1, f)]))


@dataclass(eq=False)
class Option:
    """A move in the search graph. Each subgoal comes with the way from its fact back to the need's."""

    source: Move | Later
    subgoals: list[tuple[Goal, Callable[[Fact], Fact]]] = field(default_factory=list)
    work: int = 0
