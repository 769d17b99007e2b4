"""Claims about vectors and matrices in floating point: their values, and points that meet their hypotheses."""
