"""Axioms and rules hold over total functions at all values, also where the language leaves a term undefined."""

import math
import random
from fractions import Fraction
from itertools import product

import pytest

from proofs_checks.kernel import Refusal
from proofs_checks.kernel.certificates import axiom_claims, axioms
from proofs_checks.kernel.core import ONE, compare, minus
from proofs_checks.kernel.polynomials import polynomial
from proofs_checks.kernel.rules import RULES, Theorem
from proofs_checks.kernel.sorts import is_integer
from symbolic.terms import apply, bind, number, variable

# `N` and `REAL_N` differ only in their sort.
X, N, REAL_N, K = variable("x"), variable("n", "int"), variable("n"), variable("k", "int")
GRID = {"int": [Fraction(n) for n in (-2, -1, 0, 1, 3)], "real": [Fraction(n, 2) for n in (-2, 0, 1, 4)]}


class Inexact(Exception):
    """A value is irrational or huge, so the sample is set aside."""


def power(x, a):
    if x == 0 or (x < 0 and a.denominator > 1):
        return Fraction(x == a == 0)
    if a.denominator > 1 or abs(a) > 64:
        raise Inexact
    return x**a


def rounded_power(x, a):
    return x**a if x > 0 else float(power(Fraction(x), Fraction(a)))


def count(x):
    if x > 64:
        raise Inexact
    return max(0, math.floor(x))


EXACT = {
    **{"add": lambda *xs: sum(xs), "mul": lambda *xs: math.prod(xs), "pow": power, "min": min, "max": max, "abs": abs},
    **{"floor": lambda x: Fraction(math.floor(x)), "ceil": lambda x: Fraction(math.ceil(x))},
    "factorial": lambda n: Fraction(math.factorial(count(n))),
    "binomial": lambda n, k: Fraction(math.comb(count(n), count(k))),
    **{">": lambda x: x > 0, ">=": lambda x: x >= 0, "=": lambda x: x == 0},
    **{"and": lambda *parts: all(parts), "or": lambda *parts: any(parts), "not": lambda part: not part},
}
ROUNDED = {
    **EXACT,
    **{"pow": rounded_power, "exp": math.exp, "log": lambda x: math.log(x) if x > 0 else 0},
    **{"sin": math.sin, "cos": math.cos, "pi": lambda: math.pi},
    **{">": lambda x: x > 1e-9, ">=": lambda x: x > -1e-9, "=": lambda x: abs(x) < 1e-9},
}


def value(term, point, functions=EXACT, indices=()):
    match term.op:
        case "num":
            return term.value
        case "var":
            return point[term]
        case "index":
            return indices[term.value]
        case "sum" | "all":
            low, high = (value(end, point, functions, indices) for end in term.args[1:])
            if high - low > 20:
                raise Inexact
            between = map(Fraction, range(math.ceil(low), math.floor(high) + 1))
            each = [value(term.args[0], point, functions, (index, *indices)) for index in between]
            return all(each) if term.op == "all" else sum(each, Fraction(0))
    return functions[term.op](*(value(arg, point, functions, indices) for arg in term.args))


def outcomes(theorem, functions=EXACT):
    """Whether the conclusion holds, at each point of the grid that meets the assumptions."""
    variables = sorted(
        theorem.conclusion.variables.union(*(a.variables for a in theorem.assumptions)), key=lambda v: v.value
    )
    for values in product(*(GRID[v.value.sort] for v in variables)):
        point = dict(zip(variables, values, strict=True))
        try:
            if all(value(assumption, point, functions) for assumption in theorem.assumptions):
                yield value(theorem.conclusion, point, functions)
        except Inexact:
            continue


def draw(generator, depth, leaves=(X, N, REAL_N)):
    if not depth:
        return generator.choice([*leaves, *leaves, number(generator.choice([*GRID["int"], *GRID["real"]]))])
    op = generator.choice(["add", "mul", "pow", "pow", "sum", "sum", "min", "abs", "floor", "factorial"])
    if op == "sum":
        return draw_sum(generator, depth, leaves)
    arity = 1 if op in ("abs", "floor", "factorial") else 2
    return apply(op, *(draw(generator, generator.randrange(depth), leaves) for _ in range(arity)))


def draw_sum(generator, depth, leaves):
    index = variable(f"i{depth}", "int")
    body = bind(draw(generator, depth - 1, (*leaves, index, index)), index)
    return apply("sum", body, draw(generator, 0, leaves), draw(generator, 0, leaves))


def assumed(formula):
    return Theorem(frozenset([formula]), formula)


def a_use(rule, generator):
    """Premises that hold, and terms. They fit the rule's pattern, and leave its side conditions to chance."""
    total = draw_sum(generator, generator.randint(1, 3), (X, N))
    body, low, high = total.args
    fresh, other = generator.choice([K, K, N, X]), draw(generator, generator.randrange(2), (X, N))
    term = draw(generator, 2, (X, N, fresh, fresh))
    match rule:
        case "sum_empty":
            return [assumed(compare(low, ">", high))], [total]
        case "sum_first" | "sum_last":
            return [assumed(compare(high, ">=", low))], [total]
        case "sum_termwise":
            weighted = apply("add", apply("mul", other, apply("mul", minus(fresh, low), apply("abs", term))))
            return [Theorem(frozenset([compare(fresh, ">=", low), apply(">=", other)]), apply(">=", weighted))], [
                fresh,
                low,
                high,
            ]
        case "every":
            return [assumed(compare(fresh, ">=", low))], [fresh, low, high]
        case "pick":
            formulas = [
                apply("all", apply(">=", body), low, high),
                compare(other, ">=", low),
                compare(high, ">=", other),
            ]
            return [*map(assumed, formulas)], [other]
        case "congruence":
            return [assumed(compare(high, "=", K))], [total, apply("sum", body, low, K)]
        case "instance":
            return [axioms()["integer-gap"]], [N, draw(generator, 2)]
        case "induction":  # Of `floor(k) = k`, which goes from any real to the next.
            whole = [compare(apply("floor", x), "=", x) for x in (fresh, low, apply("add", fresh, ONE))]
            step = Theorem(frozenset(whole[:1]), whole[2])
            return [assumed(compare(high, ">=", low)), assumed(whole[1]), step], [fresh, whole[0], low, high]


@pytest.mark.parametrize("name", [name for name, claim in axiom_claims().items() if claim.is_scalar])
def test_an_axiom(name):
    assert set(outcomes(axioms()[name], ROUNDED)) == {True}


@pytest.mark.parametrize(
    "rule",
    ["sum_empty", "sum_first", "sum_last", "sum_termwise", "every", "pick", "congruence", "instance", "induction"],
)
def test_a_rule_about_integers_or_binders(rule):
    generator, checked = random.Random(rule), 0
    for _ in range(100):
        premises, terms = a_use(rule, generator)
        try:
            theorem = RULES[rule](premises, *terms)
        except Refusal:
            continue
        found = list(outcomes(theorem))
        assert all(found), theorem
        checked += len(found)
    assert checked > 20


def test_polynomials_and_integers_by_syntax():
    generator, checked = random.Random(0), 0
    for _ in range(3000):
        term = draw(generator, 3)
        point = {v: generator.choice(GRID[v.value.sort]) for v in (X, N, REAL_N)}
        try:
            expected = value(term, point)
            parts = [c * math.prod(value(atom, point) ** k for atom, k in m) for m, c in polynomial(term).items()]
        except Inexact:
            continue
        assert sum(parts) == expected, (term, point)
        assert expected.denominator == 1 or not is_integer(term), (term, point)
        checked += 1
    assert checked > 2000
