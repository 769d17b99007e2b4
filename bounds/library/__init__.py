"""The claim files that come with the package."""

from pathlib import Path

PAPER_TITLE = "Xu, Bastani and Bastani, Robust Generalization of Quadratic Neural Networks via Function Identification"
IDENTIFICATION = Path(__file__).with_name("identification.bounds")
BANDIT_TRANSFER = Path(__file__).with_name("bandit-transfer.bounds")
FIRST_PRINCIPLES = Path(__file__).with_name("first-principles.bounds")
PAPER = (IDENTIFICATION, BANDIT_TRANSFER, FIRST_PRINCIPLES)
ALGORITHMS = Path(__file__).with_name("algorithms.bounds")
