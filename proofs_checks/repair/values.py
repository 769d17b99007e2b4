"""New values for a claim's constants and exponents."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from numeric.solving import ONE, inlined
from numeric.stacks import Stacks
from proofs_checks.constants import estimate
from proofs_checks.lines import pruned
from proofs_checks.refute.constants import complexity, nearest_simple, rounded, written
from proofs_checks.repair.edits import Edit, at_site
from proofs_checks.repair.forms import fraction
from proofs_checks.repair.pool import HOLE, Pool
from proofs_checks.repair.sites import Site, constant_sites
from symbolic.claims import Claim, Sought, Variable
from symbolic.terms import Term
from symbolic.text import to_text

_RATIOS = (1.02, 1.15, 1.5, 2, 3, 4, 8, 16, 64)  # A constant that is further out than this was hardly a slip.
_SLIPS = tuple(map(Fraction, ("2", "1/2", "3", "1/3", "4", "1/4", "3/2", "2/3", "4/3", "3/4", "6", "1/6", "8", "1/8")))
_ROOMS = (0.02, 0.15)
_CRUDE = 0.5  # Near the best constant every one is about as hard to prove. This far out, a cruder argument may do.
_MOST_ESTIMATES = 3


def size(constant: Term) -> float:
    """NaN if it is within rounding of having no value."""
    return float(Stacks({}, lambda _: None)(constant).item())


def best_values(holed: Claim, direction: str, seconds: float) -> list[Term]:
    """The least or the greatest value that the hole seems able to take."""
    variables = (Variable(HOLE, holed.position), *holed.variables)
    return estimate(
        replace(pruned(holed, lambda _: False), variables=variables, sought=Sought(HOLE, direction)), seconds
    )


def round_beyond(value: float, direction: str, room: float) -> Fraction:
    """The simplest number from `value` on, upwards for `least`, within a share `room` of it."""
    if not value:
        return Fraction(0)
    way = 1 if direction == "least" else -1
    start = value - way * 1e-9 * abs(value)
    middle = start + way * room * abs(value) / 2
    near = [rounded(Fraction(start), digits, shift) for digits in range(1, 6) for shift in (0, way)]
    near.append(nearest_simple(middle, abs(middle - start) / abs(middle)))
    return min((it for it in near if 0 <= way * (it - start) <= room * abs(value)), key=complexity, default=near[-1])


def constant_edits(pool: Pool, seconds: float) -> Iterator[Edit]:
    """`seconds` is for each estimate of a best constant."""
    estimates = 0
    for site in constant_sites(pool.claim):
        old, holed = size(site.value), at_site(pool.claim, site.edit, HOLE)
        if not 0 < abs(old) < math.inf:
            continue
        if (found := _working(pool, holed, old)) is None:
            continue
        direction = "least" if found > old else "greatest"
        best = [it for it in best_values(holed, direction, seconds) if _is_near(size(it), old, direction)]
        yield from (_with(site, value) for value in best)
        # A best constant can be too hard to find or to prove, and then a round one beyond it will do.
        edge = size(best[-1]) if best else old
        outwards = 1 if found / old > 1 else -1
        *near, crude = (round_beyond(edge * (1 + outwards * 1e-8), direction, room) for room in (*_ROOMS, _CRUDE))
        admitted = [value for value in dict.fromkeys(near) if pool.admits(holed, float(value))]
        yield from (_with(site, written(value)) for value in admitted[:1])
        yield from [_with(site, written(crude))] * bool(best)
        if not best and (found := _working(pool, holed, old)):
            yield _with(site, written(round_beyond(found, direction, _ROOMS[-1])))
        if (estimates := estimates + 1) == _MOST_ESTIMATES or not best:
            return


def _working(pool: Pool, holed: Claim, old: float) -> float | None:
    """A value near the old one that the pool admits, together with those a little further out."""
    for ratio in (ratio**way for ratio in _RATIOS for way in (1, -1)):
        if pool.admits(holed, old * ratio) and pool.admits(holed, old * ratio**1.1):
            return old * ratio
    return None


def slipped_constants(pool: Pool) -> Iterator[Edit]:
    """Constants that are out by a simple factor. An identity has no best constant, but only the right one."""
    for site in constant_sites(pool.claim):
        old, holed = inlined(site.value), at_site(pool.claim, site.edit, HOLE)
        if old.op == "num":
            steps = (old.value + step for step in (1, -1, 2, -2) if old.value + step > 0)
            for value in dict.fromkeys((*(old.value * ratio for ratio in _SLIPS), *steps)):
                if pool.admits(holed, float(value)) and not any(pool.admits(holed, value * r) for r in (0.99, 1.01)):
                    yield _with(site, fraction(value))


def exponent_edits(pool: Pool, sites: list[Site]) -> Iterator[Edit]:
    """Simple fractions, the nearest first: as a rule the units leave only one that works."""
    for site in sites:
        old, holed = inlined(site.value), at_site(pool.claim, site.edit, HOLE)
        if old.op == "num":
            for value in (Fraction(2), Fraction(1, 2)) if old is ONE else _exponents_near(old.value):
                if pool.admits(holed, float(value)):
                    yield _with(site, fraction(value))


def _exponents_near(old: Fraction) -> list[Fraction]:
    denominators = {1, 2, 3, 4, old.denominator}
    near = {Fraction(round(old * q) + step, q) for q in denominators for step in range(-2, 3)} | {2 * old, old / 2}
    others = sorted(it for it in near if it != old and it * old > 0)
    return [*sorted(others, key=lambda it: abs(it - old) + Fraction(it.denominator, 2 * old.denominator)), -old]


def _is_near(new: float, old: float, direction: str) -> bool:
    return 1 / _RATIOS[-1] <= new / old <= _RATIOS[-1] and (new > old if direction == "least" else new < old)


def _with(site: Site, value: Term) -> Edit:
    return replace(site.edit, new=to_text(value))
