"""The prover. Nothing here is trusted: it only writes certificates for the kernel to check."""

from proofs_checks.search.prover import Attempt, certify, prove, simplified

__all__ = ["Attempt", "certify", "prove", "simplified"]
