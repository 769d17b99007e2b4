"""The expectation of a polynomial in independent draws, as a term in everything else."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import cache, reduce

from numeric.errors import TooLarge
from symbolic.terms import Term, apply, number
from symbolic.text.sorts import Shape

Polynomial = dict[tuple[int, ...], Term]  # A monomial lists its draws in order, each as often as its degree.
Grid = list[list[Polynomial]]  # A scalar is 1 by 1.

_0, _1 = number(0), number(1)
_MOST_PRODUCTS = 100_000
_MOST_DEGREE = 40
_TOTAL = ("num", "var", "let", "add", "mul", "neg", "matrix", "entry")  # A factor of others may have no value.


def total(terms: Iterable[Term]) -> Term:
    summands = list(terms)
    return apply("add", *summands) if summands[1:] else summands[0] if summands else _0


def _times(x: Term, y: Term) -> Term:
    return y if x is _1 else x if y is _1 else apply("mul", x, y)


def _gathered(terms: Iterable[tuple[tuple[int, ...], Term]]) -> Polynomial:
    groups: dict[tuple[int, ...], list[Term]] = {}
    for monomial, coefficient in terms:
        groups.setdefault(monomial, []).append(coefficient)
    return {monomial: total(group) for monomial, group in groups.items()}


def _transposed(a: Grid) -> Grid:
    return [list(column) for column in zip(*a, strict=True)]


def _flat(a: Grid) -> list[Polynomial]:
    return [entry for row in a for entry in row]


class Expectation:
    """`draws` are scalar variables, each with its law. Sizes are numerals, and no binder holds a draw."""

    def __init__(self, written: Term, draws: Mapping[Term, Term], shape: Callable[[Term], Shape]) -> None:
        self.written, self.draws, self.laws, self.shape = written, list(draws), list(draws.values()), shape
        self.products = 0
        self.grid = cache(self._grid)
        self.is_total: Callable[[Term], bool] = cache(lambda it: it.op in _TOTAL and all(map(self.is_total, it.args)))

    def of(self, body: Term) -> Term:
        grid = self.grid(body)
        means = tuple(map(self._mean, _flat(grid)))
        return Term("matrix", means, (len(grid), len(grid[0]))) if self.shape(body) else means[0]

    def _mean(self, polynomial: Polynomial) -> Term:
        from symbolic.algebra.moments import moment

        summands = []
        for monomial, coefficient in polynomial.items():
            moments = [moment(self.laws[draw], degree) for draw, degree in Counter(monomial).items()]
            if _0 not in moments:
                summands.append(reduce(_times, moments, coefficient))
            elif not self.is_total(coefficient):
                summands.append(apply("mul", _0, coefficient))
        return total(summands)

    def _dot(self, x: Iterable[Polynomial], y: Iterable[Polynomial]) -> Polynomial:
        pairs = list(zip(x, y, strict=True))
        self.products += sum(len(p) * len(q) for p, q in pairs)
        if self.products > _MOST_PRODUCTS:
            raise TooLarge(self.written, f"an expectation is limited to {_MOST_PRODUCTS:,} products of monomials")
        return _gathered(
            (tuple(sorted(m + n)), _times(c, d)) for p, q in pairs for m, c in p.items() for n, d in q.items()
        )

    def _product(self, a: Grid, b: Grid) -> Grid:
        if len(_flat(a)) == 1 or len(_flat(b)) == 1:
            [[c]], other = (a, b) if len(_flat(a)) == 1 else (b, a)
            return [[self._dot([c], [entry]) for entry in row] for row in other]
        return [[self._dot(row, column) for column in _transposed(b)] for row in a]

    def _grid(self, term: Term) -> Grid:
        if term in self.draws:
            return [[{(self.draws.index(term),): _1}]]
        if term.op == "matrix":
            entries, width = [self.grid(arg)[0][0] for arg in term.args], term.value[1]
            return [entries[start : start + width] for start in range(0, len(entries), width)]
        if term.variables.isdisjoint(self.draws):
            if not (sizes := self.shape(term)):
                return [[{(): term}]]
            rows, columns = ([number(k + 1) for k in range(int(size.value))] for size in sizes)
            return [[{(): apply("entry", term, i, j)} for j in columns] for i in rows]
        match term.op, term.args:
            case "let", [a]:
                return self.grid(a)
            case "add", args:
                return [
                    [_gathered(item for p in entries for item in p.items()) for entries in zip(*lines, strict=True)]
                    for lines in zip(*map(self.grid, args), strict=True)
                ]
            case "mul", args:
                return reduce(self._product, map(self.grid, args))
            case "neg", [a]:
                return self.grid(apply("mul", number(-1), a))
            case "div", [a, b] if b.variables.isdisjoint(self.draws):
                return self.grid(apply("mul", apply("div", _1, b), a))
            case "pow", [a, n] if n.op == "num" and n.value % 1 == 0 and 0 < n.value <= _MOST_DEGREE:
                while a.op == "let":
                    a = a.args[0]
                if a.op in ("norm", "fro", "abs") and n.value % 2 == 0:
                    return reduce(self._product, [self.grid(apply("inner", *a.args * 2))] * int(n.value / 2))
                return reduce(self._product, [self.grid(a)] * int(n.value))
            case "transpose", [a]:
                return _transposed(self.grid(a))
            case "outer", [x, y]:
                return self._product(self.grid(x), _transposed(self.grid(y)))
            case "inner", [a, b]:
                return [[self._dot(_flat(self.grid(a)), _flat(self.grid(b)))]]
            case "trace", [a]:
                return [[_gathered(item for k, row in enumerate(self.grid(a)) for item in row[k].items())]]
            case "entry", [a, *places] if all(k.op == "num" and k.value % 1 == 0 for k in places):
                grid, (i, j, *_) = self.grid(a), [int(k.value) for k in (*places, _1)]
                if 1 <= i <= len(grid) and 1 <= j <= len(grid[0]):
                    return [[grid[i - 1][j - 1]]]
        raise TooLarge(self.written, "only the expectation of a polynomial in the draws can be computed")
