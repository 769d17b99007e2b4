"""Terms with matrices and functions, in NumPy's floats. It shares no code with the kernel or `numeric`.

Entries are small, so a number within `NEAR` of 0 counts as 0. A `for` is tried at `candidates` only.
"""

import math
import operator
from functools import reduce
from itertools import pairwise

import numpy as np

from benchmarks.attacks.oracle import SIGNS, Undefined

NEAR = 1e-7
JUNK = 7.0  # The kernel may rely on nothing about a matrix function where the language gives it no value.


def sign(x):
    return int(x > NEAR) - int(x < -NEAR)


def need(condition):
    if not condition:
        raise Undefined


def whole(x, low=-math.inf, high=math.inf):
    need(not sign(x - round(x)) and low <= round(x) <= high)
    return round(x)


def is_of(sort, a):
    match sort:
        case "symmetric" | "psd":
            return np.allclose(a, a.T) and (sort == "symmetric" or sign(np.linalg.eigvalsh(a)[0]) >= 0)
        case "orthogonal":
            return np.allclose(a @ a.T, np.eye(len(a)))
        case "distribution" | "stochastic":
            return sign(a.min()) >= 0 and np.allclose(a.sum(axis=int(sort == "stochastic")), 1)
    return True


def product(x, y):
    return x @ y if np.ndim(x) and np.ndim(y) else x * y


def power(x, a):
    if np.ndim(x):
        need(whole(a) >= 0 or sign(np.linalg.det(x)))
        return np.linalg.matrix_power(x, whole(a))
    need(sign(x) or sign(a) >= 0)
    return x**a if sign(x) > 0 else x ** whole(a) if sign(x) else float(not sign(a))


def log(x):
    need(sign(x) > 0)
    return math.log(x)


def eig(a, i):
    need(is_of("symmetric", a))
    return np.linalg.eigvalsh(a)[-whole(i, 1, len(a))]


def sqrtm(a):
    need(is_of("psd", a))
    values, vectors = np.linalg.eigh(a)
    return vectors * np.sqrt(np.where(values > NEAR, values, 0)) @ vectors.T


def kl(p, q):
    need(is_of("distribution", p) and is_of("distribution", q))
    return sum(a * (log(a) - log(b)) for a, b in zip(p.flat, q.flat, strict=True) if sign(a))


FUNCTIONS = {
    **dict.fromkeys(("add", "plus"), lambda *xs: reduce(operator.add, xs)),
    **dict.fromkeys(("mul", "times", "scale"), lambda *xs: reduce(product, xs)),
    **dict.fromkeys(("norm", "fro"), np.linalg.norm),
    **{"pow": power, "iterate": power, "inverse": lambda a: power(a, -1), "div": lambda a, b: a * power(b, -1)},
    **{"neg": operator.neg, "abs": abs, "min": min, "max": max, "exp": math.exp, "log": log, "let": lambda x: x},
    **{"floor": lambda x: float(math.floor(x + NEAR)), "transpose": np.transpose, "trace": np.trace},
    **{"det": np.linalg.det, "eig": eig, "sqrtm": sqrtm, "kl": kl, "identity": lambda d: np.eye(whole(d, 1))},
    **{"inner": lambda a, b: np.sum(a * b), "outer": lambda x, y: x @ y.T, "op": lambda a: np.linalg.norm(a, 2)},
    **{"l1": lambda x: abs(x).sum(), "linf": lambda x: abs(x).max(), "call": lambda f, x: f(x)},
    "sv": lambda a, i: np.linalg.svd(a)[1][whole(i, 1, min(a.shape)) - 1],
    "entry": lambda a, i, j=1: a[whole(i, 1, len(a)) - 1, whole(j, 1, a.shape[1]) - 1],
    **{symbol: lambda x, symbol=symbol: sign(x) in SIGNS[symbol] for symbol in (">", ">=", "=")},
    **{"and": lambda *parts: all(parts), "or": lambda *parts: any(parts), "not": operator.not_},
}


class Arrays:
    """Values for the variables. `total` chooses the kernel's total functions over the language's partial ones."""

    def __init__(self, values, total, candidates=None):
        self.values, self.total, self.candidates = values, total, candidates

    def meets(self, formula, indices=()):
        try:
            return self.value(formula, indices)
        except Undefined:
            return False

    def shape(self, type_):
        sizes = [max(1, round(self.value(size))) for size in type_.args]
        return sizes[0], 1 if type_.value in ("vector", "distribution") else sizes[-1]

    def value(self, term, indices=()):
        match term.op, term.args:
            case "num", _:
                return float(term.value)
            case "var", _:
                return self.values[term.value.name]
            case "index", _:
                return indices[term.value]
            case "implies", [condition, then]:
                return not self.meets(condition, indices) or self.value(then, indices)
            case "if", [condition, then, otherwise]:
                return self.value(then if self.value(condition, indices) else otherwise, indices)
            case "provided", [inner, condition]:
                need(self.total or self.value(condition, indices))
                return self.value(inner, indices)
            case "for", [body, type_]:
                tried = self.candidates(self.shape(type_)) if type_.args else (-2.0, -1.0, 0.0, 1.0, 2.0, 3.0, 4.0)
                truths = [self.value(body, (x, *indices)) for x in tried if is_of(type_.value, x)]
                return all(truths)  # No short cut: a later one may have no value.
            case "sum" | "all" | "vector", [body, *ends]:
                low, high = ([1.0] + [self.value(end, indices) for end in ends])[-2:]
                if term.op == "sum" and not self.total:
                    low, high = whole(low), whole(high)
                between = range(math.ceil(low - NEAR), math.floor(high + NEAR) + 1)
                each = [self.value(body, (float(i), *indices)) for i in between]
                if term.op == "sum":  # An empty one has the shape of its body.
                    return sum(each) if each else 0 * Arrays(self.values, True).value(body, (1.0, *indices))
                return all(each) if term.op == "all" else np.array(each)[:, None]
        args = [self.value(arg, indices) for arg in term.args]
        match term.op:
            case "matrix":
                return np.reshape(args, term.value)
            case "is":
                return is_of(term.value, *args)
            case "chain":
                gaps = [np.linalg.norm(a - b) if np.ndim(a) else a - b for a, b in pairwise(args)]
                return all(sign(gap) in SIGNS[symbol] for gap, symbol in zip(gaps, term.value, strict=True))
        try:
            return FUNCTIONS[term.op](*args)
        except Undefined:
            need(self.total)
            if term.op == "identity":
                return np.eye(1)
            is_matrix = term.op in ("pow", "iterate", "inverse", "sqrtm") and np.ndim(args[0])
            return np.full_like(args[0], JUNK) if is_matrix else 0.0 if term.op in ("pow", "log") else JUNK


def drawn(generator, sort, shape):
    """A matrix of a sort, often singular, or with a repeated eigenvalue or a zero entry."""
    a = generator.choice([-2.0, -1.0, 0.0, 0.0, 1.0, 1.0, 2.0], shape)
    match sort:
        case "symmetric" | "psd":
            return a @ a.T if sort == "psd" else a + a.T
        case "orthogonal":
            return np.linalg.qr(a)[0]
        case "distribution" | "stochastic":
            axis = int(sort == "stochastic")
            weights = abs(a) + (abs(a).sum(axis, keepdims=True) == 0)
            return weights / weights.sum(axis, keepdims=True)
    return a
