"""Once lengths and sizes are numerals, a term with sequences and expectations is one about numbers and matrices."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache, partial, reduce

from numeric.errors import TooLarge, Undefined
from numeric.expectations import Expectation, total
from numeric.matrices import MOST_ROWS, MatrixEvaluation
from symbolic.claims import links
from symbolic.terms import BINDERS, Term, apply, at_index, number, substitute, subterms, variable
from symbolic.text.forms import called
from symbolic.text.sorts import Shape, shape_of
from symbolic.text.tables import TRUTHS, Key, rows_of

TRUE, FALSE = TRUTHS["true"], TRUTHS["false"]
_0 = number(0)
_MOST_INSTANCES = 100_000
_SIGNS = {"<": {-1}, "<=": {-1, 0}, "=": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}

Bound = tuple[Term, ...]  # What stands for each index, the nearest first.


class Unrolling:
    """`point` has values for some variables, and `value_of` gives a function's at its arguments.

    It raises `Undefined` for a call outside the function's range, and `TooLarge` for what cannot be unrolled.
    """

    def __init__(self, point: Mapping[Term, Term], value_of: Callable[[Term, Key], Term]) -> None:
        self.point, self.value_of = point, value_of
        self.instances = self.products = 0
        self.shape: Callable[[Term], Shape] = cache(lambda term: shape_of(term, [*map(self.shape, term.args)]))
        self._known: dict[tuple[Term, Bound], Term] = {}
        self._numbers = MatrixEvaluation({}, 256)
        self._draws = 0

    def __call__(self, term: Term, bound: Bound = ()) -> Term:
        key = (term, bound[: term.loose])
        if key not in self._known:
            self._known[key] = self._unrolled(term, bound)
        return self._known[key]

    def whole(self, term: Term, bound: Bound = ()) -> int:
        closed = self(term, bound)
        if closed.variables:
            raise TooLarge(term, "an index or an end of a range is not fixed")
        if not self._numbers.is_whole(value := self._numbers.value(closed, ())):
            raise Undefined(term, "an index or an end of a range is not an integer")
        return int(value)

    def _each(self, binder: Term, low: int, high: int, bound: Bound) -> list[Term]:
        self.instances += max(0, high - low + 1)
        if self.instances > _MOST_INSTANCES:
            raise TooLarge(binder, f"sums and ranges are limited to {_MOST_INSTANCES:,} terms")
        return [self(binder.args[0], (_numeral(index), *bound)) for index in range(low, high + 1)]

    def _unrolled(self, term: Term, bound: Bound) -> Term:
        match term.op, term.args:
            case "index", _:
                return bound[int(term.value)]
            case "var", _ if term in self.point:
                return self.point[term]
            case "let", [body]:
                return self(body)
            case "provided", [call, condition]:
                if self(condition, bound) is FALSE:
                    raise Undefined(_filled(call, bound), "an argument is outside the function's range")
                return self(call, bound)
            case "call", _:
                function, arguments = called(term)
                return self.value_of(function, tuple(self.whole(argument, bound) for argument in arguments))
            case "sum" | "all", [body, low, high]:
                parts = self._each(term, self.whole(low, bound), self.whole(high, bound), bound)
                if term.op == "all":
                    return _joined("and", parts)
                if parts or not (sizes := self.shape(body)):
                    return total(parts)
                rows, columns = map(self._size, sizes)
                return Term("matrix", (_0,) * (rows * columns), (rows, columns))
            case "vector", [_, size]:
                return Term("matrix", tuple(self._each(term, 1, self._size(size), bound)), (self._size(size), 1))
            case "E", _:
                return self._expectation(term, bound)
            case "drawn", [outcome]:
                return self(outcome, bound)
            case "implies", [condition, then]:
                try:
                    met = self(condition, bound)
                except Undefined:  # Where a condition has no value, it is not met.
                    return TRUE
                if met is FALSE:
                    return TRUE
                return self(then, bound) if met is TRUE else apply("implies", met, self(then, bound))
        if term.op in (*BINDERS, "draw", "is"):
            raise TooLarge(term, "only a `for` over a range of integers can be gone through")
        args = tuple(self(arg, bound) for arg in term.args)
        if term.op in ("and", "or"):
            return _joined(term.op, list(args))
        if term.op == "not" and args[0] in (TRUE, FALSE):
            return TRUE if args[0] is FALSE else FALSE
        if term.op in ("add", "mul", "neg") and all(arg.op == "num" for arg in args):
            return number(self._numbers.value(Term(term.op, args), ())) if _are_small(args) else Term(term.op, args)
        result = Term(term.op, args, term.value)
        return self._decided(result) if term.op == "chain" and not result.variables else result

    def _decided(self, chain: Term) -> Term:
        """A comparison of rationals is replaced by its truth."""
        for link in links(chain):
            left, right = (self._numbers.value(side, ()) for side in link.args)
            if not isinstance(left, Fraction) or not isinstance(right, Fraction):
                return chain
            if (left > right) - (left < right) not in _SIGNS[link.value[0]]:
                return FALSE
        return TRUE

    def _size(self, size: Term) -> int:
        if (count := self.whole(size)) < 1:
            raise Undefined(size, "a size below 1")
        if count > MOST_ROWS:
            raise TooLarge(size, f"a matrix is limited to {MOST_ROWS} rows and columns")
        return count

    def _expectation(self, term: Term, bound: Bound) -> Term:
        body, law = term.args
        count = self._size(law.args[1]) if law.op == "draws" else 0
        each = law.args[0] if count else law
        if each.op != "uniform":
            raise TooLarge(term, "only an expectation over `uniform(a, b)` or `uniform(a, b)^d` can be computed")
        low, high = (self(end, bound) for end in each.args)
        width = apply("add", high, apply("neg", low))
        if not width.variables and self._numbers.value(width, ()) <= 0:
            raise Undefined(each, "a uniform law needs its first end below its second")
        is_centred = each.args[0] is apply("neg", each.args[1])
        each = apply("uniform", apply("neg", high) if is_centred else low, high)
        draws = tuple(variable(f"draw#{self._draws + k}") for k in range(count or 1))
        self._draws += len(draws)
        body = self(body, (Term("matrix", draws, (count, 1)) if count else draws[0], *bound))
        expectation = Expectation(term, dict.fromkeys(draws, each), self.shape)
        mean = expectation.of(body)
        self.products += expectation.products
        # This factor is 1 where the law exists, and has no value elsewhere.
        return apply("mul", apply("pow", apply("log", width), _0), mean) if width.variables else mean


@cache
def _numeral(index: int) -> Term:
    return number(index)


def _are_small(numerals: tuple[Term, ...]) -> bool:
    return sum(x.value.numerator.bit_length() + x.value.denominator.bit_length() for x in numerals) < 1000


def _filled(term: Term, bound: Bound) -> Term:
    for value in bound[: term.loose]:
        term = at_index(term, value)
    return term


def _joined(op: str, parts: list[Term]) -> Term:
    """A part that settles it does not replace it, since the others may have no value."""
    neutral = TRUE if op == "and" else FALSE
    kept = list(dict.fromkeys(part for part in parts if part is not neutral))
    return apply(op, *kept) if kept[1:] else kept[0] if kept else neutral


def at_point(point: Mapping[Term, Term]) -> Unrolling:
    """For a point that gives each function as a table."""
    tables = {function: rows_of(value) for function, value in point.items()}

    def listed(function: Term, key: Key) -> Term:
        if key not in tables[function]:
            raise Undefined(reduce(partial(apply, "call"), map(number, key), function), "none is given")
        return tables[function][key]

    return Unrolling(point, listed)


def needs_unrolling(*terms: Term) -> bool:
    return any(part.op in ("call", "E") for part in subterms(*terms))


def closed(term: Term, point: Mapping[Term, Term]) -> Term:
    """The term at a point, without functions and expectations."""
    return at_point(point)(term) if needs_unrolling(term) else substitute(term, point)
