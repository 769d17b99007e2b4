"""Damaged and outsized input for each reader. See docs/soundness.md."""
