"""Refute claims about sequences and about expectations over uniform laws. docs/refuter.md explains."""

from proofs_checks.refute.sequences.lengths import is_within_reach
from proofs_checks.refute.sequences.refuter import SequenceRefuter

__all__ = ["SequenceRefuter", "is_within_reach"]
