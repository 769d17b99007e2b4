"""Test an implementation against the claims of any `.bounds` file, with pytest and Hypothesis."""

from bounds.testing.assertions import assert_holds, measure

__all__ = ["assert_holds", "measure"]
