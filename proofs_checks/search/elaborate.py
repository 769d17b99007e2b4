"""Turns identities of the prover's algebra into `combine` steps.

The kernel sees `x^(1/2)` and `x^(-1)` as unrelated atoms. So the two sides are subtracted, and what is left is
rewritten to nothing with instances of `x^a*x^b = x^(a + b)`, noting the multiple of each instance that was used.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Protocol

from proofs_checks.kernel.core import MINUS_ONE, ONE, compare, minus
from proofs_checks.kernel.polynomials import MAX_DEGREE_OF_SUM, UNIT, Monomial, Polynomial, polynomial, times
from proofs_checks.kernel.refusal import Refusal
from proofs_checks.search.algebra import Atom, AtomTable, Rational, joined, numeral
from proofs_checks.search.facts import Fact
from proofs_checks.search.steps import Step, axiom
from symbolic.terms import Term, apply, number

Weighted = tuple[Term, Step]
# Subtract this monomial times this equation, with this sign, and the monomial in hand goes away.
Rewrite = tuple[Monomial, Step, int]


class Setting(Protocol):
    table: AtomTable
    power_sums: dict[tuple[Atom, Fraction, Fraction], Step]

    def licence(self, atom: Atom, strict: bool) -> Fact | None: ...


def derive(
    setting: Setting, goal: Term, parts: Sequence[Weighted], scale: Sequence[Step] = (), constant: Rational = 0
) -> Step:
    """The goal, from `scale*goal = sum(weight*part) + constant` in the prover's algebra."""
    if len(parts) == 1 and parts[0][1].formula is goal:
        return parts[0][1]
    scaled = apply("mul", goal.args[0], *(step.formula.args[0] for step in scale))
    summands = [apply("mul", weight, step.formula.args[0]) for weight, step in parts]
    residual = {**polynomial(minus(scaled, apply("add", *summands)))}  # As the kernel writes it, which then has it too.
    if rest := residual.pop(UNIT, 0) - numeral(constant).value:
        residual[UNIT] = rest
    if residual:
        parts = [*parts, *_Reduction(setting, residual).equations()]
    return Step("combine", [*(step for _, step in parts), *scale], goal, *(weight for weight, _ in parts))


def equation(setting: Setting, left: Term, right: Term, *parts: Weighted) -> Step:
    return derive(setting, compare(left, "=", right), parts)


def added(*steps: Step) -> list[Weighted]:
    return [(ONE, step) for step in steps]


def subtracted(*steps: Step) -> list[Weighted]:
    return [(MINUS_ONE, step) for step in steps]


def _without(monomial: Monomial, *factors: tuple[Term, int]) -> Monomial:
    powers = dict(monomial)
    for term, count in factors:
        powers[term] -= count
    return frozenset(pair for pair in powers.items() if pair[1])


class _Reduction:
    def __init__(self, setting: Setting, residual: Polynomial) -> None:
        self.setting, self.residual = setting, residual
        self.weights: dict[Step, Polynomial] = {}
        self.places: dict[Term, int] = {}

    def equations(self) -> list[Weighted]:
        self._exhaust(self._merge)
        done: set[Atom] = set()
        while self.residual:
            # Outer brackets first, since multiplying one out brings in powers of those inside it.
            present = {power for monomial in self.residual for term, _ in monomial if (power := self._power(term))}
            bracket = max((a for a, _ in present if a.kind in ("sum", "prime") and a not in done), default=None)
            if bracket is None:
                raise Refusal(f"the elaborator is left with {self._term(self.residual)!r}"[:300])
            done.add(bracket)
            self._lower(bracket, sorted(exponent for atom, exponent in present if atom == bracket))
            self._exhaust(self._merge)
        return [(self._term(weight), step) for step, weight in self.weights.items() if any(weight.values())]

    def _power(self, term: Term) -> tuple[Atom, Fraction] | None:
        """The atom and the exponent, if the kernel's atom is a power that obeys the laws of exponents."""
        if term.op == "pow" and term.args[1].op == "num":
            atom, exponent = self.setting.table.by_term.get(term.args[0]), term.args[1].value
            if atom is not None and self.setting.licence(atom, exponent < 0):
                return atom, exponent
        return None

    def _power_sum(self, atom: Atom, a: Fraction, b: Fraction) -> Step:
        known = self.setting.power_sums
        if (atom, a, b) not in known:
            sign = self.setting.licence(atom, min(a, b) <= 0)
            given = [sign.proof()] if sign else []
            known[atom, a, b] = axiom("power-sum", *given, x=atom.term, a=number(a), b=number(b), c=number(a + b))
        return known[atom, a, b]

    def _merge(self, monomial: Monomial) -> Rewrite | None:
        powers = sorted((power, count, term) for term, count in monomial if (power := self._power(term)))
        for place, ((atom, a), count, term) in enumerate(powers):
            if count > 1:
                return _without(monomial, (term, 2)), self._power_sum(atom, a, a), 1
            for (other, b), _, second in powers[place + 1 : place + 2]:
                if other == atom:
                    return _without(monomial, (term, 1), (second, 1)), self._power_sum(atom, a, b), 1
            if whole := dict(monomial).get(atom.term):
                return _without(monomial, (term, 1), (atom.term, whole)), self._power_sum(atom, a, Fraction(whole)), 1
        return None

    def _lower(self, bracket: Atom, exponents: list[Fraction]) -> None:
        """Write each power of a bracket as the lowest that differs from it by a whole number, times a polynomial."""

        def lowered(monomial: Monomial) -> Rewrite | None:
            found = [(power[1], term) for term, _ in monomial if (power := self._power(term)) and power[0] == bracket]
            own = found[0][0] if found else Fraction(0)
            reach = MAX_DEGREE_OF_SUM if len(bracket.args[0]) > 1 else own - exponents[0]
            lowest = next((e for e in exponents if (own - e).denominator == 1 and 0 < own - e <= reach), None)
            if lowest is None:
                return None
            rest = _without(monomial, (found[0][1], 1)) if found else monomial
            return rest, self._power_sum(bracket, lowest, own - lowest), -1

        self._exhaust(lowered)

    def _exhaust(self, rule: Callable[[Monomial], Rewrite | None]) -> None:
        pending, finished = self.residual, dict[Monomial, int | Fraction]()
        while pending:
            following: Polynomial = {}
            for monomial, c in pending.items():
                rewrite = rule(monomial) if c else None
                if rewrite is None:
                    finished[monomial] = finished.get(monomial, 0) + c
                    continue
                rest, step, sign = rewrite
                weight = self.weights.setdefault(step, {})
                weight[rest] = weight.get(rest, 0) + sign * c
                for product, d in times({rest: -sign * c}, polynomial(step.formula.args[0])).items():
                    if product != monomial:
                        following[product] = following.get(product, 0) + d
            pending = following
        self.residual = {monomial: c for monomial, c in finished.items() if c}

    def _term(self, weight: Polynomial) -> Term:
        def factors(monomial: Monomial) -> list[Term]:
            ordered = sorted(monomial, key=lambda pair: self.places.setdefault(pair[0], len(self.places)))
            return [term if count == 1 else apply("pow", term, number(count)) for term, count in ordered]

        return joined("add", [joined("mul", [number(c)] * (c != 1) + factors(m)) for m, c in weight.items() if c])
