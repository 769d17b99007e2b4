"""Correct and wrong implementations of the paper's algorithms, on which the checks of `bounds.testing` are measured."""
