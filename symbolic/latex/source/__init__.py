"""A paper's source: its files, its macros, and the formulas in it. No TeX is run."""
