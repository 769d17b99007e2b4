"""Seeded attempts to make the kernel accept something false. The tests and `benchmarks/soundness.py` share them."""
