"""A claim at fixed lengths, with one variable for each value of a function, and the way back to a witness."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache
from graphlib import TopologicalSorter
from itertools import product
from typing import Any

from numeric.errors import NoValue, TooLarge, Undefined
from numeric.matrices import MatrixEvaluation
from numeric.unrolling import FALSE, TRUE, Unrolling
from proofs_checks.refute.matrices.problem import Sizes, parts
from symbolic.claims import Claim, Statement, Variable, links
from symbolic.terms import Term, apply, at_index, number, relation, substitute, subterms, type_of, variable
from symbolic.text.tables import Key, table

_0 = number(0)
_NO_VALUE = relation(apply("div", number(1), _0), ">", _0)
_MOST_ENTRIES = 600
_MOST_WRITTEN_OUT = 4000  # Operations in a claim for the other refuters, or in an irrational value.
_LONGEST_FRACTION = 10**12
_MIRRORED = {"=": "=", ">=": "<="}


class Instance:
    """It raises `NoValue` if the hypotheses fail or have no value at these lengths, or it cannot be unrolled.

    `solved` has the variables that an equation gives, and `limits` those that an inequality bounds by others.
    Unless `is_complete`, hypotheses for all values of a type are missing, in whole or in part.
    """

    def __init__(self, claim: Claim, lengths: Sizes) -> None:
        self.claim, self.is_complete = claim, True
        self.numerals = {x: number(count) for x, count in lengths.items()}
        self.entries: dict[Term, dict[Key, Term]] = {it.term: {} for it in claim.variables if it.parameters}
        self.keys: dict[Term, Key] = {}
        self._predicates: set[Term] = set()
        self._stem = "x" + "_" * max((len(declared.name) for declared in claim.variables), default=0)
        self.unrolled = Unrolling(self.numerals, self._value)
        self.plain = {it.term: self.unrolled(it.term) for it in claim.variables if not it.parameters}
        try:
            self.goals = [goal for goal in map(self.unrolled, claim.conclusions) if goal is not TRUE]
        except Undefined:
            self.goals = [_NO_VALUE]
        given = dict.fromkeys(part for formula in self._hypotheses() for part in _conjuncts(formula))
        if FALSE in given:
            raise Undefined(FALSE, "the hypotheses fail")
        for declared in (declared for declared in claim.variables if declared.parameters):
            for key in self._domain(declared):
                self._value(declared.term, key)
        self.variables = [*(x for x in self.plain.values() if x.op == "var"), *self.keys]
        self.solved: dict[Term, Term] = {}
        self.limits: dict[Term, list[tuple[str, Term]]] = {x: [] for x in self.variables}
        self._needs: dict[Term, set[Term]] = {x: set() for x in self.variables}
        self.hypotheses = [part for part in given if part is not TRUE and not self._solves(part)]
        for x, symbol, other in (side for link in self.hypotheses for side in self._isolated(link, ">=")):
            if x not in self.solved and self._may_depend(x, other):
                self.limits[x].append((symbol, other))
        self.order = list(TopologicalSorter({x: self._sorted(self._needs[x]) for x in self.variables}).static_order())

    def _sorted(self, variables: set[Term]) -> list[Term]:
        return sorted(variables, key=lambda x: x.value.name)

    def _value(self, function: Term, key: Key) -> Term:
        entries = self.entries[function]
        if key not in entries:
            if len(self.keys) == _MOST_ENTRIES:
                raise TooLarge(function, "it has too many values")
            type_ = type_of(function)
            for _ in key:
                type_ = type_.args[1]
            sort, sizes = "real" if type_.value == "bool" else type_.value, tuple(map(self.unrolled, type_.args))
            x = entries[key] = variable(f"{self._stem}{len(self.keys)}", sort, sizes)
            self.keys[x] = key
            self._predicates |= {x} if type_.value == "bool" else set()
        return relation(entries[key], ">", _0) if entries[key] in self._predicates else entries[key]

    def _domain(self, declared: Variable) -> list[Key]:
        """Its arguments, where ranges that are numerals give them. A table lists at least one."""
        spans = []
        for place, parameter in enumerate(declared.parameters):
            ends = [key[place] for key in self.entries[declared.term]]
            for end, inward in ((parameter.low, parameter.low_open), (parameter.high, -parameter.high_open)):
                with suppress(NoValue):
                    ends += [self.unrolled.whole(end) + inward] if end and not (ends and declared.low) else []
            spans.append(range(min(ends, default=1), max(ends, default=1) + 1))
        if math.prod(map(len, spans)) > _MOST_ENTRIES:
            raise TooLarge(declared.term, "it has too many values")
        return [] if len(spans) > 1 and self.entries[declared.term] else list(product(*spans))

    def _hypotheses(self) -> Iterator[Term]:
        formulas = [part for formula in self.claim.hypotheses for part in _split(formula)]
        unbounded = [formula for formula in formulas if any(term.op == "for" for term in subterms(formula))]
        yield from (self.unrolled(formula) for formula in formulas if formula not in unbounded)
        self.is_complete = not unbounded
        places = sorted({place for key in self.keys.values() for place in key})
        for formula, place in product(unbounded, places):
            if formula.op == "for" and formula.args[1].value == "int":
                with suppress(NoValue):
                    yield self.unrolled(at_index(formula.args[0], number(place)))

    def _isolated(self, link: Term, symbol: str) -> list[tuple[Term, str, Term]]:
        """Its sides or summands that are variables, the latest in a sequence first, each related to the rest."""
        if link.op != "chain" or link.value != (symbol,):
            return []
        (left, right), sides = link.args, list[tuple[Term, str, Term]]()
        for side, sign, other in ((left, symbol, right), (right, _MIRRORED[symbol], left)):
            sides += [(side, sign, other)] * (side.op == "var")
            if side.op == "add" and len(side.args) == 2:
                pairs = (side.args, side.args[::-1])
                sides += [(x, sign, apply("add", other, apply("neg", rest))) for x, rest in pairs if x in self.keys]
        return sorted(sides, key=lambda side: self.keys.get(side[0], ()), reverse=True)

    def _solves(self, link: Term) -> bool:
        for x, _, other in self._isolated(link, "="):
            if x not in self.solved and self._may_depend(x, other):
                self.solved[x] = other
                return True
        return False

    def _may_depend(self, x: Term, other: Term) -> bool:
        """If that makes no circle, it does from now on."""
        reached, latest = set[Term](), set(other.variables)
        while latest:
            reached |= latest
            latest = set[Term]().union(*(self._needs[y] for y in latest)) - reached
        if x not in reached:
            self._needs[x] |= other.variables
        return x not in reached

    def as_claim(self) -> Claim | None:
        """With its recurrences written out, unless that is too long."""
        values: dict[Term, Term] = {}
        for x in (x for x in self.order if x in self.solved):
            values[x] = substitute(self.solved[x], values)
        given, shown = ([substitute(formula, values) for formula in part] for part in (self.hypotheses, self.goals))
        # What has no value in a recurrence leaves the point out.
        given += [relation(value, "=", value) for value in values.values() if _is_partial(value)]
        if not shown or _is_long(*given, *shown):
            return None
        at = self.claim.position
        assumptions, goals = (tuple(Statement(f, at, (at,) * len(links(f))) for f in part) for part in (given, shown))
        variables = tuple(Variable(x, at) for x in self.variables if x not in values)
        return replace(self.claim, variables=variables, assumptions=assumptions, goals=goals, steps=(), labels=())

    def witness(self, free: Mapping[Term, Term], tight: frozenset[Term] | None = None) -> dict[str, Term]:
        """With `tight`, each value is moved within its limits, and those variables are put on theirs."""
        values: dict[Term, Term] = {}
        numbers = MatrixEvaluation(values, 256)
        for x in self.order:
            if x in self.solved:
                values[x] = _written(numbers.value(self.solved[x], ()), substitute(self.solved[x], values))
                if values[x].depth > 2 and _is_long(values[x]):
                    raise TooLarge(x, "its value is irrational, and too long to write")
                continue
            values[x] = free[x]
            for symbol, limit in self.limits[x] if tight is not None else ():
                end = _rounded(numbers.value(limit, ()), symbol, is_whole=x.value.sort == "int")
                is_beyond = end > values[x].value if symbol == ">=" else end < values[x].value
                if is_beyond or (x in (tight or ()) and limit.variables):
                    values[x] = number(end)
        for x in self._predicates:
            values[x] = TRUE if numbers.value(x, ()) > 0 else FALSE
        point = {x: values.get(term, term) for x, term in self.plain.items()}
        for function, entries in self.entries.items():
            box = product(*(range(min(places), max(places) + 1) for places in zip(*entries, strict=True)))
            point[function] = table({key: values[entries.get(key) or entries[min(entries)]] for key in box})
        return {declared.name: point[declared.term] for declared in self.claim.variables}


def _split(formula: Term) -> list[Term]:
    return [part for arg in formula.args for part in _split(arg)] if formula.op == "and" else [formula]


def _conjuncts(formula: Term) -> list[Term]:
    return [link for part in _split(formula) for link in ([part] if part in (TRUE, FALSE) else parts(part))]


def _is_partial(term: Term) -> bool:
    return any(part.op in ("sqrt", "log", "log2") and part.variables for part in subterms(term))


def _is_long(*terms: Term) -> bool:
    @cache
    def size(term: Term) -> int:
        return 1 + sum(map(size, term.args))

    return any(term.depth > 60 for term in terms) or sum(map(size, terms)) > _MOST_WRITTEN_OUT


def _written(value: Any, term: Term) -> Term:
    """The term's value, entry by entry, in numerals where those are rational."""
    if not isinstance(value, list):
        return number(value) if isinstance(value, Fraction) else term
    cells = ((x, number(i), number(j)) for i, row in enumerate(value, 1) for j, x in enumerate(row, 1))
    entries = tuple(_written(x, apply("entry", term, i, j)) for x, i, j in cells)
    return Term("matrix", entries, (len(value), len(value[0])))


def _rounded(end: Any, symbol: str, *, is_whole: bool) -> Fraction:
    """A short rational on the allowed side of a limit."""
    if isinstance(end, Fraction) and end.denominator < (2 if is_whole else _LONGEST_FRACTION):
        return end
    unit = Fraction(1) if is_whole or not end else Fraction(10) ** (math.floor(math.log10(abs(end))) - 6)
    count = Fraction(float(end)) / unit
    return (math.ceil(count) if symbol == ">=" else math.floor(count)) * unit
