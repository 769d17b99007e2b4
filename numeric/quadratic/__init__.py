"""The paper's algorithms for quadratic networks. `bounds.quadratic` exports the public ones."""
