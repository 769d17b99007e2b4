"""Look for exact vectors and matrices at which a claim is false or undefined. docs/refuter.md explains."""

from proofs_checks.refute.matrices.refuter import MatrixRefuter

__all__ = ["MatrixRefuter"]
