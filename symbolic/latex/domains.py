"""What a variable ranges over, as it follows the variable's name."""

from __future__ import annotations

from collections.abc import Sequence

from symbolic.latex.words import fenced, script

_MATRIX_WORDS = {
    "symmetric": "symmetric",
    "psd": "positive semidefinite",
    "orthogonal": "orthogonal",
    "stochastic": "row-stochastic",
    "distribution": "summing to 1 with no negative entry",
}


def domain(sort: str, args: Sequence[str], ends: Sequence[str | None], is_open: Sequence[bool]) -> tuple[str, str]:
    """In maths, and then in words. `args` are those of its type, and `ends` the low and the high one."""
    if sort == "law":
        return "", "a probability law"
    if sort == "bool":
        return r"\in \{\text{true}, \text{false}\}", ""
    if sort == "outcome":
        return rf"\in {args[0]}", ""
    if args:
        sizes = [*args, *args] if sort in ("symmetric", "psd", "orthogonal") else args
        return r"\in \mathbb{R}" + script("^", r" \times ".join(sizes)), _MATRIX_WORDS.get(sort, "")
    (low, high), is_whole = ends, sort == "int"
    if low and high:
        span = fenced("(" if is_open[0] else "[", f"{low}, {high}", ")" if is_open[1] else "]")
        return rf"\in {span}" + (r" \cap \mathbb{Z}" if is_whole else ""), ""
    if not low and not high:
        return rf"\in \mathbb{{{'Z' if is_whole else 'R'}}}", ""
    sign = (">" if is_open[0] else r"\ge") if low else ("<" if is_open[1] else r"\le")
    return (rf"\in \mathbb{{Z}}_{{{sign} {low or high}}}" if is_whole else f"{sign} {low or high}"), ""


def whole_range(low: str, high: str) -> str:
    return r"\in " + fenced(r"\{", rf"{low}, \dots, {high}", r"\}")
