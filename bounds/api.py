"""The Python interface. `bounds` exports its public names."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any

from bounds.checking import DEFAULT_TIMEOUT, check_claims
from bounds.pasted import pasted
from bounds.results import Result
from symbolic import claims
from symbolic.errors import InputError, LimitError, did_you_mean
from symbolic.terms import Term, apply
from symbolic.text import claim_to_text, read_file, to_text
from symbolic.text.forms import is_formula

DEFAULT_DIGITS = 15


@dataclass(frozen=True, kw_only=True)
class Sides:
    """One link of a claim at a point: each a `Decimal`, or lists of them for a vector or a matrix.

    `slack` is None where it is too near 0 for a digit to be confirmed.
    """

    link: str
    left: Any
    right: Any
    slack: Any


class Definition:
    """A `let` of a file. `load` makes these."""

    def __init__(self, definition: claims.Definition) -> None:
        self._definition = definition

    @property
    def name(self) -> str:
        return self._definition.name

    @property
    def sympy(self) -> Any:
        """Its body as a SymPy expression, with other definitions written out."""
        return _to_sympy(self._definition.term, self._definition.variables)

    def latex(self) -> str:
        from symbolic.latex import definition_to_latex

        return definition_to_latex(self._definition)

    def evaluate(
        self, values: Mapping[str, object] | None = None, /, *, digits: int = DEFAULT_DIGITS, **named: object
    ) -> Any:
        """Its value, correctly rounded: a `Decimal`, or lists of them for a vector or a matrix.

        The mapping is for names such as `lambda`, which cannot be keywords.
        """
        from bounds.evaluation import value_at
        from bounds.points import point_for

        if is_formula(self._definition.body):
            raise InputError(f"expected a `let` with a value, but `{self.name}` is a formula")
        point = point_for(self._definition, {**(values or {}), **named})
        return _decimal(value_at(self._definition.term, point, digits))

    def rates(self) -> dict[str, Any]:
        """Its growth in each parameter as a SymPy expression, up to a factor that is free of that parameter."""
        from bounds.usefulness import sympy_rates

        return sympy_rates(self._definition)

    def __str__(self) -> str:
        return f"let {self.name} = {to_text(self._definition.body)}"

    def __repr__(self) -> str:
        return f"<bounds.Definition {self.name}>"

    def _repr_latex_(self) -> str:
        return self.latex()


class Claim:
    """A claim of a file. `load` makes these."""

    def __init__(self, claim: claims.Claim) -> None:
        self._claim = claim

    @property
    def id(self) -> str:
        return self._claim.id

    @property
    def title(self) -> str:
        return self._claim.title

    @property
    def sympy(self) -> Any:
        """What it shows, as a SymPy relation or a conjunction of them."""
        goals = self._claim.conclusions
        return _to_sympy(apply("and", *goals) if len(goals) > 1 else goals[0], self._claim.variables)

    @property
    def hypotheses(self) -> tuple[Any, ...]:
        """Its ranges and assumptions, as SymPy relations."""
        return tuple(_to_sympy(formula, self._claim.variables) for formula in self._claim.hypotheses)

    def latex(self) -> str:
        from symbolic.latex import claim_to_latex

        return claim_to_latex(self._claim)

    def evaluate(
        self, values: Mapping[str, object] | None = None, /, *, digits: int = DEFAULT_DIGITS, **named: object
    ) -> tuple[Sides, ...]:
        """The sides of each link that it shows, correctly rounded. The point need not meet the hypotheses."""
        from bounds.evaluation import link_values
        from bounds.points import point_for

        rows = link_values(self._claim, point_for(self._claim, {**(values or {}), **named}), digits)
        return tuple(
            Sides(link=link, left=_decimal(left), right=_decimal(right), slack=_decimal(slack) if slack else None)
            for link, left, right, slack in rows
        )

    def check(self, *, timeout: float = DEFAULT_TIMEOUT, repair: bool = False) -> Result:
        return check_claims([self._claim], timeout, repair=repair)[0]

    def __str__(self) -> str:
        return claim_to_text(self._claim).rstrip()

    def __repr__(self) -> str:
        return f"<bounds.Claim {self.id}>"

    def _repr_latex_(self) -> str:
        # A notebook typesets mathematics but not paragraphs, so the claim goes in as one formula.
        from symbolic.latex import to_latex

        given, shown = (
            r",\quad ".join(to_latex(formula, self._claim.labels) for formula in part)
            for part in (self._claim.hypotheses, self._claim.conclusions)
        )
        return (
            rf"$$\begin{{gathered}}{given} \\ \Longrightarrow\quad {shown}\end{{gathered}}$$"
            if given
            else f"$${shown}$$"
        )


class _Loaded(dict[str, Any]):
    def __missing__(self, name: object) -> Any:
        raise KeyError(f"expected a claim or a file-level `let`, but none is `{name}`{did_you_mean(str(name), self)}")


def load(path: str | os.PathLike[str]) -> dict[str, Any]:
    """A file's `Definition`s by name and its `Claim`s by id. Where one of each has the same name, the claim wins."""
    document = read_file(path)
    definitions = {definition.name: Definition(definition) for definition in document.definitions}
    return _Loaded(definitions | {claim.id: Claim(claim) for claim in document.claims})


def check(relation: Any, *, assume: Any = (), timeout: float = DEFAULT_TIMEOUT, repair: bool = False) -> Result:
    """Prove or refute a SymPy relation, wherever its symbols' assumptions and the relations in `assume` hold.

    The relation may instead be a formula in the claim language or in LaTeX, with `assume` as for `bounds try --where`.
    """
    conditions = list(assume) if isinstance(assume, Iterable) and not isinstance(assume, str) else [assume]
    if any(isinstance(condition, str) != isinstance(relation, str) for condition in conditions):
        raise InputError("expected the relation and its assumptions to be all text or all SymPy, but found both")
    if isinstance(relation, str):
        claim, _ = pasted(relation, conditions)
    else:
        from symbolic.algebra import claim_from_sympy

        claim = claim_from_sympy(relation, conditions)
    return check_claims([claim], timeout, repair=repair)[0]


def _to_sympy(term: Term, variables: tuple[claims.Variable, ...]) -> Any:
    from symbolic.algebra import to_sympy

    return to_sympy(term, variables)


def _decimal(text: str) -> Any:
    if text.startswith("[["):
        return [_decimal(f"[{row}]") for row in text[2:-2].split("], [")]
    if text.startswith("["):
        return [_decimal(entry) for entry in text[1:-1].split(", ")]
    try:
        return Decimal(text)
    except InvalidOperation:
        raise LimitError(f"the value is {text}, and its exponent is past the limit of `decimal.Decimal`") from None
