"""Other ways to write an atom, under which more lemmas match it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial, reduce
from typing import TYPE_CHECKING

from proofs_checks.kernel.polynomials import Monomial, Word, flipped
from proofs_checks.kernel.sorts import sort_of
from proofs_checks.search.reduction import polys, words
from symbolic.terms import Term, apply, number

if TYPE_CHECKING:
    from proofs_checks.search.reduction.normal import Normaliser

NORMS = ("fro", "op", "l1", "linf")
_LONGEST_SPLIT = 4
_MOST_PIECES = 60

_Rows = dict[tuple[Word, Monomial], polys.Number]


def _times(*matrices: Term | Word) -> Term:
    factors = [polys.product_of(it) if isinstance(it, tuple) else it for it in matrices if it != ()]
    return reduce(lambda right, left: apply("times", left, right), reversed(factors))


def _plus(matrices: Sequence[Term]) -> Term:
    return reduce(partial(apply, "plus"), matrices)


def for_trace(normal: Normaliser, atom: Term, measured: Sequence[Term]) -> Iterator[Term]:
    """Inner products that have this trace as a term. `measured` are the sums of words whose norms are spoken of."""
    word = words.word_of(atom)

    def inner(left: Word, *right: Term | Word) -> Term:
        return apply("inner", polys.product_of(normal.rules.plain(flipped(left))), _times(*right))

    for reading in words.readings(normal, word):
        if words.is_cyclic(word) and len(word) == 2:
            yield apply("inner", apply("identity", sort_of(reading[0]).args[0]), polys.product_of(reading))
        for cut in range(1, len(word)):
            left, right = reading[:cut], reading[cut:]
            mirror = normal.rules.plain(flipped(left))
            if right[-cut:] == mirror:
                yield inner(left, right[:-cut], mirror)
            elif len(word) <= _LONGEST_SPLIT and (cut == 1 or words.is_cyclic(word)):
                yield inner(left, right)
        for matrix in measured:
            for part in words.spelt(normal, matrix):
                for start in range(1, len(word) - len(part) + 1) if part else ():
                    left, right = reading[:start], reading[start + len(part) :]
                    if reading[start : start + len(part)] == part and not (right and words.is_cyclic(word)):
                        yield inner(left, matrix, right)


def regrouped(normal: Normaliser, atom: Term, measured: Sequence[Term]) -> Iterator[Term]:
    """A norm, with its argument as a sum of products that each have one of the measured matrices as a factor."""
    [matrix] = atom.args
    spelling = words.spelt(normal, matrix)
    own = spelling.keys()
    others = [it for it in measured if words.spelt(normal, it).keys() != own]
    factors = [(it, words.spelt(normal, it)) for other in others for it in (other, apply("transpose", other))]
    if not factors or (len(spelling) < 2 and not any(parts.keys() & {(), *own} for _, parts in factors)):
        return

    def rows(piece: Term) -> _Rows:
        return {(word, m): c for word, poly in words.spelt(normal, piece).items() for m, c in poly.items()}

    target = rows(matrix)
    pending, pieces = list(target), dict[Term, _Rows]()
    for word, monomial in pending:
        for factor, parts in factors:
            for part in (part for part in parts if part):
                for start in (k for k in range(len(word)) if word[k : k + len(part)] == part):
                    piece = _times(word[:start], factor, word[start + len(part) :])
                    piece = apply("scale", polys.term_of({monomial: 1}), piece) if monomial else piece
                    if piece not in pieces and len(pieces) < _MOST_PIECES:
                        pieces[piece] = rows(piece)
                        pending += [
                            key for key in pieces[piece] if key not in pending and len(key[0]) <= max(map(len, own)) + 1
                        ]
    bare: dict[Term, _Rows] = {words.matrix_of({word: {m: 1}}, matrix): {(word, m): 1} for word, m in pending}
    new = dict(list(bare.items())[len(target) :])  # Its own words come last, or it would be written as itself.
    for offered in [pieces, pieces | new, pieces | bare][: 2 + (len(target) > 1)] if pieces else ():
        columns = [{key: sign * c for key, c in column.items()} for column in offered.values() for sign in (1, -1)]
        if (weights := polys.weights_for(columns, target)) is not None:
            signed = [weights[2 * k] - weights[2 * k + 1] for k in range(len(offered))]
            used = [(c, it) for c, it in zip(signed, offered, strict=True) if c]
            summands = {it: it if c == 1 else apply("scale", number(c), it) for c, it in used}
            groups = ([term for it, term in summands.items() if (it in pieces) == kind] for kind in (True, False))
            yield apply(atom.op, _plus([_plus(group) for group in groups if group]))
            return


def factored(normal: Normaliser, matrix: Term) -> Term | None:
    """A sum of words with their common scalar factor, and the letters that they all start or end with, taken out."""
    spelling = words.spelt(normal, matrix)
    if len(spelling) < 2:
        return None
    shortest = min(spelling, key=len)
    left = max(
        (shortest[:k] for k in range(len(shortest) + 1) if all(w[:k] == shortest[:k] for w in spelling)), key=len
    )
    ends = (shortest[k:] for k in range(len(left), len(shortest) + 1))
    right = next(end for end in ends if all(word[len(word) - len(end) :] == end for word in spelling))
    first = polys.ordered(spelling[shortest])[0]
    ratios = {word: Fraction(poly.get(first[0], 0)) / first[1] for word, poly in spelling.items()}
    is_scaled = first[0] and all(
        polys.scaled(ratios[word], spelling[shortest]) == poly for word, poly in spelling.items()
    )
    if not left and not right and not is_scaled:
        return None
    factor = polys.term_of(spelling[shortest])
    spelling = {word: polys.constant(ratio) for word, ratio in ratios.items()} if is_scaled else spelling
    rows = sort_of(left[-1]).args[1] if left else sort_of(matrix).args[0]
    inside = {word[len(left) : len(word) - len(right)]: poly for word, poly in spelling.items()}
    product = _times(left, words.matrix_of(inside, apply("identity", rows)), right)
    return apply("scale", factor, product) if is_scaled else product


def halved(normal: Normaliser, matrix: Term) -> Iterator[Term]:
    """Each way to write it as a product of two, with its inverses as they were written."""
    for whole in filter(None, (matrix, factored(normal, matrix))):
        factors = [normal.rules.introduced.get(it, it) for it in _factors(whole)]
        for cut in range(1, len(factors)):
            yield apply("times", polys.product_of(tuple(factors[:cut])), polys.product_of(tuple(factors[cut:])))


def _factors(matrix: Term) -> list[Term]:
    return [it for arg in matrix.args for it in _factors(arg)] if matrix.op == "times" else [matrix]
