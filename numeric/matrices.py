"""Terms about vectors and matrices at one point, by mpmath. A matrix is a list of rows.

Entries stay rational as long as they can, and so do eigenvalues and roots that are rational: a zero gap is then seen.
"""

from __future__ import annotations

import math
from fractions import Fraction
from functools import reduce
from typing import Any

from numeric.errors import TooLarge, Undefined
from numeric.evaluate import Evaluation, Value
from symbolic.terms import Term
from symbolic.text.forms import shape

MOST_ROWS = 200
_MOST_POWER = 2000
_0, _1 = Fraction(0), Fraction(1)

Matrix = list[list[Value]]


def _transposed(a: Matrix) -> Matrix:
    return [list(column) for column in zip(*a, strict=True)]


def _diagonal(c: Value, size: int) -> Matrix:
    return [[c if i == j else _0 for j in range(size)] for i in range(size)]


def _is_exact(a: Matrix) -> bool:
    return all(isinstance(x, Fraction) for row in a for x in row)


class MatrixEvaluation(Evaluation):
    def compute(self, term: Term, indices: tuple[int, ...]) -> Value:
        match term.op:
            case "vector":
                return [[self.value(term.args[0], (i + 1, *indices))] for i in range(self.size(term, term.args[1]))]
            case "identity":
                return _diagonal(_1, self.size(term, term.args[0]))
            case "sum":
                summands = [self.value(term.args[0], (index, *indices)) for index in self.places(term, indices)]
                if summands or not (sizes := shape(term)):
                    return reduce(self.add, summands or [_0])
                return [[_0] * self.size(term, sizes[1])] * self.size(term, sizes[0])
        return super().compute(term, indices)

    def size(self, term: Term, size: Term) -> int:
        count = self.value(size, ())
        if count < 1:
            raise Undefined(term, "a size below 1")
        if count > MOST_ROWS:
            raise TooLarge(term, f"a matrix is limited to {MOST_ROWS} rows and columns")
        return int(count)

    def add(self, x: Value, y: Value) -> Value:
        if not isinstance(x, list):
            return super().add(x, y)
        return [list(map(self.add, *rows)) for rows in zip(x, y, strict=True)]

    def multiply(self, x: Value, y: Value) -> Value:
        if isinstance(x, list) and isinstance(y, list):
            return [[self.dot(row, column) for column in _transposed(y)] for row in x]
        if isinstance(x, list) or isinstance(y, list):
            a, c = (x, y) if isinstance(x, list) else (y, x)
            return [[self.multiply(c, entry) for entry in row] for row in a]
        return _0 if x == 0 or y == 0 else super().multiply(x, y)

    def dot(self, x: list[Value], y: list[Value]) -> Value:
        return reduce(self.add, map(self.multiply, x, y))

    def operate(self, term: Term, args: list[Value]) -> Value:
        if term.op == "matrix":
            return [args[start : start + term.value[1]] for start in range(0, len(args), term.value[1])]
        if not isinstance(a := args[0], list) or term.op in ("let", "add", "mul", "div"):
            return super().operate(term, args)
        entries = [x for row in a for x in row]
        match term.op, args[1:]:
            case "neg", []:
                return self.multiply(-_1, a)
            case "transpose", []:
                return _transposed(a)
            case "outer", [b]:
                return self.multiply(a, _transposed(b))
            case "inner", [b]:
                return self.dot(entries, [x for row in b for x in row])
            case "trace", []:
                return reduce(self.add, entries[:: len(a) + 1])
            case "norm" | "fro", []:
                return self.power(term, self.dot(entries, entries), _1 / 2)
            case "l1" | "linf", []:
                sizes = list(map(abs, entries))
                return reduce(self.add, sizes) if term.op == "l1" else max(sizes, key=self.real)
            case "entry", [i, *j]:
                return self.picked(term, self.picked(term, a, i), j[0] if j else _1)
            case "det", []:
                return self.eliminated(a)[0]
            case "inverse", []:
                return self.inverse(term, a)
            case "pow", [n]:
                if not self.is_whole(n):
                    raise Undefined(term, "a matrix to a power that is not an integer")
                if abs(n) > _MOST_POWER:
                    raise TooLarge(term, f"a power of a matrix is limited to {_MOST_POWER:,}")
                factors = [a if n >= 0 else self.inverse(term, a)] * abs(int(n))
                return reduce(self.multiply, factors, _diagonal(_1, len(a)))
            case "eig", [i]:
                return self.picked(term, self.spectrum(term, a)[0], i)
            case "sv" | "op", place:
                gram = self.multiply(a, _transposed(a)) if len(a) <= len(a[0]) else self.multiply(_transposed(a), a)
                square = self.picked(term, self.spectrum(term, gram)[0], place[0] if place else _1)
                return self.power(term, abs(square), _1 / 2)
            case "sqrtm", []:
                return self.root(term, a)
            case "kl", [b]:
                return self.divergence(term, entries, [x for [x] in b])
        raise ValueError(f"`{term.op}` is not an operation on matrices")

    def picked(self, term: Term, items: list[Value], place: Value) -> Value:
        if not (self.is_whole(place) and 1 <= place <= len(items)):
            raise Undefined(term, f"an index that is not an integer from 1 to {len(items)}")
        return items[int(place) - 1]

    def differs(self, x: Value, y: Value, scale: Value) -> bool:
        gap = self.add(x, -y)
        return bool(gap != 0 if isinstance(gap, Fraction) else abs(gap) > self.real(scale) * self.mp.sqrt(self.mp.eps))

    def eliminated(self, rows: Matrix) -> tuple[Value, Matrix]:
        """The determinant of the leading square, and the rows once that square is the identity (Gauss-Jordan)."""
        rows, determinant = list(rows), _1
        for k in range(len(rows)):
            best = max(range(k, len(rows)), key=lambda i: abs(self.real(rows[i][k])))
            rows[k], rows[best] = rows[best], rows[k]
            if (pivot := rows[k][k]) == 0:
                return _0, rows
            determinant = self.multiply(determinant, pivot if best == k else -pivot)
            [top] = self.multiply(1 / pivot, [rows[k]])
            rows = [self.add([row], self.multiply(-row[k], [top]))[0] for row in rows]
            rows[k] = top
        return determinant, rows

    def inverse(self, term: Term, a: Matrix) -> Matrix:
        determinant, rows = self.eliminated([[*row, *unit] for row, unit in zip(a, _diagonal(_1, len(a)), strict=True)])
        if determinant == 0:
            raise Undefined(term, "the inverse of a singular matrix")
        return [row[len(a) :] for row in rows]

    def spectrum(self, term: Term, a: Matrix) -> tuple[list[Value], Any]:
        """Eigenvalues from the largest down, and mpmath's eigenvectors from the smallest up."""
        scale = max(abs(self.real(x)) for row in a for x in row)
        if any(self.differs(a[i][j], a[j][i], scale) for i in range(len(a)) for j in range(i)):
            raise Undefined(term, "a matrix that is not symmetric")
        values, vectors = self.mp.eigsy(self.mp.matrix([list(map(self.real, row)) for row in a]))
        values = list(values)[::-1]
        if _is_exact(a):  # Then a rational eigenvalue is an integer over the entries' common denominator.
            below = math.lcm(*(x.denominator for row in a for x in row))
            nearest = [Fraction(int(self.mp.nint(x * below)), below) for x in values]
            is_near = [
                abs(x - self.real(c)) <= 2**16 * self.mp.eps * scale for x, c in zip(values, nearest, strict=True)
            ]
            suspects = {c for c, near in zip(nearest, is_near, strict=True) if near}
            roots = {c for c in suspects if self.eliminated(self.add(a, _diagonal(-c, len(a))))[0] == 0}
            values = [c if near and c in roots else x for x, c, near in zip(values, nearest, is_near, strict=True)]
        return values, vectors

    def root(self, term: Term, a: Matrix) -> Matrix:
        values, vectors = self.spectrum(term, a)
        if values[-1] < 0 and self.differs(values[-1], _0, values[0]):
            raise Undefined(term, "the square root of a matrix that is not psd")
        roots = [self.power(term, abs(x), _1 / 2) for x in values]
        if not _is_exact([roots]):
            return list((vectors * self.mp.diag(list(map(self.real, roots[::-1]))) * vectors.T).tolist())
        total = _diagonal(_0, len(a))
        for root in set(roots):  # Lagrange's polynomial through the eigenvalues.
            factors = (
                self.multiply(1 / (root**2 - other), self.add(a, _diagonal(-other, len(a))))
                for other in set(values) - {root**2}
            )
            total = self.add(total, reduce(self.multiply, factors, _diagonal(root, len(a))))
        return total

    def divergence(self, term: Term, p: list[Value], q: list[Value]) -> Value:
        if any(x < 0 for x in (*p, *q)) or any(self.differs(reduce(self.add, x), _1, _1) for x in (p, q)):
            raise Undefined(term, "`kl` of a vector that is not a distribution")
        pairs = [(x, y) for x, y in zip(p, q, strict=True) if x != 0]
        if any(y == 0 for _, y in pairs):
            raise Undefined(term, "`kl` where q is 0 and p is not")
        return reduce(self.add, (self.multiply(x, self.logarithm(term, self.multiply(x, 1 / y))) for x, y in pairs))
