"""Declarations, hypotheses and goals, with the places where they were written."""

from __future__ import annotations

from dataclasses import dataclass

from symbolic.terms import SCALAR_SORTS, Term, apply, bind, relation, subterms, type_of

# What takes a claim beyond real and integer scalars, even if all its variables are such.
_NOT_SCALAR = frozenset(("identity", "matrix", "vector", "uniform", "for", "all", "not", "if"))


@dataclass(frozen=True)
class Position:
    file: str
    line: int
    column: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Variable:
    """A universally quantified variable and its range. A missing end is unbounded.

    A function's range holds at all values of its `parameters` within their own ranges, and may speak of them.
    """

    term: Term
    position: Position
    low: Term | None = None
    high: Term | None = None
    low_open: bool = False
    high_open: bool = False
    parameters: tuple[Variable, ...] = ()

    @property
    def name(self) -> str:
        return str(self.term.value.name)

    @property
    def sort(self) -> str:
        return str(self.term.value.sort)

    @property
    def limits(self) -> tuple[Term, ...]:
        """Its range, as formulas."""
        value = self.term
        for parameter in self.parameters:
            value = apply("call", value, parameter.term)
        below = [relation(value, ">" if self.low_open else ">=", self.low)] if self.low else []
        above = [relation(value, "<" if self.high_open else "<=", self.high)] if self.high else []
        return tuple(quantified(self.parameters, limit) for limit in (*below, *above))


def quantified(variables: tuple[Variable, ...], formula: Term, condition: Term | None = None) -> Term:
    """`for VARIABLES with CONDITION: FORMULA`. Nothing in it may have a loose index."""
    formula = apply("implies", condition, formula) if condition else formula
    for declared in reversed(variables):
        term, low, high = declared.term, declared.low, declared.high
        name = declared.name.partition("#")[0]  # The rest only keeps a placeholder apart from other variables.
        if declared.sort == "int" and low and high and not declared.low_open and not declared.high_open:
            formula = Term("all", (bind(formula, term), low, high), name)
            continue
        for limit in reversed(declared.limits):
            formula = apply("implies", limit, formula)
        formula = Term("for", (bind(formula, term), type_of(term)), name)
    return formula


@dataclass(frozen=True)
class Statement:
    """An `assume`, a `show` or a `have`. `link_positions` has one entry for each of `links(formula)`.

    `steps` are the lines indented under it. In them, `bound` stand for the variables of its leading `for`s.
    If it `bounds_a_tail`, they are the `spend`s, their `budget`, and the `event`, with the other lines under that.
    """

    formula: Term
    position: Position
    link_positions: tuple[Position, ...] = ()
    name: str = ""
    bound: tuple[Term, ...] = ()
    steps: tuple[Statement | Use, ...] = ()
    bounds_a_tail: bool = False


@dataclass(frozen=True)
class Use:
    """A claim at `values` for all its variables, or a `have` at values for the first of its `bound` ones.

    It is used for all values of `bound` that meet `condition`. `obtained` stand for what the claim says exists.
    """

    lemma: Claim | Statement
    position: Position
    values: tuple[tuple[Term, Term], ...]
    bound: tuple[Variable, ...] = ()
    condition: Term | None = None
    obtained: tuple[Term, ...] = ()
    is_spent: bool = False


@dataclass(frozen=True)
class Definition:
    """A `let`, with the variables that it speaks of. `term` is a use of it, at `parameters` if it has any."""

    term: Term
    variables: tuple[Variable, ...]
    position: Position
    parameters: tuple[Term, ...] = ()
    labels: tuple[tuple[str, str], ...] = ()

    @property
    def name(self) -> str:
        return str(self.term.value)

    @property
    def body(self) -> Term:
        return self.term.args[0]


@dataclass(frozen=True)
class Sought:
    """`find least C`. `term` is among the claim's variables, so a proof of the claim as it stands is one for all C."""

    term: Term
    direction: str


@dataclass(frozen=True)
class Claim:
    """`variables` are just those that the claim uses, each after any that its range or size mentions.

    `steps` are its `have` and `use` lines, which are no part of what it says. A fact is taken on trust.
    """

    id: str
    title: str
    variables: tuple[Variable, ...]
    assumptions: tuple[Statement, ...]
    goals: tuple[Statement, ...]
    position: Position
    steps: tuple[Statement | Use, ...] = ()
    is_fact: bool = False
    labels: tuple[tuple[str, str], ...] = ()  # Names, each with the LaTeX that it is printed as.
    sought: Sought | None = None
    needs: tuple[Claim | Informal, ...] = ()  # The steps of a proof that is prose.
    tries: tuple[tuple[tuple[Term, Term], ...], ...] = ()  # For each `try`, some variables with their values.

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
        return are_scalar(*(declared.term for declared in self.variables), *self.hypotheses, *self.conclusions)


@dataclass(frozen=True)
class Informal:
    """A statement in words, and the steps that it rests on. It is no `Claim`, so nothing can prove or use it."""

    id: str
    title: str
    text: str
    needs: tuple[Claim | Informal, ...]
    position: Position


@dataclass(frozen=True)
class Document:
    """One file: its file-level definitions and its claims, in the order written."""

    file: str
    definitions: tuple[Definition, ...]
    claims: tuple[Claim, ...]
    templates: tuple[str, ...] = ()  # The file-level `let`s that have a meaning only where they are used.
    informal: tuple[Informal, ...] = ()


def are_scalar(*terms: Term) -> bool:
    parts = subterms(*terms)
    return not any(it.op in _NOT_SCALAR or (it.op == "var" and it.value.sort not in SCALAR_SORTS) for it in parts)


def links(formula: Term) -> list[Term]:
    """Every two-sided relation in a formula, from left to right. A `for`, a `not` or a predicate counts as one."""
    if formula.op in ("and", "or"):
        return [link for part in formula.args for link in links(part)]
    if formula.op != "chain" or len(formula.args) == 2:
        return [formula]
    return [relation(*step) for step in zip(formula.args, formula.value, formula.args[1:], strict=False)]
