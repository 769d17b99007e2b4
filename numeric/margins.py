"""How far formulas are from holding at each point, on a scale that does not depend on the units."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np

from numeric.batch import Mask
from numeric.floats import Floats
from numeric.solving import ZERO, inlined
from numeric.wide import ROUNDING, Wides, aligned
from symbolic.claims import links
from symbolic.terms import Term, relation

_TURNED = {"<": ">", "<=": ">="}
_TIE = 64 * ROUNDING


def conjuncts(formula: Term) -> list[Term]:
    """The formula as a list of links and `or`s, without `let`s, and with no relation but `> >= = !=`."""
    if formula.op == "and":
        return [part for arg in formula.args for part in conjuncts(arg)]
    if formula.op == "or":
        branches = map(conjuncts, formula.args)
        return [Term("or", tuple(parts[0] if len(parts) == 1 else Term("and", tuple(parts)) for parts in branches))]
    found = []
    for link in links(formula):
        (symbol,), (left, right) = link.value, map(inlined, link.args)
        found.append(relation(right, _TURNED[symbol], left) if symbol in _TURNED else relation(left, symbol, right))
    return found


@lru_cache(maxsize=8192)
def summands(link: Term) -> tuple[tuple[bool, Term], ...]:
    """Left minus right, as terms that are added (True) or subtracted."""

    def split(term: Term, added: bool, depth: int) -> Iterator[tuple[bool, Term]]:
        if term.op in ("add", "neg") and depth < 6:
            for arg in term.args:
                yield from split(arg, added != (term.op == "neg"), depth + 1)
        elif term is not ZERO:
            yield added, term

    return (*split(link.args[0], True, 0), *split(link.args[1], False, 0)) or ((True, ZERO),)


def rough_miss(formula: Term, floats: Floats) -> Any:
    """In plain floats: 0 where it holds, between 1 and 2 for each link that fails, NaN where it has no value."""
    if formula.op != "chain":
        misses = (rough_miss(part, floats) for part in formula.args)
        return reduce(np.add if formula.op == "and" else np.minimum, misses)
    left, right = floats(formula.args[0]), floats(formula.args[1])
    size = reduce(np.add, (np.abs(floats(term)) for _, term in summands(formula)))
    margin = (left - right) / (size + 1e-320)
    match formula.value[0]:
        case ">":
            holds = margin > 0
        case ">=":
            holds = margin >= -ROUNDING
        case "=":
            holds = np.abs(margin) <= _TIE
        case _:
            holds = margin != 0
    return (1 + np.abs(margin)) * ~holds


class Balance(NamedTuple):
    """Left minus right, its rounding error, and the totals of its positive and negative summands; all times 2^scale."""

    difference: Any
    error: Any
    gains: Any
    losses: Any
    scale: Any


def balance(link: Term, wides: Wides) -> Balance:
    parts = summands(link)
    values, errors, scale = aligned(*(wides(term) for _, term in parts))
    signed = [value if added else -value for (added, _), value in zip(parts, values, strict=True)]
    difference, error = signed[0], reduce(np.add, errors)
    for value in signed[1:]:
        before, difference = difference, difference + value
        error = error + np.abs(difference - before - value) + np.abs(difference - value - before)
    gains = reduce(np.add, (np.maximum(value, 0) for value in signed))
    return Balance(difference, error, gains, reduce(np.add, (np.maximum(-value, 0) for value in signed)), scale)


def meets(formula: Term, wides: Wides, trust_ties: Mask) -> Any:
    """1 where it holds beyond rounding, 0 where it may not, NaN where it has no value.

    An equation holds within rounding. So does a `>=` where `trust_ties` is set: elsewhere `x >= x + 1` would, at 1e20.
    """
    if formula.op != "chain":
        parts = (meets(part, wides, trust_ties) for part in formula.args)
        return reduce(np.minimum if formula.op == "and" else np.maximum, parts)
    difference, error, gains, losses, _ = balance(formula, wides)
    has_reals = any(variable.value.sort != "int" for variable in formula.variables)
    size = gains + losses
    tied = (np.abs(difference) <= error + has_reals * _TIE * size) & (error <= 1e-12 * size)
    match formula.value[0]:
        case ">":
            holds = difference > error
        case ">=":
            is_range = len(formula.variables) == 1 and not formula.variables.isdisjoint(formula.args)
            is_range = is_range and not all(side.variables for side in formula.args)
            holds = (difference >= error) | (tied & (difference >= -error) & (trust_ties | is_range))
        case "=":
            holds = tied
        case _:
            holds = (np.abs(difference) > error) & ~tied
    return holds + 0 * difference


def may_meet(formula: Term, wides: Wides) -> Any:
    """Where it holds, or where rounding hides whether it does."""
    if formula.op != "chain":
        return reduce(
            np.logical_and if formula.op == "and" else np.logical_or, (may_meet(x, wides) for x in formula.args)
        )
    difference, error, gains, losses, _ = balance(formula, wides)
    doubt = error + _TIE * (gains + losses) * (error > 0)
    match formula.value[0]:
        case ">":
            return difference + doubt > 0
        case ">=":
            return difference + doubt >= 0
        case "=":
            return np.abs(difference) <= doubt
    return np.abs(difference) + doubt > 0
