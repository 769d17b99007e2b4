"""Immutable, interned terms and formulas with exact rationals. Equal terms are the same object.

| op                  | value               | args              | meaning                                         |
|---------------------|---------------------|-------------------|-------------------------------------------------|
| num                 | a Fraction          |                   | not whole only where written as a decimal       |
| type                | a sort              | see below         | what a variable ranges over                     |
| var                 | a Symbol            | those of its type | a declared variable                             |
| let                 | its name            | body              | a use of a definition; it means its body        |
| index               | binders to skip     | type, unless int  | the variable of a binder, 0 the nearest         |
| e, pi               |                     |                   | the constants                                   |
| add, mul            |                     | two or more       | `a - b` is `add(a, neg(b))`                     |
| neg, div, pow       |                     | one; two; two     |                                                 |
| a function's name   |                     | its arguments     | `min` and `max` take two or more                |
| entry               |                     | matrix, i, [j]    | `x[i]`, `A[i, j]`                               |
| matrix              | (rows, columns)     | entries, by rows  | `[[1, 2], [3, 4]]`; `[1, 2]` is one column      |
| call                |                     | function, argument| `f(a, b)` is `call(call(f, a), b)`              |
| provided            |                     | term, formula     | the term, with a value only where that holds    |
| uniform; draws      |                     | a, b; law, size   | laws: `uniform(a, b)`; `D^n`                    |
| draw                |                     | sample, i         | `S[i]`, for an outcome of `D^n`                 |
| drawn               |                     | outcome           | the number or vector that a uniform law gave    |
| if                  |                     | formula, a, b     | `P(F, w ~ D)` is `E(if(F, 1, 0), w ~ D)`        |
| chain               | its relations       | its sides         | `a <= b < c` has the value `("<=", "<")`        |
| and, or; not; implies |                   | formulas          | `for x with F: G` has the body `implies(F, G)`  |

A binder's value is the name that its variable was written with, and only its first argument is under it:
`sum` and `all` (`for i in low..high`) take body, low, high; `for` and `lambda` take body, type;
`vector` takes body, size; `E` takes body, law.

The arguments of a type are a matrix's sizes, an `outcome`'s law, or a `function`'s parameter and result types.
A function of several parameters gives a function. No type has a loose index.

Indices are numbered, not named, so putting a term under a binder can never capture a variable.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple
from weakref import ref

SCALAR_SORTS = ("real", "int")
BINDERS = ("sum", "all", "for", "lambda", "vector", "E", "integrable")  # The last is the kernel's own.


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
        key = (op, args, value.as_integer_ratio() if op == "num" else value)
        if (reference := _interned.get(key)) and (known := reference()):
            return known
        if op == "num" and type(value) is not Fraction:
            raise TypeError("a numeral is a Fraction")
        term = object.__new__(cls)
        depth, loose = 0, value + 1 if op == "index" else 0
        variables: frozenset[Term] = frozenset([term] if op == "var" else ())
        for place, arg in enumerate(args):
            depth = arg.depth if arg.depth > depth else depth
            if arg.loose:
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
        _interned[key] = ref(term, partial(_forget, key))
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


_interned: dict[object, ref[Term]] = {}  # A WeakValueDictionary would take twice as long.


def _forget(key: object, reference: ref[Term]) -> None:
    if _interned.get(key) is reference:
        del _interned[key]


def number(value: int | Fraction) -> Term:
    return Term("num", (), value if type(value) is Fraction else Fraction(value))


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
    done, changed = dict(values), frozenset(values)

    def visit(term: Term) -> Term:
        if term.variables.isdisjoint(changed):
            return term
        if term not in done:
            done[term] = Term(term.op, tuple([visit(arg) for arg in term.args]), term.value)
        return done[term]

    return visit(root)


def lifted(root: Term, by: int) -> Term:
    """The same term, to stand under so many more binders."""

    def moved(term: Term, binders: int) -> Term | None:
        if term.loose <= binders:
            return term
        return Term("index", term.args, term.value + by) if term.op == "index" else None

    return rewrite(root, moved)


def at_index(body: Term, value: Term) -> Term:
    """The body of a binder, with `value` for its variable."""

    def filled(term: Term, binders: int) -> Term | None:
        if term.loose <= binders:
            return term
        if term.op != "index":
            return None
        return lifted(value, binders) if term.value == binders else Term("index", term.args, term.value - 1)

    return rewrite(body, filled)


def type_of(variable: Term) -> Term:
    return Term("type", variable.args, variable.value.sort)


def index_of(type_: Term, binders: int = 0) -> Term:
    return Term("index", () if type_.value == "int" else (type_,), binders)


def bind(body: Term, variable: Term) -> Term:
    """The inverse of `at_index`: make the variable that of a binder which is yet to be put around a closed body."""

    def bound(term: Term, binders: int) -> Term | None:
        if term is variable:
            return index_of(type_of(variable), binders)
        return None if variable in term.variables else term

    return rewrite(body, bound)


def instantiate(root: Term, values: Mapping[Term, Term], applied: Callable[[Term, Term], Term] = at_index) -> Term:
    """Like `substitute`, and a `lambda` that is put for a function is applied wherever that was called."""
    done: dict[Term, Term] = {}

    def reduced(term: Term) -> Term:
        if term not in done:
            args = tuple(map(reduced, term.args))
            is_applied = term.op == "call" and args[0].op == "lambda"
            done[term] = applied(args[0].args[0], args[1]) if is_applied else Term(term.op, args, term.value)
        return done[term]

    result = substitute(root, values)
    return reduced(result) if any(value.op == "lambda" for value in values.values()) else result
