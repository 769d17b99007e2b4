"""The kernel's reading of a term, its algebra and its definedness, against the evaluator in `numeric`."""

import math
import random
from fractions import Fraction

import pytest

from numeric.evaluate import TooLarge, Undefined, evaluate
from proofs_checks.kernel import Interval, Refusal, enclose
from proofs_checks.kernel.derivatives import differentiate
from proofs_checks.kernel.meaning import definedness, meaning
from proofs_checks.kernel.polynomials import polynomial
from proofs_checks.kernel.sorts import BINARY, UNARY, is_integer
from symbolic.terms import Term, apply, at_index, bind, number, substitute, subterms, variable

X, Y, N = variable("x"), variable("y"), variable("n", "int")
VALUES = [Fraction(text) for text in ("0", "0", "1", "-1", "2", "-2", "3", "1/2", "-1/2", "3/2", "1/3")]
ARITY = dict.fromkeys(("add", "mul", "div", *BINARY), 2)
EVERYTHING = ("add", "mul", "div", "div", "pow", "pow", "neg", "sqrt", "log2", "tan", "sum", *UNARY, *BINARY)
EVERYTHING += ("sinh", "cosh", "tanh")
SMOOTH = ("add", "mul", "div", "pow", "neg", "sqrt", "exp", "log", "log2", "sin", "cos", "tan", "sinh", "cosh", "tanh")
BITS = 400
seeded = pytest.mark.parametrize("seed", range(3))


def draw(generator, ops, depth, leaves=(X, Y, N)):
    if not depth or generator.random() < 0.15:
        return generator.choice(leaves) if generator.random() < 0.65 else number(generator.choice(VALUES))
    op = generator.choice(ops)
    if op == "sum":
        index = variable(f"i{depth}", "int")
        body = bind(draw(generator, ops, depth - 1, (*leaves, index, index)), index)
        return Term("sum", (body, draw(generator, ops, 0, leaves), draw(generator, ops, 0, leaves)), "i")
    return apply(op, *(draw(generator, ops, depth - 1, leaves) for _ in range(ARITY.get(op, 1))))


def samples(seed, ops, count=600, depth=3):
    generator = random.Random(seed)
    for _ in range(count):
        point = {X: generator.choice(VALUES), Y: generator.choice(VALUES), N: Fraction(generator.randint(-2, 3))}
        yield draw(generator, ops, depth), point


def value(term, point):
    """A Fraction, or None where the term has no value or is far from 1 in size."""
    try:
        found = evaluate(term, point, BITS)
    except (Undefined, TooLarge):
        return None
    if found and not 1e-30 < abs(found) < 1e30:
        return None
    return found if isinstance(found, Fraction) else Fraction(int(found * 2**BITS), 2**BITS)


def is_close(a, b, digits=40):
    return abs(a - b) * 10**digits <= 1 + abs(a)


def holds(formula, point):
    """Conjuncts are taken in order, so that a condition is evaluated only where its own parts have values."""
    match formula.op, formula.args:
        case "and", parts:
            return all(holds(part, point) for part in parts)
        case "or", parts:
            return any(holds(part, point) for part in parts)
        case "all", (body, low, high):
            indices = range(int(evaluate(low, point)), int(evaluate(high, point)) + 1)
            return all(holds(at_index(body, number(index)), point) for index in indices)
    for step in (term for term in subterms(formula) if term.op in ("floor", "ceil") and not term.loose):
        inner = evaluate(step.args[0], point, BITS)
        if not isinstance(inner, Fraction) and abs(inner - round(inner)) < 1e-60:
            raise TooLarge(formula, "rounding may decide an integer part")
    found = evaluate(formula.args[0], point, BITS)
    if not isinstance(found, Fraction) and abs(found) < 1e-60:
        raise TooLarge(formula, "rounding may decide its sign")
    return {">": found > 0, ">=": found >= 0, "=": found == 0}[formula.op]


@seeded
def test_definedness_holds_exactly_where_a_term_has_a_value(seed):
    outcomes = []
    for term, point in samples(seed, EVERYTHING, 1500):
        try:
            stated = holds(apply("and", *definedness(term)), point)
            try:
                evaluate(term, point, BITS)
                outcomes.append(True)
            except Undefined:
                outcomes.append(False)
        except TooLarge:
            continue
        assert stated == outcomes[-1], (term, point)
    assert min(outcomes.count(True), outcomes.count(False)) > 200


@pytest.mark.parametrize("written", [lambda v: X, lambda v: N if v.denominator == 1 else X, number])
def test_the_domain_of_a_power(written):
    for base in VALUES:
        for exponent in VALUES:
            expected = base > 0 or (exponent >= 0 if base == 0 else exponent.denominator == 1)
            conditions = definedness(apply("pow", Y, written(exponent)))
            assert holds(apply("and", *conditions), {Y: base, X: exponent, N: exponent}) == expected


@seeded
def test_a_core_term_and_its_polynomial_equal_the_written_term(seed):
    compared = 0
    for term, point in (*samples(seed, EVERYTHING), *samples(seed, ("add", "add", "mul", "neg", "pow"), 200, 4)):
        expected, expanded = value(term, point), polynomial(meaning(term))
        atoms = {atom: value(atom, point) for monomial in expanded for atom, _ in monomial}
        if expected is not None and None not in atoms.values():
            total = sum(c * math.prod(atoms[atom] ** power for atom, power in m) for m, c in expanded.items())
            assert is_close(expected, total), (term, point)
            assert not is_integer(meaning(term)) or is_close(expected, round(expected)), (term, point)
            compared += 1
    assert compared > 300


@seeded
def test_a_derivative_is_the_slope_wherever_its_conditions_hold(seed):
    compared, step = 0, Fraction(1, 10**30)
    for term, point in samples(seed, SMOOTH, 400):
        slope, positive = differentiate(meaning(term), X)
        if X not in term.variables or value(term, point) is None or any((value(p, point) or 0) <= 0 for p in positive):
            continue
        left, right = (value(term, {**point, X: point[X] + shift}) for shift in (-step, step))
        if None not in (left, right, value(slope, point)):
            assert is_close(value(slope, point), (right - left) / (2 * step), 15), (term, point)
            compared += 1
    assert compared > 60


@seeded
def test_an_enclosure_holds_the_value_and_is_refused_where_there_is_none(seed):
    enclosed = 0
    for term, point in samples(seed, EVERYTHING, 800):
        try:
            found = enclose(substitute(term, {x: number(v) for x, v in point.items()}), (8, 24, 100)[seed])
        except Refusal:
            continue
        try:
            evaluate(term, point, BITS)  # Raises `Undefined` if the kernel gave a value to what has none.
        except TooLarge:
            continue
        expected = value(term, point)
        if expected is not None:
            ends = [end * Fraction(2) ** found.shift for end in found[:2]] if isinstance(found, Interval) else [found]
            assert ends[0] <= expected <= ends[-1] or any(is_close(expected, end, 80) for end in ends), (term, point)
            enclosed += 1
    assert enclosed > 300
