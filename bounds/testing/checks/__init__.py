"""One call tests someone else's estimator, bandit or transfer step against the claims of the library."""

from bounds.testing.checks.bandit import check_bandit
from bounds.testing.checks.estimator import check_estimator
from bounds.testing.checks.transfer import check_transfer

__all__ = ["check_bandit", "check_estimator", "check_transfer"]
