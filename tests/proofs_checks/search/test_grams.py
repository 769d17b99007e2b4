"""The squares that floats suggest have the target in their cone exactly."""

from fractions import Fraction

import pytest

from proofs_checks.search import grams
from proofs_checks.search.reduction import polys
from symbolic.terms import variable

BASIS = [polys.single(variable(name, "real")) for name in "xyz"]
TABLE = [[polys.times(a, b) for b in BASIS] for a in BASIS]


def squares(*roots):
    sums = [polys.total(map(polys.scaled, root, BASIS)) for root in roots]
    return [polys.times(it, it) for it in sums]


@pytest.mark.parametrize(
    "roots",
    [
        [(1, -2, 3)],
        [(1, Fraction(2, 7), 0), (0, 5, -1)],
        [(1, 2, 3), (1, 2, 4), (0, 1, 9)],
    ],
    ids=["rank 1", "rank 2", "rank 3"],
)
def test_a_sum_of_squares_is_found_again(roots):
    target = polys.total(squares(*roots))
    assert polys.weights_for(squares(*grams.pairs(3)), target) is None
    [found] = grams.roots(target, [], [TABLE])
    assert polys.weights_for(squares(*found), target) is not None


def test_a_fixed_column_makes_up_what_squares_cannot():
    first, second = squares((1, 2, 3), (1, 0, -1))
    target, column = polys.difference(first, second), polys.scaled(-1, second)
    assert grams.roots(target, [], [TABLE]) is None
    [found] = grams.roots(target, [column], [TABLE])
    assert polys.weights_for([column, *squares(*found)], target) is not None


def test_a_coefficient_beyond_floats_gives_no_guess():
    assert grams.roots(*squares((10**400, 1, 1)), [], [TABLE]) is None
