"""Audit the constants in a proof."""
