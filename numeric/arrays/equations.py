"""Changes that solve the usual equations between matrices exactly. Each is a guess, which the caller checks."""

from __future__ import annotations

from collections.abc import Iterator, Set

import numpy as np

from numeric.arrays.draws import nearest
from numeric.arrays.evaluate import Point, Values
from numeric.arrays.operations import Value, magnitude, product
from symbolic.terms import Term, apply, number, subterms
from symbolic.text.forms import shape

_RANK = 1e-12


def exact_solutions(link: Term, at: Values, free: Set[Term]) -> Iterator[Point]:
    for left, right in (link.args, link.args[::-1]) if shape(link.args[0]) else ():
        yield from _isolated(left, at(right), at, free - right.variables)
    for left, right in (link.args, link.args[::-1]):
        for x in (x for x in left.args if x in free and x.args):
            if right.op == "identity" and left.op == "mul" and set(left.args) == {x, apply("transpose", x)}:
                yield {x: nearest("orthogonal", at(x))}
            if right is x and left in (apply("mul", x, x), apply("pow", x, number(2))):
                basis = _leading(at(x))
                yield {x: basis @ basis.T}
        if left.op == "mul" and (x := left.args[-1]) in free and x.value.sort in ("vector", "matrix", "distribution"):
            yield from _eigenvectors(left.args[:-1], x, right, at, free)
        if not right.variables or (right.op == "mul" and number(0) in right.args):
            yield from _complementary(left.args[0] if left.op in ("trace", "fro", "op") else left, at, free)


def extremal_vectors(link: Term, at: Values, free: Set[Term]) -> Iterator[Point]:
    """A link such as `inner(x, M*x) >= eig(M, 1)` may hold only where `x` is a unit eigenvector."""
    parts = [term for term in subterms(link) if not term.loose]
    for eigenvalue in (term for term in parts if term.op == "eig"):
        matrix = eigenvalue.args[0]
        for x in (x for x in parts if x in free and x.value.sort == "vector" and apply("mul", matrix, x) in parts):
            for changes in _eigenvectors((matrix,), x, apply("mul", eigenvalue, x), at, free):
                yield {x: changes[x] / (magnitude(changes[x]) or 1)}


def _isolated(term: Term, target: Value, at: Values, free: Set[Term]) -> Iterator[Point]:
    """Solve `term = target` for an array that occurs once, by undoing sums and scalar factors."""
    if term in free:
        yield {term: nearest(term.value.sort, target)}
    elif term.op in ("neg", "transpose"):
        yield from _isolated(term.args[0], -target if term.op == "neg" else target.T, at, free)
    elif term.op in ("add", "mul"):
        for place, part in enumerate(term.args):
            others = term.args[:place] + term.args[place + 1 :]
            lone = free - {x for other in others for x in other.variables}
            if term.op == "add":
                yield from _isolated(part, target - sum(map(at, others)), at, lone)
            elif not any(map(shape, others)) and (factor := product(*map(at, others))):
                yield from _isolated(part, target / factor, at, lone)


def _leading(x: Value) -> Value:
    """Orthonormal eigenvectors of the symmetric part, for its eigenvalues above their mean."""
    values, vectors = np.linalg.eigh(x + x.T)
    return vectors[:, values > values.mean() * (1 - _RANK) * (x[0, 0] >= x[-1, -1])]


def _eigenvectors(factors: tuple[Term, ...], x: Term, right: Term, at: Values, free: Set[Term]) -> Iterator[Point]:
    """`M*x = c*x` or `M*x = x`: project `x` on the eigenspace, and keep its length."""
    if right is not x and not (right.op == "mul" and right.args[-1] is x):
        return
    if any(x in term.variables for term in (*factors, *right.args[:-1] * (right is not x))):
        return
    matrix, old, changes = product(*map(at, factors)), at(x), {}
    rate = 1.0 if right is x else product(*map(at, right.args[:-1]))
    if np.shape(matrix) != (len(old), len(old)) or np.ndim(rate):
        return
    if right is not x and len(right.args) == 2 and right.args[0] in free:
        spectrum = np.linalg.eigvals(matrix)
        rate = changes[right.args[0]] = float(spectrum[np.argmin(np.abs(spectrum - rate))].real)
    _, values, vectors = np.linalg.svd(matrix - rate * np.eye(len(old)))
    basis = vectors[values <= _RANK * magnitude(matrix)].T
    new = basis @ (basis.T @ old)
    if basis.size and magnitude(new) <= 1e-3 * magnitude(old):
        new = basis[:, :1] * np.ones_like(old)
    if x.value.sort == "distribution":
        new = nearest("distribution", np.abs(new))
    elif basis.size:
        new = new * ((magnitude(old) or 1) / magnitude(new))
    yield {**changes, x: new}


def _complementary(term: Term, at: Values, free: Set[Term]) -> Iterator[Point]:
    """`trace(A*B) = 0`, `inner(A, B) = 0` or `A*B = 0`: for psd matrices, their ranges must be orthogonal."""
    if term.op not in ("mul", "inner") or len(term.args) != 2 or term.args[0] is term.args[1]:
        return
    for first, second in (term.args, term.args[::-1]):
        if (
            second not in free
            or second.value.sort not in ("psd", "symmetric")
            or np.shape(at(first)) != at(second).shape
        ):
            continue
        if first in free and first.value.sort in ("psd", "symmetric"):
            basis = _leading(at(first) / (magnitude(at(first)) or 1) - at(second) / (magnitude(at(second)) or 1))
            rest = np.linalg.svd(basis)[0][:, basis.shape[1] :] if basis.size else np.eye(len(basis))
            yield {first: _compressed(at(first), basis), second: _compressed(at(second), rest)}
        _, values, vectors = np.linalg.svd(at(first))
        yield {second: _compressed(at(second), vectors[values <= _RANK * values[0]].T)}


def _compressed(x: Value, basis: Value) -> Value:
    return nearest("symmetric", basis @ (basis.T @ x @ basis) @ basis.T)
