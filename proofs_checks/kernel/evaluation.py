"""The value of a term, or the truth of a formula, whose matrices are all explicit."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce
from itertools import accumulate, pairwise
from operator import mul
from typing import Any

from proofs_checks.kernel import intervals
from proofs_checks.kernel.core import compare, minus
from proofs_checks.kernel.enclosures import MAX_EXACT_BITS, MAX_SUMMANDS, Enclosure, Value, whole
from proofs_checks.kernel.intervals import Interval
from proofs_checks.kernel.meaning import meaning
from proofs_checks.kernel.refusal import Refusal, require
from proofs_checks.kernel.sorts import SIGNS, is_matrix, sort_of
from proofs_checks.kernel.work import arithmetic, remembered, size, spend
from symbolic.terms import Term, apply, number

MAX_SIZE = 200
MAX_ITERATIONS = 2000

Matrix = list[list[Value]]
_0, _1 = Fraction(0), Fraction(1)
_SUM, _PRODUCT = apply("add"), apply("mul")


def _transposed(a: Matrix) -> Matrix:
    return [list(column) for column in zip(*a, strict=True)]


def _diagonal(c: Value, rows: int) -> Matrix:
    return [[c if i == j else _0 for j in range(rows)] for i in range(rows)]


def _is_exact(a: Matrix) -> bool:
    return all(isinstance(x, Fraction) for row in a for x in row)


def _integers(a: Sequence[Sequence[Any]]) -> tuple[list[list[int]], int, int]:
    """Rational entries times a common denominator; that denominator; and a bound on the bits of them all."""
    bits = sum(map(int.bit_length, {x.denominator for row in a for x in row})) + max(size(x) for r in a for x in r)
    spend(len(a) * len(a[0]) * arithmetic(bits, bits // 8))
    below = math.lcm(*(x.denominator for row in a for x in row))
    whole_rows = [[x.numerator * (below // x.denominator) for x in row] for row in a]
    return whole_rows, below, max(x.bit_length() for row in (*whole_rows, [below]) for x in row)


def _factors(term: Term) -> list[Term]:
    spend(1)
    return [factor for arg in term.args for factor in _factors(arg)] if term.op == "times" else [term]


def _ends(x: Value) -> tuple[Fraction, Fraction]:
    if isinstance(x, Fraction):
        return x, x
    require(abs(x.shift) < 1 << 17, "an entry is too large or too small")
    return x.low * Fraction(2) ** x.shift, x.high * Fraction(2) ** x.shift


def _place(index: Value, count: int) -> int:
    require(1 <= whole(index) <= count, "an index is out of range")
    return whole(index) - 1


def _roots_from(coefficients: Sequence[int], t: int) -> tuple[int, int]:
    """How many roots are above t, and how many at it. Descartes's rule is exact where all roots are real."""
    spend(len(coefficients) ** 2 * arithmetic(t.bit_length(), len(coefficients) * t.bit_length()))
    shifted = []  # The coefficients of p(x + t), from the constant up.
    while coefficients:
        *coefficients, last = accumulate(coefficients, lambda total, c: total * t + c)
        shifted.append(last)
    signs = [c > 0 for c in shifted if c]
    return sum(a != b for a, b in pairwise(signs)), next(k for k, c in enumerate(shifted) if c)


class Evaluation(Enclosure):
    def truth(self, formula: Term, indices: tuple[int, ...] = ()) -> bool:
        spend(1)
        match formula.op, formula.args:
            case "=", [Term(op="inner", args=[Term(op="plus", args=[left, _]), _])] if self._is_symmetry(formula, left):
                return True
            case "=", [Term(op="add", args=[left, _]) as term] if term is minus(left, left):
                self.value(left, indices, {})
                return True
            case sign, [term] if sign in SIGNS:
                low, high, _ = self.interval(self.value(term, indices, {}))
                holds = {">": low > 0, ">=": low >= 0, "=": low == high == 0}[sign]
                fails = {">": high <= 0, ">=": high < 0, "=": high < 0 or low > 0}[sign]
                require(holds or fails, "the enclosure does not show the sign")
                return holds
            case "not", [part]:
                return not self.truth(part, indices)
            case "implies", [condition, then]:
                return self._some(True, [(apply("not", condition), indices), (then, indices)])
            case "and" | "or", parts:
                found = self._some(formula.op == "or", ((part, indices) for part in parts))
                return found == (formula.op == "or")
            case "all", [body, *ends]:
                return not self._some(False, ((body, (i, *indices)) for i in self._range(ends, indices)))
        raise Refusal(f"`{formula.op}` cannot be evaluated")

    def _is_symmetry(self, formula: Term, part: Term) -> bool:
        """Whether it says that a matrix is symmetric, and that is so. Intervals alone could never tell."""
        if part.op != "transpose" or part.loose or sort_of(part) is not sort_of(a := part.args[0]):
            return False
        return formula is compare(part, "=", a) and self._are_transposes(a, a)

    def _are_transposes(self, a: Term, b: Term) -> bool:
        """True only if it is certain. It refuses where either has no value."""
        x, y = self.value(a), self.value(b)
        spend(len(x) * len(x[0]))
        if _is_exact(x) and _is_exact(y):
            return bool(x == _transposed(y))
        if a is apply("transpose", b) or b is apply("transpose", a) or (a is b and len(x) == len(x[0]) == 1):
            return True
        if a.op == b.op == "scale":
            return a.args[0] is b.args[0] and self._are_transposes(a.args[1], b.args[1])
        if a.op != b.op or a.op not in ("plus", "times", "inverse", "sqrtm"):
            return False
        left, right = (_factors(a), _factors(b)[::-1]) if a.op == "times" else (a.args, b.args)
        return len(left) == len(right) and all(map(self._are_transposes, left, right))

    def _some(self, wanted: bool, parts: Iterable[tuple[Term, tuple[int, ...]]]) -> bool:
        """One part that has the wanted truth settles it, even if others cannot be told."""
        doubt = None
        for part, indices in parts:
            try:
                if self.truth(part, indices) == wanted:
                    return True
            except Refusal as refusal:
                spend(1)  # If it was the work that ran out, this says so again.
                doubt = refusal
        if doubt:
            raise doubt
        return False

    def _range(self, ends: Sequence[Term], indices: tuple[int, ...]) -> range:
        low, high = (whole(self.value(end, indices, {})) for end in ends)
        self.summands += max(0, high - low + 1)
        require(self.summands <= MAX_SUMMANDS, f"the sums have more than {MAX_SUMMANDS:,} terms")
        return range(low, high + 1)

    def value(self, term: Term, indices: tuple[int, ...] = (), local: dict[Term, Any] | None = None) -> Any:
        known: dict[Term, Any] = local if term.loose and local is not None else self.known
        if term not in known and term.op == "if":
            known[term] = self.value(term.args[1 if self.truth(term.args[0], indices) else 2], indices, local)
        if term not in known and is_matrix(term):
            shape = [whole(self.value(count)) for count in sort_of(term).args]
            require(max(shape) <= MAX_SIZE, f"a matrix has more than {MAX_SIZE} rows or columns")
            spend(math.prod(shape))
            if term.op == "vector":
                known[term] = [[self.value(term.args[0], (i + 1, *indices), {})] for i in range(shape[0])]
            elif term.op == "sum":
                summands = (self.value(term.args[0], (i, *indices), {}) for i in self._range(term.args[1:], indices))
                zero: Any = [[_0] * shape[1]] * shape[0]
                known[term] = reduce(self._plus, summands, zero)
        return super().value(term, indices, local)

    def _total(self, values: Iterable[Value]) -> Value:
        nothing: Value = _0
        return reduce(lambda x, y: self._arithmetic(_SUM, x, y), values, nothing)

    def _by(self, x: Value, y: Value) -> Value:
        return _0 if x == 0 or y == 0 else self._arithmetic(_PRODUCT, x, y)

    def _plus(self, a: Matrix, b: Matrix) -> Matrix:
        return [[self._total(pair) for pair in zip(*rows, strict=True)] for rows in zip(a, b, strict=True)]

    def _scale(self, c: Value, a: Matrix) -> Matrix:
        return [[self._by(c, x) for x in row] for row in a]

    def _times(self, a: Matrix, b: Matrix) -> Matrix:
        if _is_exact(a) and _is_exact(b):
            (rows, p, bits), (columns, q, more) = _integers(a), _integers(_transposed(b))
            if bits + more <= MAX_EXACT_BITS // 2:
                spend(len(a) * len(b[0]) * (2 + len(b) // 8) * arithmetic(2 * bits, 2 * more))
                return [[Fraction(sum(map(mul, row, column)), p * q) for column in columns] for row in rows]
        spend(len(a) * len(b) * len(b[0]))
        return [[self._total(map(self._by, row, column)) for column in _transposed(b)] for row in a]

    def _power(self, base: Value, exponent: Value, exact_bits: int) -> Value:
        if isinstance(base, Fraction) and isinstance(exponent, Fraction) and exponent.denominator == 2 and base >= 0:
            root = Fraction(math.isqrt(base.numerator), math.isqrt(base.denominator))
            if root * root == base:
                base, exponent = root, 2 * exponent
        return super()._power(base, exponent, exact_bits)

    def _root(self, x: Value) -> Value:
        """Of a number that is known not to be negative."""
        return self._power(x if isinstance(x, Fraction) else intervals.absolute(x), _1 / 2, 1 << 20)

    def _characteristic(self, a: Matrix) -> tuple[list[Value], Matrix]:
        """det(xI - A) from the leading coefficient down, and M with A M + c I = 0 for the last one, c (Faddeev)."""
        coefficients: list[Value] = [_1]
        m = product = _diagonal(_0, len(a))
        for k in range(1, len(a) + 1):
            m = [[*r[:i], self._total([r[i], coefficients[-1]]), *r[i + 1 :]] for i, r in enumerate(product)]
            product = self._times(a, m)
            coefficients.append(self._by(-_1 / k, self._total(row[i] for i, row in enumerate(product))))
        return coefficients, m

    def _inverse(self, a: Matrix) -> Matrix:
        [*_, last], m = self._characteristic(a)
        return self._scale(self._by(-_1, self._power(last, -_1, 1 << 20)), m)

    def _between(self, low: Fraction, high: Fraction) -> Value:
        return low if low == high else intervals.hull(self.interval(low), self.interval(high), self.bits)

    def _eigenvalue(self, a: Matrix, place: int) -> Value:
        """Of its symmetric part. By Weyl's inequality, the entries' doubt moves it by at most their widths' sum."""
        ends = [list(map(_ends, row)) for row in self._scale(_1 / 2, self._plus(a, _transposed(a)))]
        width = sum((high - low for row in ends for low, high in row), _0)
        lows = [[min(ends[i][j][0], ends[j][i][0]) for j in range(len(a))] for i in range(len(a))]
        scaled, below, _ = _integers(lows)
        unit = Fraction(1, below << self.bits)
        coefficients = [c << k * self.bits for k, c in enumerate(_polynomial(tuple(map(tuple, scaled))))]
        high = 1 + sum(abs(x) for row in scaled for x in row) << self.bits
        low = -high  # The eigenvalue stays above low and at most high.
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if _roots_from(coefficients, middle)[0] > place else (low, middle)
        is_exact = sum(_roots_from(coefficients, high)) > place
        return self._between((high if is_exact else low) * unit - 2 * width, high * unit + 2 * width)

    def _square_root(self, a: Matrix) -> Matrix:
        """Of a symmetric one. No entry of p(A) is further from the root's than p is from sqrt at an eigenvalue."""
        require(_ends(self._eigenvalue(a, len(a) - 1))[0] >= 0, "the argument of sqrtm may not be psd")
        if not _is_exact(a):
            # This rational matrix is above it by at most 4*width, and op(sqrtm(B) - sqrtm(A))^2 <= op(B - A).
            width = sum((high - low for row in a for low, high in map(_ends, row)), _0)
            lows: Matrix = [[_ends(a[min(i, j)][max(i, j)])[0] for j in range(len(a))] for i in range(len(a))]
            root = self._square_root(self._plus(lows, _diagonal(2 * width, len(a))))
            error = _ends(self._root(4 * width))[1]
            return self._plus(root, [[self._between(-error, error)] * len(a)] * len(a))
        spectrum = [self._eigenvalue(a, place) for place in range(len(a))]
        table = {_ends(x)[1]: _ends(self._root(x))[1] for x in spectrum}
        nodes: list[Fraction] = list(table)
        slopes: list[Value] = list(table.values())
        for k in range(1, len(nodes)):  # Newton's divided differences. They need only be near: the error is measured.
            for i in range(len(nodes) - 1, k - 1, -1):
                rise = self._total([slopes[i], self._by(-_1, slopes[i - 1])])
                slopes[i] = self._by(rise, 1 / (nodes[i] - nodes[i - k]))
                slopes[i] = slopes[i] if _is_exact([spectrum]) else _ends(self.interval(slopes[i]))[0]

        def interpolant(x: Matrix) -> Matrix:
            total = _diagonal(_0, len(x))
            for node, slope in zip(nodes[::-1], slopes[::-1], strict=True):
                total = self._plus(
                    self._times(total, self._plus(x, _diagonal(-node, len(x)))), _diagonal(slope, len(x))
                )
            return total

        misses = [self._total([interpolant([[x]])[0][0], self._by(-_1, self._root(x))]) for x in spectrum]
        error = max(abs(end) for miss in misses for end in _ends(miss))
        # The root is a polynomial in the matrix too, so both are 0 where no path of entries leads.
        steps: Matrix = [[Fraction(i == j or x != 0) for j, x in enumerate(row)] for i, row in enumerate(a)]
        paths = reduce(lambda p, _: self._times(p, p), range(len(a).bit_length()), steps)
        return self._plus(interpolant(a), [[self._between(-error, error) if x else _0 for x in row] for row in paths])

    def _apply(self, term: Term, args: list[Any]) -> Any:
        def scalar(op: str, *values: Value) -> Value:
            return super(Evaluation, self)._apply(apply(op), list(values))

        match term.op, args:
            case "matrix", entries:
                return [entries[start : start + term.value[1]] for start in range(0, len(entries), term.value[1])]
            case "identity", [rows]:
                return _diagonal(_1, whole(rows))
            case "plus" | "times", [a, b]:
                return (self._plus if term.op == "plus" else self._times)(a, b)
            case "scale", [c, a]:
                return self._scale(c, a)
            case "transpose" | "inverse", [a]:
                return _transposed(a) if term.op == "transpose" else self._inverse(a)
            case "sqrtm", [a]:
                is_symmetric = (
                    a == _transposed(a) if _is_exact(a) else not term.loose and self._are_transposes(*term.args * 2)
                )
                require(is_symmetric, "the argument of sqrtm may not be symmetric")
                return self._square_root(a)
            case "pow", [Interval(), _] if term.args[0].op == "fro" and not term.loose and term.args[1] is number(2):
                return self.value(apply("inner", *term.args[0].args * 2))
            case "iterate", [a, n]:
                require(abs(whole(n)) <= MAX_ITERATIONS, f"a power of a matrix is beyond {MAX_ITERATIONS:,}")
                return reduce(self._times, [a if n >= 0 else self._inverse(a)] * abs(whole(n)), _diagonal(_1, len(a)))
            case "entry", [a, i, j]:
                return a[_place(i, len(a))][_place(j, len(a[0]))]
            case ("inner", [a, b]) | ("fro", [a as b]):
                total = self._total(
                    self._by(x, y) for rows in zip(a, b, strict=True) for x, y in zip(*rows, strict=True)
                )
                return total if term.op == "inner" else self._root(total)
            case "det", [a]:
                return self._by((-_1) ** len(a), self._characteristic(a)[0][-1])
            case "eig", [a, i]:
                return self._eigenvalue(a, _place(i, len(a)))
            case "op" | "sv", [a, *i]:
                place = _place(i[0], min(len(a), len(a[0]))) if i else 0
                return self._root(self._eigenvalue(self._times(_transposed(a), a), place))
            case "l1" | "linf", [a]:
                sizes = [scalar("abs", x) for [x] in a]
                return self._total(sizes) if term.op == "l1" else reduce(lambda x, y: scalar("max", x, y), sizes)
            case "kl", [a, b]:
                pairs = [
                    (p, q) for [p], [q] in zip(a, b, strict=True) if p != 0 and (p != q or isinstance(p, Interval))
                ]
                return self._total(
                    self._by(p, self._total([scalar("log", p), self._by(-_1, scalar("log", q))])) for p, q in pairs
                )
        return super()._apply(term, args)


@remembered
def _polynomial(rows: tuple[tuple[int, ...], ...]) -> list[int]:
    """The characteristic polynomial of a matrix of integers, which all its eigenvalues share."""
    return [whole(c) for c in Evaluation(8, {})._characteristic([[*map(Fraction, row)] for row in rows])[0]]


def enclose(written: Term, bits: int) -> Any:
    """The value of a closed term of the language: a Fraction, an Interval, or rows of them."""
    return Evaluation(bits, {}).value(meaning(written))
