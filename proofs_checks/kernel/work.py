"""A count of the work that one check does, so that no certificate can keep the kernel busy for long.

A unit is roughly a microsecond. Work is paid for before it is done, and outside `limited` it is free.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from functools import lru_cache
from typing import TypeVar, cast

from proofs_checks.kernel.refusal import Refusal
from symbolic import terms
from symbolic.terms import BINDERS, Term, subterms

Function = TypeVar("Function", bound=Callable[..., object])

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
    top, bottom = value.as_integer_ratio()
    return top.bit_length() + bottom.bit_length()


def arithmetic(bits: int, other_bits: int) -> int:
    """The cost of multiplying, dividing or reducing two numbers of these sizes."""
    return 1 + ((bits + 256) * (other_bits + 256) >> 20)


def building(args: int, variables: int) -> int:
    """The cost of making a term, which collects the variables of each argument."""
    return 4 + args * (1 + variables // 32)


def _pay_for_rewriting(*roots: Term, times: int = 1) -> int:
    """A rewriter visits a subterm once for each number of binders that it stands under. Gives a bound on those."""
    if not _left.get():
        return 0
    nodes = list(subterms(*roots))
    visits = 1 + min(max(root.depth for root in roots), sum(node.op in BINDERS for node in nodes))
    spend(times * visits * sum(building(len(node.args), len(node.variables)) for node in nodes))
    return visits


def bind(body: Term, variable: Term) -> Term:
    _pay_for_rewriting(body)
    return terms.bind(body, variable)


def at_index(body: Term, value: Term) -> Term:
    visits = _pay_for_rewriting(body)
    if value.loose:  # It is renumbered for each depth that it is put at.
        _pay_for_rewriting(value, times=visits)
    return terms.at_index(body, value)


def instantiate(root: Term, values: Mapping[Term, Term]) -> Term:
    _pay_for_rewriting(root)
    spend(len(values) // 8)
    if any(value.op == "lambda" for value in values.values()):  # Calls are looked for in the values too.
        _pay_for_rewriting(*values.values())
    return terms.instantiate(root, values, at_index)
