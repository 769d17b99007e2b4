"""The enclosures against Arb: near 0 and 1, huge and tiny, narrow and wide, at every kind of precision."""

import math
import random
from fractions import Fraction

import pytest
from flint import arb, ctx, fmpq

from proofs_checks.kernel import Interval, Refusal, enclose, intervals
from proofs_checks.kernel.enclosures import Enclosure
from proofs_checks.kernel.work import limited
from symbolic.terms import apply, number, variable
from symbolic.text import read_constant

X, Y = variable("x"), variable("y")
PRECISIONS = [8, 9, 13, 24, 53, 64, 200, 1000]
FUNCTIONS = {
    "exp": (intervals.exp, arb.exp),
    "log": (intervals.log, arb.log),
    "sqrt": (intervals.square_root, arb.sqrt),
    "reciprocal": (intervals.reciprocal, lambda x: 1 / x),
    "sin": (lambda x, bits: intervals.sine(x, 0, bits), arb.sin),
    "cos": (lambda x, bits: intervals.sine(x, 1, bits), arb.cos),
    "cube": (lambda x, bits: intervals.whole_power(x, 3, bits), lambda x: x**3),
    "inverse square": (lambda x, bits: intervals.whole_power(x, -2, bits), lambda x: x**-2),
}


@pytest.fixture(autouse=True)
def precise(monkeypatch):
    monkeypatch.setattr(ctx, "prec", 5000)


def exactly(mantissa, shift):
    return arb((mantissa, shift))


def contains(enclosure, ball):
    """The ball is far narrower than any enclosure here, so this fails unless they overlap."""
    if isinstance(enclosure, Fraction):
        return ball.overlaps(arb(fmpq(enclosure.numerator, enclosure.denominator)))
    low, high, shift = enclosure
    return ball.is_finite() and low <= high and not (ball < exactly(low, shift) or ball > exactly(high, shift))


def draw(generator, bits):
    length = generator.choice([1, 3, bits, bits + 7])
    mantissa = generator.getrandbits(length)
    match generator.randrange(5):
        case 0:  # Near 1.
            low, shift = (1 << length) + generator.randint(-3, 3), -length
        case 1:  # Near a multiple of pi/2.
            low, shift = int((arb.pi() * generator.randint(1, 40) * 2**length).floor().unique_fmpz()), -length - 1
        case 2:
            low, shift = mantissa, generator.choice([-3000, -300, -40, 30, 120]) - length
        case _:
            low, shift = mantissa, generator.randint(-4, 5) - length
    low *= generator.choice([1, 1, -1])
    return Interval(low, low + generator.choice([0, 0, 1, generator.getrandbits(length + 2)]), shift)


@pytest.mark.parametrize("bits", PRECISIONS)
@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function(name, bits):
    ours, theirs = FUNCTIONS[name]
    generator, accepted = random.Random(f"{name} {bits}"), 0
    for _ in range(120 if bits < 200 else 40):
        x = draw(generator, bits)
        outside = {"log": x.low <= 0, "sqrt": x.low < 0}.get(name, False)
        if outside or (name in ("reciprocal", "inverse square") and x.low <= 0 <= x.high):
            with pytest.raises(Refusal):
                ours(x, bits)
            continue
        found = ours(x, bits)
        for inside in {16 * x.low, 16 * x.high, *(generator.randint(16 * x.low, 16 * x.high) for _ in range(3))}:
            assert contains(found, theirs(exactly(inside, x.shift - 4))), x
        accepted += 1
    assert accepted > 10


@pytest.mark.parametrize("quarter_turns", [0, 1])
def test_a_sine_reaches_each_extreme_inside_its_interval(quarter_turns):
    for low in range(-30, 30):
        for width in (1, 5, 13, 26):
            found = intervals.sine(Interval(low, low + width, -2), quarter_turns, 30)
            for turn in range(-11, 12, 2):
                if low <= 2 * math.pi * (turn - quarter_turns) <= low + width:
                    assert contains(found, arb(2 - turn % 4))


@pytest.mark.parametrize("bits", [*PRECISIONS, 4000])
def test_constants_are_right_and_tight(bits):
    x = Interval(3, 3, -1)
    pairs = [(ours(x, bits), theirs(arb(1.5))) for ours, theirs in FUNCTIONS.values()]
    for found, ball in [(intervals.pi(bits), arb.pi()), *pairs]:
        assert contains(found, ball)
        assert exactly(found.high - found.low, found.shift) < exactly(1, 6 - bits)


OPERATIONS = {
    "add": lambda x, y: x + y,
    "mul": lambda x, y: x * y,
    "min": arb.min,
    "max": arb.max,
    "pow": lambda x, y: x**y,
    "abs": abs,
    "floor": arb.floor,
    "ceil": arb.ceil,
}


@pytest.mark.parametrize("bits", [8, 24, 64])
@pytest.mark.parametrize("op", OPERATIONS)
def test_an_operation_on_a_box(op, bits):
    generator, accepted = random.Random(f"{op} {bits}"), 0
    for _ in range(150):
        sides = [draw(generator, bits) for _ in range(1 if op in ("abs", "floor", "ceil") else 2)]
        box = {
            x: tuple(end * Fraction(2) ** side.shift for end in side[:2])
            for x, side in zip((X, Y), sides, strict=False)
        }
        args = [number(low) if low == high else x for x, (low, high) in box.items()]
        try:
            found = Enclosure(bits, box).value(apply(op, *args))
        except Refusal:
            assert op == "pow"
            continue
        for _ in range(4):
            inside = [generator.choice([*side[:2], generator.randint(*side[:2])]) for side in sides]
            point = [exactly(mantissa, side.shift) for mantissa, side in zip(inside, sides, strict=True)]
            assert contains(found, OPERATIONS[op](*point)), sides
        accepted += 1
    assert accepted > 50


def test_a_long_sum_of_large_fractions_is_cheap_and_tight():
    with limited(600_000):
        found = enclose(read_constant("sum(t*0.995^t, t, 1, 4000)"), 64)
    r = arb(fmpq(199, 200))
    assert contains(found, r * (1 - 4001 * r**4000 + 4000 * r**4001) / (1 - r) ** 2)
    assert exactly(found.high - found.low, found.shift) < 1e-9


def test_more_precision_keeps_a_sum_exact_for_longer():
    total = read_constant("sum(1/2^i, i, 1, 1500)")
    assert isinstance(enclose(total, 64), Interval)
    assert enclose(total, 4096) == 1 - Fraction(1, 2**1500)
