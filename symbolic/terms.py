"""Immutable, interned terms and formulas with exact rationals. Equal terms are the same object.

| op                  | value               | args              | meaning                                       |
|---------------------|---------------------|-------------------|-----------------------------------------------|
| num                 | a Fraction          |                   | not whole only where written as a decimal     |
| var                 | a Symbol            | its sizes         | a declared variable                           |
| let                 | its name            | body              | a use of a definition; it means its body      |
| index               | binders to skip     |                   | the index of an enclosing sum, 0 the nearest  |
| e, pi               |                     |                   | the constants                                 |
| add, mul            |                     | two or more       | `a - b` is `add(a, neg(b))`                   |
| neg, div, pow       |                     | one; two; two     |                                               |
| sum                 | the index's name    | body, low, high   | only the body is under the binder             |
| a function's name   |                     | its arguments     | `min` and `max` take two or more              |
| chain               | its relations       | its sides         | `a <= b < c` has the value `("<=", "<")`      |
| and, or             |                     | formulas          |                                               |

Indices are numbered, not named, so putting a term under a binder can never capture a variable.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

SCALAR_SORTS = ("real", "int")
BINDERS = ("sum", "all")  # `all` occurs only in the kernel's definedness formulas.


class Symbol(NamedTuple):
    name: str
    sort: str


class Term:
    """A node of the table above. `depth` is its height, and `variables` those that occur in it."""

    __slots__ = ("__weakref__", "args", "depth", "loose", "op", "value", "variables")
    op: str
    args: tuple[Term, ...]
    value: Any
    depth: int
    loose: int  # How many binders it needs around it.
    variables: frozenset[Term]

    def __new__(cls, op: str, args: tuple[Term, ...] = (), value: Any = None) -> Term:
        key = (op, args, (value.numerator, value.denominator) if op == "num" else value)
        known = _interned.get(key)
        if known is not None:
            return known
        term = object.__new__(cls)
        depth, loose = 0, value + 1 if op == "index" else 0
        variables: frozenset[Term] = frozenset([term] if op == "var" else ())
        for place, arg in enumerate(args):
            depth = max(depth, arg.depth)
            loose = max(loose, arg.loose - (place == 0 and op in BINDERS))
            if not arg.variables <= variables:
                variables = variables | arg.variables if variables else arg.variables
        fill = object.__setattr__
        fill(term, "op", op)
        fill(term, "args", args)
        fill(term, "value", value)
        fill(term, "depth", depth + 1)
        fill(term, "loose", loose)
        fill(term, "variables", variables)
        _interned[key] = term
        return term

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("terms are immutable")

    def __reduce__(self) -> tuple[type[Term], tuple[str, tuple[Term, ...], Any]]:
        return Term, (self.op, self.args, self.value)

    def __repr__(self) -> str:
        label = self.value.name if self.op == "var" else self.value
        if self.op in ("num", "var", "let"):
            return str(label)
        return f"{self.op}{'' if label is None else [label]}({', '.join(map(repr, self.args))})"


_interned: WeakValueDictionary[tuple[str, tuple[Term, ...], Any], Term] = WeakValueDictionary()


def number(value: int | Fraction) -> Term:
    return Term("num", (), Fraction(value))


def variable(name: str, sort: str = "real", sizes: tuple[Term, ...] = ()) -> Term:
    return Term("var", sizes, Symbol(name, sort))


def apply(op: str, *args: Term) -> Term:
    return Term(op, args)


def relation(left: Term, symbol: str, right: Term) -> Term:
    return Term("chain", (left, right), (symbol,))


def subterms(*roots: Term) -> Iterator[Term]:
    """Each distinct subterm once, parents first, from left to right."""
    seen: set[Term] = set()
    pending = list(reversed(roots))
    while pending:
        term = pending.pop()
        if term not in seen:
            seen.add(term)
            yield term
            pending.extend(reversed(term.args))


def rewrite(root: Term, replacement: Callable[[Term, int], Term | None]) -> Term:
    """Replace subterms from the top down. `replacement` also gets the number of binders passed."""
    done: dict[tuple[Term, int], Term] = {}

    def visit(term: Term, binders: int) -> Term:
        if (term, binders) not in done:
            done[term, binders] = replacement(term, binders) or Term(
                term.op,
                tuple(visit(arg, binders + (place == 0 and term.op in BINDERS)) for place, arg in enumerate(term.args)),
                term.value,
            )
        return done[term, binders]

    return visit(root, 0)


def substitute(root: Term, values: Mapping[Term, Term]) -> Term:
    """Put terms without loose indices for variables, all at once."""
    return rewrite(root, lambda term, _: term if term.variables.isdisjoint(values) else values.get(term))


def at_index(body: Term, value: Term) -> Term:
    """The body of an outermost binder, with `value` for its index."""
    return rewrite(body, lambda term, binders: term if term.loose <= binders else value if term.op == "index" else None)


def bind(body: Term, index: Term) -> Term:
    """The inverse of `at_index`: make the variable `index` the index of a binder that is yet to be put around."""
    return rewrite(
        body,
        lambda term, binders: (
            Term("index", (), binders) if term is index else None if index in term.variables else term
        ),
    )
