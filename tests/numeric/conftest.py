import random
from collections.abc import Callable
from fractions import Fraction

import pytest

from symbolic.terms import Term, apply, number

UNARY = ["neg", "abs", "sqrt", "exp", "log", "log2", "floor", "ceil", "sin", "cos", "tan", "sinh", "cosh", "tanh"]
BINARY = ["add", "add", "mul", "mul", "div", "pow", "min", "max"]


@pytest.fixture
def random_term() -> Callable[[random.Random, list[Term], int], Term]:
    def build(choose: random.Random, leaves: list[Term], depth: int) -> Term:
        if depth == 0:
            constant = number(Fraction(choose.randint(-6, 12), choose.choice((1, 1, 2, 3))))
            return choose.choice([*leaves, *leaves, constant, constant, apply(choose.choice(("e", "pi")))])
        kind = choose.random()
        if kind < 0.05:
            body = apply("div", build(choose, leaves, depth - 1), apply("add", Term("index", (), 0), number(1)))
            return Term("sum", (body, number(choose.randint(-2, 2)), apply("floor", choose.choice(leaves))), None)
        if kind < 0.1:
            counts = [apply("floor", build(choose, leaves, 0)) for _ in range(choose.randint(1, 2))]
            return apply("factorial" if len(counts) == 1 else "binomial", *counts)
        if kind < 0.45:
            return apply(choose.choice(UNARY), build(choose, leaves, depth - 1))
        return apply(choose.choice(BINARY), *(build(choose, leaves, choose.randrange(depth)) for _ in range(2)))

    return build
