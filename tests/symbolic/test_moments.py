"""The kernel's axioms on `uniform` agree with the moments that SymPy derives."""

from fractions import Fraction
from itertools import product

import pytest
import sympy
from sympy import stats

from numeric.evaluate import evaluate
from numeric.unrolling import closed
from proofs_checks.kernel.certificates import axiom_claims
from symbolic.algebra import to_sympy
from symbolic.algebra.moments import moment
from symbolic.terms import apply, number, substitute, variable

A, B = variable("a"), variable("b")
ENDS = [(Fraction(-1, 2), Fraction(1, 2)), (Fraction(0), Fraction(3)), (Fraction(-7, 3), Fraction(-1, 5))]


def at(claim, **values):
    return {declared.term: values[declared.name] for declared in claim.variables}


@pytest.mark.parametrize("order", range(9))
def test_the_moment_axiom_is_the_derived_polynomial(order):
    axiom = axiom_claims()["uniform-moment"]
    stated = substitute(axiom.conclusions[0].args[1], at(axiom, a=A, b=B, k=number(order)))
    assert sympy.cancel(to_sympy(stated) - to_sympy(moment(apply("uniform", A, B), order))) == 0


@pytest.mark.parametrize(("ends", "order"), list(product(ENDS, (1, 2, 5))))
def test_both_sides_of_the_moment_axiom_agree(ends, order):
    axiom = axiom_claims()["uniform-moment"]
    point = at(axiom, a=number(ends[0]), b=number(ends[1]), k=number(order))
    left, right = (evaluate(closed(side, point)) for side in axiom.conclusions[0].args)
    assert left == right == stats.E(stats.Uniform("w", *map(sympy.Rational, ends)) ** order)


def test_the_range_axiom_states_the_support():
    axiom = axiom_claims()["uniform-range"]
    low, _, high = substitute(axiom.conclusions[0].args[0], at(axiom, a=number(-2), b=number(5))).args
    assert stats.Uniform("w", -2, 5).pspace.set == sympy.Interval(low.value, high.value)


@pytest.mark.parametrize("order", range(7))
def test_a_centred_law_has_the_same_moments(order):
    centred = moment(apply("uniform", apply("neg", B), B), order)
    general = substitute(moment(apply("uniform", A, B), order), {A: apply("neg", B)})
    assert sympy.expand(to_sympy(centred) - to_sympy(general)) == 0
