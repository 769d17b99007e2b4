"""Declarations, hypotheses and goals, with the places where they were written."""

from __future__ import annotations

from dataclasses import dataclass

from symbolic.terms import SCALAR_SORTS, Term, relation, subterms

# A matrix can be made without a matrix variable only by `identity`.
_MATRIX_CONSTANT = "identity"


@dataclass(frozen=True)
class Position:
    file: str
    line: int
    column: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Variable:
    """A universally quantified variable and its range. A missing end is unbounded."""

    term: Term
    position: Position
    low: Term | None = None
    high: Term | None = None
    low_open: bool = False
    high_open: bool = False

    @property
    def name(self) -> str:
        return str(self.term.value.name)

    @property
    def sort(self) -> str:
        return str(self.term.value.sort)

    @property
    def limits(self) -> tuple[Term, ...]:
        """Its range, as formulas."""
        below = [relation(self.term, ">" if self.low_open else ">=", self.low)] if self.low else []
        above = [relation(self.term, "<" if self.high_open else "<=", self.high)] if self.high else []
        return (*below, *above)


@dataclass(frozen=True)
class Statement:
    """An `assume` or a `show`. `link_positions` has one entry for each of `links(formula)`."""

    formula: Term
    position: Position
    link_positions: tuple[Position, ...] = ()


@dataclass(frozen=True)
class Definition:
    """A `let`, with the variables that it speaks of. `term` is a use of it."""

    term: Term
    variables: tuple[Variable, ...]
    position: Position

    @property
    def name(self) -> str:
        return str(self.term.value)

    @property
    def body(self) -> Term:
        return self.term.args[0]


@dataclass(frozen=True)
class Claim:
    """`variables` are just those that the claim uses, each after any that its range or size mentions."""

    id: str
    title: str
    variables: tuple[Variable, ...]
    assumptions: tuple[Statement, ...]
    goals: tuple[Statement, ...]
    position: Position

    @property
    def hypotheses(self) -> tuple[Term, ...]:
        """The ranges, then the assumptions."""
        ranges = (limit for declared in self.variables for limit in declared.limits)
        return (*ranges, *(assumption.formula for assumption in self.assumptions))

    @property
    def conclusions(self) -> tuple[Term, ...]:
        return tuple(goal.formula for goal in self.goals)

    @property
    def is_scalar(self) -> bool:
        return all(declared.sort in SCALAR_SORTS for declared in self.variables) and not any(
            term.op == _MATRIX_CONSTANT for term in subterms(*self.hypotheses, *self.conclusions)
        )


@dataclass(frozen=True)
class Document:
    """One file: its file-level definitions and its claims, in the order written."""

    file: str
    definitions: tuple[Definition, ...]
    claims: tuple[Claim, ...]


def links(formula: Term) -> list[Term]:
    """Every two-sided relation in a formula, from left to right."""
    if formula.op != "chain":
        return [link for part in formula.args for link in links(part)]
    return [relation(*step) for step in zip(formula.args, formula.value, formula.args[1:], strict=False)]
