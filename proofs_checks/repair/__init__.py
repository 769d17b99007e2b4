"""Small changes that make a false claim true, each with the kernel's proof. docs/repairs.md explains."""

from proofs_checks.repair.edits import Edit, described, edited
from proofs_checks.repair.search import allowance, repairs

__all__ = ["Edit", "allowance", "described", "edited", "repairs"]
