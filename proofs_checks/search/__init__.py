"""The prover. Nothing here is trusted: it only writes certificates for the kernel to check."""

from proofs_checks.search.prover import Attempt, certify, prove, prove_at_once, simplified

__all__ = ["Attempt", "certify", "prove", "prove_at_once", "simplified"]
