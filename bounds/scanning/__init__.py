"""From a paper's LaTeX source to a verdict on each of its relations. See docs/scanning.md."""
