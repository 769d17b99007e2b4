"""The prover's algebra: sums of monomials with rational exponents, over interned atoms.

Arithmetic on `Poly` is free. The only relations are that a `sum` or `prime` atom equals its argument, which `expanded`
applies. An atom has an exponent other than 1, 2, 3, ... only where it is known to be non-negative (positive, for a
negative exponent), so exponents may be added.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property, lru_cache
from math import comb
from typing import Any, TypeAlias

from gmpy2 import gcd, lcm, mpq

from proofs_checks.kernel.core import ONE, ZERO
from proofs_checks.kernel.polynomials import MAX_DEGREE, MAX_DEGREE_OF_SUM
from symbolic.terms import Term, apply, number, variable

Rational: TypeAlias = Any  # An int or an mpq; gmpy2's rationals hash and multiply ten times faster than Fraction.
Monomial: TypeAlias = tuple[tuple["Atom", Rational], ...]

MAX_TERMS = 4000
DISCRETE = ("series", "factorial", "binomial", "pow")  # Kinds of atom that may have a value only at integers.


class TooLarge(Exception):
    """Multiplying out would give more terms, or longer numbers, than are worth searching."""


@lru_cache(maxsize=4096)
def numeral(value: Rational) -> Term:
    return number(Fraction(int(value.numerator), int(value.denominator)))


def joined(op: str, terms: list[Term]) -> Term:
    """A sum or product of any number of terms."""
    return apply(op, *terms) if len(terms) > 1 else terms[0] if terms else ZERO if op == "add" else ONE


def is_counting(exponent: Rational) -> bool:
    return bool(exponent.denominator == 1 and exponent > 0)


class Atom(int):
    """A factor of monomials. As an int it is its place in the table, so it comes after every atom inside it.

    `kind` is `var`, `prime`, `sum` (a bracket), `series` (the language's `sum`), or the op of the kernel's term.
    """

    kind: str
    term: Term
    args: tuple[Poly, ...]
    inside: frozenset[Atom]  # Itself, and the atoms of its arguments at any depth.
    undecided: Poly | None = None  # It would simplify if the sign of this were known.
    opposite: Atom | None = None  # The bracket that is its negative, if there is one.
    summand: tuple[Atom, Poly]  # For a series: a variable, and the body with that for its index.

    def __repr__(self) -> str:
        return f"({self.args[0]!r})" if self.kind == "sum" else repr(self.term)

    __str__ = __repr__

    def __bool__(self) -> bool:
        return True

    @cached_property
    def poly(self) -> Poly:
        return Poly({((self, 1),): mpq(1)})

    def power(self, exponent: Rational) -> Poly:
        return Poly({((self, exponent),) if exponent else (): mpq(1)})

    def power_term(self, exponent: Rational) -> Term:
        return self.term if exponent == 1 else apply("pow", self.term, numeral(exponent))


def times(left: Monomial, right: Monomial) -> Monomial:
    if not left or not right:
        return left or right
    if left[-1][0] < right[0][0]:
        return left + right
    powers = dict(left)
    for atom, exponent in right:
        powers[atom] = powers[atom] + exponent if atom in powers else exponent
    return tuple(sorted([pair for pair in powers.items() if pair[1]]))


def raised(monomial: Monomial, exponent: Rational) -> Monomial:
    return tuple([(atom, power * exponent) for atom, power in monomial]) if exponent else ()


def exponent_of(atom: Atom, monomial: Monomial) -> Rational:
    for other, exponent in monomial:
        if other == atom:
            return exponent
    return 0


class Poly:
    def __init__(self, terms: dict[Monomial, Rational]) -> None:
        self.terms = terms

    @staticmethod
    def constant(value: Rational) -> Poly:
        return Poly({(): mpq(value)} if value else {})

    @staticmethod
    def of(monomial: Monomial, coefficient: Rational = 1) -> Poly:
        return Poly({monomial: mpq(coefficient)} if coefficient else {})

    @staticmethod
    def total(summands: Iterable[tuple[Monomial, Rational]]) -> Poly:
        terms: dict[Monomial, Rational] = {}
        for monomial, coefficient in summands:
            terms[monomial] = terms[monomial] + coefficient if monomial in terms else coefficient
        return Poly({monomial: coefficient for monomial, coefficient in terms.items() if coefficient})

    def __iter__(self) -> Iterator[tuple[Monomial, Rational]]:
        return iter(self.terms.items())

    def __len__(self) -> int:
        return len(self.terms)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(frozenset(self.terms.items()))

    def __repr__(self) -> str:
        products = ("*".join([str(c), *(f"{a}^{e}" if e != 1 else str(a) for a, e in m)]) for m, c in self)
        return " + ".join(products) or "0"

    def __add__(self, other: Poly | int) -> Poly:
        terms = dict(self.terms)
        for monomial, c in (other if isinstance(other, Poly) else Poly.constant(other)).terms.items():
            if total := terms.get(monomial, 0) + c:
                terms[monomial] = total
            else:
                del terms[monomial]
        return Poly(terms)

    def __neg__(self) -> Poly:
        return Poly({monomial: -coefficient for monomial, coefficient in self})

    def __sub__(self, other: Poly | int) -> Poly:
        return self + -other

    def __mul__(self, other: Poly | int) -> Poly:
        if not isinstance(other, Poly):
            return self if other == 1 else Poly({monomial: c * other for monomial, c in self} if other else {})
        left, right = self.terms.items(), other.terms.items()
        if len(left) == 1 or len(right) == 1:  # No two products are alike.
            return Poly({times(m, n): c * d for m, c in left for n, d in right})
        if len(left) * len(right) > 10 * MAX_TERMS:
            raise TooLarge
        return Poly.total([(times(m, n), c * d) for m, c in left for n, d in right])

    def __pow__(self, exponent: int) -> Poly:
        """A whole power; a negative one only of a single term."""
        if len(self.terms) == 1:
            [(monomial, c)] = self.terms.items()
            if abs(c) != 1 and abs(exponent) * (c.numerator.bit_length() + c.denominator.bit_length()) > 1 << 16:
                raise TooLarge
            return Poly({raised(monomial, exponent): c ** (exponent if abs(c) != 1 else exponent % 2)})
        if self and comb(exponent + len(self) - 1, exponent) > 50 * MAX_TERMS:
            raise TooLarge
        result = UNIT
        for _ in range(exponent):
            result = result * self
        return result

    @property
    def value(self) -> Rational | None:
        """The rational that it is, if it is one."""
        return self.terms.get(()) if len(self.terms) == 1 else None if self.terms else mpq(0)

    @property
    def as_atom(self) -> Atom | None:
        if len(self) == 1:
            [(monomial, coefficient)] = self
            if coefficient == 1 and len(monomial) == 1 and monomial[0][1] == 1:
                return monomial[0][0]
        return None

    @cached_property
    def atoms(self) -> tuple[Atom, ...]:
        """The factors of its monomials."""
        return tuple(sorted({atom for monomial in self.terms for atom, _ in monomial}))

    @cached_property
    def inside(self) -> frozenset[Atom]:
        return frozenset().union(*(atom.inside for atom in self.atoms))

    @cached_property
    def variables(self) -> tuple[Atom, ...]:
        return tuple(sorted(atom for atom in self.inside if atom.kind == "var"))

    @cached_property
    def is_settled(self) -> bool:
        """Whether knowing more signs could not simplify it."""
        return all(atom.undecided is None for atom in self.inside)

    @cached_property
    def term(self) -> Term:
        """The same in the kernel's language."""
        products = [
            joined("mul", ([] if c == 1 else [numeral(c)]) + [atom.power_term(e) for atom, e in monomial])
            for monomial, c in sorted(self)
        ]
        return joined("add", products)

    def by_power(self, atom: Atom) -> dict[Rational, Poly]:
        """The coefficient of each power of an atom. Occurrences inside other atoms do not count."""
        groups: dict[Rational, dict[Monomial, Rational]] = {}
        for monomial, c in self:
            groups.setdefault(exponent_of(atom, monomial), {})[tuple(f for f in monomial if f[0] != atom)] = c
        return {exponent: Poly(terms) for exponent, terms in sorted(groups.items())}

    def by_factors(self, atoms: Iterable[Atom]) -> dict[Monomial, Poly]:
        """The coefficient of each monomial in these atoms."""
        chosen = set(atoms)
        groups: dict[Monomial, dict[Monomial, Rational]] = {}
        for monomial, c in self.terms.items():
            key = tuple([f for f in monomial if f[0] in chosen])
            groups.setdefault(key, {})[tuple([f for f in monomial if f[0] not in chosen])] = c
        return {key: Poly(terms) for key, terms in groups.items()}

    @cached_property
    def expanded(self) -> Poly:
        """Brackets multiplied out, which leaves each with an exponent below 1."""
        brackets = [(atom, e) for monomial in self.terms for atom, e in monomial if atom.kind in ("sum", "prime")]
        if not any(_whole_part(atom, e) for atom, e in brackets):
            return self
        summands: list[tuple[Monomial, Rational]] = []
        for monomial, coefficient in self:
            product = Poly({tuple((a, rest) for a, e in monomial if (rest := e - _whole_part(a, e))): coefficient})
            for atom, exponent in monomial:
                if whole := _whole_part(atom, exponent):
                    product = product * atom.args[0] ** whole
            summands += product
        if len(result := Poly.total(summands)) > MAX_TERMS:
            raise TooLarge
        return result.expanded

    @cached_property
    def cleared(self) -> tuple[Poly, Poly]:
        """A single term, and an expanded polynomial with no denominator or common factor, whose product this is."""
        content, rest = UNIT, self.expanded
        while rest and (common := rest.common_factor(rest.atoms)) != UNIT:
            content, rest = content * common, (rest * common**-1).expanded
        return content, rest

    def common_factor(self, atoms: Iterable[Atom]) -> Poly:
        """A positive rational times the least power of each of these atoms, so chosen that it is canonical."""
        rows = [dict(monomial) for monomial in self.terms]
        first = dict(min(self.terms, key=lambda m: (tuple(f for f in m if f[0].kind != "prime"), m)))
        is_alone = sum(all(row.get(a) == first.get(a) for a in self.atoms if a.kind != "prime") for row in rows) == 1
        least = [
            (atom, first.get(atom, 0) if atom.kind == "prime" and is_alone else min(row.get(atom, 0) for row in rows))
            for atom in atoms
        ]
        return Poly({tuple(pair for pair in least if pair[1]): rational_gcd(self.terms.values())})

    @property
    def is_zero(self) -> bool:
        return not self.cleared[1]


def _whole_part(atom: Atom, exponent: Rational) -> int:
    if atom.kind == "prime":
        if abs(exponent) > MAX_DEGREE:
            raise TooLarge
        return int(exponent // 1)
    return int(exponent // 1) if atom.kind == "sum" and 1 <= exponent < MAX_DEGREE_OF_SUM + 1 else 0


def rational_gcd(values: Iterable[Rational]) -> Rational:
    top, bottom = 0, 1
    for value in values:
        top, bottom = gcd(top, value.numerator), lcm(bottom, value.denominator)
    return mpq(top, bottom)


UNIT = Poly.constant(1)
NOUGHT = Poly.constant(0)


class AtomTable:
    """The atoms of one search. Each search has its own, so that its course does not depend on earlier ones."""

    def __init__(self) -> None:
        self.by_term: dict[Term, Atom] = {}
        self.factorisations: dict[Poly, Poly] = {}
        self._fresh = 0

    def intern(self, kind: str, term: Term, args: tuple[Poly, ...] = (), body: Poly = NOUGHT) -> Atom:
        if term not in self.by_term:
            atom = self.by_term[term] = Atom(len(self.by_term))
            atom.kind, atom.term, atom.args = kind, term, args
            free = (inner for inner in body.inside if inner.term.variables <= term.variables)
            atom.inside = frozenset([atom, *free]).union(*(arg.inside for arg in args))
        return self.by_term[term]

    def function(self, op: str, *args: Poly) -> Atom:
        return self.intern(op, apply(op, *(arg.term for arg in args)), args)

    def variable(self, term: Term) -> Atom:
        return self.intern("var", term)

    def fresh(self, stem: str, sort: str = "real") -> Atom:
        """A new variable. No declared name has a quote in it."""
        self._fresh += 1
        return self.variable(variable(f"{stem}'{self._fresh}", sort))

    def index(self, depth: int) -> Atom:
        """The variable for the index of a sum inside so many others. Reusing it makes equal sums the same atom."""
        return self.variable(variable(f"i'{'0' * (depth + 1)}", "int"))

    def prime(self, value: int) -> Atom:
        return self.intern("prime", numeral(value), (Poly.constant(value),))

    def bracket(self, poly: Poly) -> Atom:
        return poly.as_atom or self.intern("sum", poly.term, (poly,))

    def opposite(self, atom: Atom) -> Atom:
        if atom.opposite is None:
            atom.opposite = self.bracket(-atom.poly.expanded)
            atom.opposite.opposite = atom
        return atom.opposite
