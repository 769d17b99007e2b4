"""What the search knows, each with a proof that is built only if it is needed."""

from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

from proofs_checks.kernel.core import compare
from proofs_checks.kernel.polynomials import polynomial
from proofs_checks.search.algebra import Poly, Rational, numeral
from proofs_checks.search.steps import Proof, Step, once
from symbolic.terms import Term, apply

Value = TypeVar("Value")


class Mismatch(Exception):
    """A move did not lead to the goal after all."""


def sign_formula(poly: Poly, strict: bool) -> Term:
    return apply(">" if strict else ">=", poly.term)


class Fact:
    """`poly > 0` or `poly >= 0`."""

    __slots__ = ("poly", "proof", "strict")

    def __init__(self, poly: Poly, strict: bool, build: Proof) -> None:
        self.poly, self.strict, self.proof = poly, strict, once(build)

    def __repr__(self) -> str:
        return f"{self.poly!r} {'>' if self.strict else '>='} 0"

    @property
    def formula(self) -> Term:
        return sign_formula(self.poly, self.strict)


class Equal:
    """A kernel term and its normal form. There is no step if the two multiply out to the same."""

    def __init__(self, term: Term, poly: Poly, build: Callable[[], Step | None] = lambda: None) -> None:
        self.term, self.poly, self._build = term, poly, build

    @cached_property
    def steps(self) -> list[Step]:
        step = self._build()
        return [step] if step and polynomial(step.formula.args[0]) else []

    @cached_property
    def weights(self) -> dict[Step, Rational]:
        """Equations that add up to the same with these weights, and take fewer steps."""
        return dict.fromkeys(self.steps, 1)

    def parts(self, sign: int = 1) -> list[tuple[Term, Step]]:
        return [(numeral(sign * weight), step) for step, weight in self.weights.items()]


class Linear(Equal):
    """A sum of multiples of terms, which needs no step of its own until something asks for one."""

    def __init__(self, term: Term, summands: list[tuple[Rational, Equal]]) -> None:
        poly = Poly.total(part for c, summand in summands for part in summand.poly * c)
        super().__init__(term, poly, self._step)
        self._summands = summands

    @cached_property
    def weights(self) -> dict[Step, Rational]:
        weights: dict[Step, Rational] = {}
        for c, summand in self._summands:
            for step, weight in summand.weights.items():
                weights[step] = weights.get(step, 0) + c * weight
        return weights

    def _step(self) -> Step | None:
        goal = compare(self.term, "=", self.poly.term)
        return Step("combine", [*self.weights], goal, *(c for c, _ in self.parts())) if self.weights else None


def ready(value: Value) -> Callable[..., Value]:
    """What is at hand already, for where a way to make it is asked for."""
    return lambda *_: value
