"""A count of the work that one check does, so that no certificate can keep the kernel busy for long.

A unit is roughly a microsecond. Work is paid for before it is done, and outside `limited` it is free.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from functools import lru_cache
from typing import TypeVar, cast

from proofs_checks.kernel.refusal import Refusal
from symbolic.terms import BINDERS, Term, subterms

Function = TypeVar("Function", bound=Callable[..., object])
Argument = TypeVar("Argument")

_left: ContextVar[list[int] | None] = ContextVar("work left", default=None)
_forgetters: list[Callable[[], None]] = []


def remembered(function: Function) -> Function:
    """A cache that `limited` empties."""
    cached = lru_cache(maxsize=1 << 14)(function)
    _forgetters.append(cached.cache_clear)
    return cast(Function, cached)


@contextmanager
def limited(units: int) -> Iterator[None]:
    """Caches start empty, so that neither the count nor a result depends on what the search did with them."""
    for forget in _forgetters:
        forget()
    token = _left.set([units])
    try:
        yield
    finally:
        _left.reset(token)


def spend(units: int) -> None:
    if left := _left.get():
        left[0] -= units
        if left[0] < 0:
            raise Refusal("checking it takes more work than the kernel's limit")


def size(value: int | Fraction) -> int:
    return value.numerator.bit_length() + value.denominator.bit_length()


def arithmetic(bits: int, other_bits: int) -> int:
    """The cost of multiplying, dividing or reducing two numbers of these sizes."""
    return 1 + ((bits + 256) * (other_bits + 256) >> 20)


def building(args: int, variables: int) -> int:
    """The cost of making a term, which collects the variables of each argument."""
    return 4 + args * (1 + variables // 32)


def metered(rewriter: Callable[[Term, Argument], Term]) -> Callable[[Term, Argument], Term]:
    """A rewriter visits a subterm once for each number of binders that it stands under."""

    def rewrite(root: Term, argument: Argument) -> Term:
        if _left.get():
            nodes = list(subterms(root))
            visits = 1 + min(root.depth, sum(node.op in BINDERS for node in nodes))
            spend(visits * sum(building(len(node.args), len(node.variables)) for node in nodes))
        return rewriter(root, argument)

    return rewrite
