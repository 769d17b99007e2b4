"""Test an implementation against the claims of any `.bounds` file, with pytest and Hypothesis."""

from bounds.testing.assertions import assert_holds, measure
from bounds.testing.chance import assert_in_expectation, assert_with_probability
from bounds.testing.checks import check_bandit, check_estimator, check_transfer
from bounds.testing.domains import LooseBoundWarning, warn_if_loose
from bounds.testing.strategies import points

__all__ = [
    "LooseBoundWarning",
    "assert_holds",
    "assert_in_expectation",
    "assert_with_probability",
    "check_bandit",
    "check_estimator",
    "check_transfer",
    "measure",
    "points",
    "warn_if_loose",
]
