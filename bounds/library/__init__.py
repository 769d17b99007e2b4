"""The claim files that come with the package."""

from pathlib import Path

PAPER_TITLE = "Xu, Bastani and Bastani, Robust Generalization of Quadratic Neural Networks via Function Identification"
PAPER_FOLDER = Path(__file__).with_name("paper")
# Each appendix comes before the section whose theorems it proves.
PAPER = tuple(
    PAPER_FOLDER / f"{name}.bounds"
    for name in (
        *("notation", "section-2", "appendix-C", "estimation", "section-3", "appendix-D", "section-4"),
        *("appendix-E", "section-5", "appendix-F", "appendix-B"),
    )
)
ALGORITHMS = Path(__file__).with_name("algorithms.bounds")
