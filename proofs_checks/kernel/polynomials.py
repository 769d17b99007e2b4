"""Polynomials over the rationals in syntactic atoms. Nothing here cancels, factors or asks for a sign.

An inner product of matrices is multiplied out too, into traces of words. A word is the same atom from whichever letter
it starts and in either direction, and it falls into factors wherever a size is 1.
"""

from fractions import Fraction
from functools import reduce
from zlib import crc32

from proofs_checks.kernel.core import ONE
from proofs_checks.kernel.refusal import require
from proofs_checks.kernel.sorts import is_natural, sort_of
from proofs_checks.kernel.work import arithmetic, remembered, size, spend
from symbolic.terms import Term, apply

MAX_PRODUCT = 1_000_000  # Pairs of monomials in one multiplication.
MAX_COEFFICIENT_BITS = 1 << 18
MAX_DEGREE, MAX_DEGREE_OF_SUM = 10_000, 64  # A higher power is an atom.
_TOO_MANY_TERMS = f"a product has more than {MAX_PRODUCT:,} terms"
_TOO_MANY_BITS = f"a coefficient has more than {MAX_COEFFICIENT_BITS:,} bits"

Monomial = frozenset[tuple[Term, int]]
Polynomial = dict[Monomial, int | Fraction]
UNIT: Monomial = frozenset()
MAX_WORD = 64
Word = tuple[Term, ...]  # Each letter is a matrix that cannot be multiplied out, or the transpose of one.
Words = dict[Word, Polynomial]


def _include(total: Polynomial, monomial: Monomial, c: int | Fraction) -> None:
    if monomial in total:
        spend(arithmetic(size(total[monomial]), size(c)) + len(monomial) // 16)
        c += total[monomial]
    total[monomial] = c


def times(left: Polynomial, right: Polynomial) -> Polynomial:
    require(len(left) * len(right) <= MAX_PRODUCT, _TOO_MANY_TERMS)
    bits = max(map(size, left.values()), default=0), max(map(size, right.values()), default=0)
    require(sum(bits) <= MAX_COEFFICIENT_BITS, _TOO_MANY_BITS)
    atoms = max(map(len, left), default=0) + max(map(len, right), default=0)
    spend((1 + len(left)) * (1 + len(right)) * (1 + atoms // 4 + arithmetic(*bits)))
    if len(left) == 1 and (factor := left.get(UNIT)):
        return {monomial: c if factor == 1 else factor * c for monomial, c in right.items() if c}
    total: Polynomial = {}
    for first, a in left.items():
        for second, b in right.items():
            powers = dict(first)
            for atom, power in second:
                powers[atom] = powers.get(atom, 0) + power
            monomial = frozenset(powers.items())
            _include(total, monomial, a * b)
    return {monomial: c for monomial, c in total.items() if c}


def _power(base: Polynomial, exponent: int) -> Polynomial:
    if exponent <= 1:
        return base if exponent else {UNIT: 1}
    half = _power(base, exponent // 2)
    return times(times(half, half), base) if exponent % 2 else times(half, half)


def flipped(word: Word) -> Word:
    return tuple(a.args[0] if a.op == "transpose" else apply("transpose", a) for a in reversed(word))


def _joined(left: Words, right: Words) -> Words:
    total: Words = {}
    for first, a in left.items():
        for second, b in right.items():
            require(len(first) + len(second) <= MAX_WORD, f"a product has more than {MAX_WORD} matrices")
            for monomial, c in times(a, b).items():
                _include(total.setdefault(first + second, {}), monomial, c)
    return total


@remembered
def words(matrix: Term) -> Words:
    """The matrix as a sum of words, each with a scalar coefficient, which may be 0. The empty word is the identity."""
    match matrix.op, matrix.args:
        case "identity", _:
            return {(): {UNIT: 1}}
        case "plus", [a, b]:
            total = _joined(words(a), {(): {UNIT: 1}})
            for word, coefficient in words(b).items():
                spend(len(coefficient))
                for monomial, c in coefficient.items():
                    _include(total.setdefault(word, {}), monomial, c)
            return total
        case "times", [a, b]:
            return _joined(words(a), words(b))
        case "scale", [c, a]:
            return _joined({(): polynomial(c)}, words(a))
        case "transpose", [a]:
            spend(MAX_WORD * len(words(a)))
            return {flipped(word): coefficient for word, coefficient in words(a).items()}
    return {(matrix,): {UNIT: 1}}


@remembered
def rank(term: Term) -> int:
    """A number to choose among equal words by. Any choice is sound, and this one is the same in every run."""
    text = repr((term.op, term.value if term.op != "num" else hash(term.value), *map(rank, term.args)))
    spend(2 + len(term.args) + len(text) // 256)
    return crc32(text.encode())


def traces(word: Word, size_if_empty: Term) -> list[Term]:
    """Atoms whose product is the trace of a square word."""
    spend(4 * (1 + len(word)) ** 2)
    if not word:
        return [] if size_if_empty is ONE else [apply("inner", *[apply("identity", size_if_empty)] * 2)]
    starts = [place for place, letter in enumerate(word) if sort_of(letter).args[0] is ONE]
    if starts:
        ends = [*starts[1:], starts[0] + len(word)]
        spellings = [[(word + word)[start:end]] for start, end in zip(starts, ends, strict=True)]
    else:
        spellings = [[word[place:] + word[:place] for place in range(len(word))]]
    chosen = [min([*equal, *map(flipped, equal)], key=lambda it: list(map(rank, it))) for equal in spellings]
    products = [reduce(lambda a, b: apply("times", a, b), letters) for letters in chosen]
    return [apply("inner", apply("identity", sort_of(product).args[0]), product) for product in products]


@remembered
def polynomial(term: Term) -> Polynomial:
    """The term multiplied out. Results are shared: do not change them."""
    spend(1 + len(term.args))
    total: Polynomial = {}
    match term.op:
        case "num":
            return {UNIT: term.value.numerator if term.value.denominator == 1 else term.value} if term.value else {}
        case "add":
            for arg in term.args:
                summand = polynomial(arg)
                spend(len(summand))
                for monomial, c in summand.items():
                    _include(total, monomial, c)
            return {monomial: c for monomial, c in total.items() if c}
        case "mul":
            for place, arg in enumerate(term.args):
                total = times(total, polynomial(arg)) if place else polynomial(arg)
            return total
        case "pow" if is_natural(term.args[1]):
            base, exponent = polynomial(term.args[0]), int(term.args[1].value)
            if exponent <= (MAX_DEGREE_OF_SUM if len(base) > 1 else MAX_DEGREE):
                return _power(base, exponent)
        case "inner":
            for word, summand in _joined(words(apply("transpose", term.args[0])), words(term.args[1])).items():
                for atom in traces(word, sort_of(term.args[1]).args[1]):
                    summand = times(summand, {frozenset([(atom, 1)]): 1})
                for monomial, c in summand.items():
                    _include(total, monomial, c)
            return {monomial: c for monomial, c in total.items() if c}
    return {frozenset([(term, 1)]): 1}


def constant_value(term: Term) -> int | Fraction | None:
    """The number that the term multiplies out to, if it does."""
    expanded = polynomial(term)
    return expanded.get(UNIT, 0) if expanded.keys() <= {UNIT} else None
