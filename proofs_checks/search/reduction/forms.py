"""Quadratic forms that a lemma says are not negative, and the words to put into them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from proofs_checks.kernel.core import ONE, negative
from proofs_checks.kernel.polynomials import Word
from proofs_checks.kernel.sorts import sort_of
from proofs_checks.search.reduction import polys, words
from proofs_checks.search.reduction.effort import Unproved
from proofs_checks.search.reduction.lemmas import Known
from proofs_checks.search.steps import Step, once
from symbolic.terms import Term, apply, number

if TYPE_CHECKING:
    from proofs_checks.search.reduction.scope import Scope

_MOST_WORDS = 30


class Form(NamedTuple):
    """`inner(z, matrix*z) >= 0` is a part of what the lemma shows, at these values and with z for its `argument`."""

    matrix: Term
    lemma: str
    argument: str
    values: tuple[tuple[str, Term], ...] = ()
    part: int = -1

    @property
    def size(self) -> Term:
        return sort_of(self.matrix).args[0]

    def between(self, left: Term, right: Term) -> Term:
        return apply("inner", left, apply("times", self.matrix, right))

    def instance(self, scope: Scope, z: Term) -> Known | None:
        """The lemma's conditions depend on z only by its sizes."""
        lemma = scope.effort.shelf.by_name.get(self.lemma)
        known = lemma and lemma.at(scope, lemma.values({**dict(self.values), self.argument: z}))
        return known.parts()[self.part] if known else None

    def at(self, scope: Scope, z: Term) -> Known:
        formula = apply(">=", self.between(z, z))

        def build() -> Step:
            if (known := self.instance(scope, z)) is None:
                raise Unproved(formula)
            return scope.normal.derived(formula, [(polys.constant(1), known)]).proof()

        return Known(formula, once(build))


def forms_for(scope: Scope, atoms: Sequence[Term], vectors: Sequence[Word]) -> list[Form]:
    """Lengths, psd matrices, and what makes each eigenvalue and singular value among the atoms an extreme one."""
    sizes = dict.fromkeys(sort_of(word[0]).args[0] for word in vectors)
    found = [Form(apply("identity", size), "square-nonnegative", "A") for size in sizes]
    matrices = [words.base(letter) for word in vectors for letter in word]
    matrices += [inner for it in matrices if it.op == "inverse" for word in _inverted(scope, it) for inner in word]
    symmetric = [it for it in matrices if it in scope.normal.rules.symmetric and it.op != "inverse"]
    signed = [atom for known in scope.signs for atom in polys.atoms(scope.poly(known))]
    for matrix in dict.fromkeys([*symmetric, *(atom.args[0] for atom in (*atoms, *signed) if atom.op == "eig")]):
        found.append(Form(matrix, "psd-form", "A", (("P", matrix),)))
    return found + [form for atom in atoms if atom.op in ("eig", "op", "sv") for form in _extreme(scope, atom)]


def _extreme(scope: Scope, atom: Term) -> Iterator[Form]:
    matrix, *place = atom.args
    rows, columns = sort_of(matrix).args
    flipped = apply("transpose", matrix)

    def gap(sign: int, level: Term, other: Term) -> Term:
        """`level - other` or its negative."""
        diagonal = apply("scale", level if sign > 0 else negative(level), apply("identity", sort_of(other).args[0]))
        return apply("plus", diagonal, apply("scale", number(-sign), other))

    if atom.op == "eig":
        for part, sign, end in ((-2, -1, rows), (-1, 1, ONE)):
            if place == [end]:
                yield Form(gap(sign, atom, matrix), "rayleigh", "A", (("S", matrix),), part)
    elif atom.op == "sv":
        square, gram = apply("mul", atom, atom), apply("times", flipped, matrix)
        if place == [columns]:
            yield Form(gap(-1, square, gram), "least-singular-value-squared", "C", (("A", matrix),))
    else:
        is_symmetric = words.is_symmetric(scope.normal, matrix)
        for it in (matrix, flipped)[: 2 - is_symmetric]:
            square = apply("mul", *[apply("op", it)] * 2)
            yield Form(
                gap(1, square, apply("times", apply("transpose", it), it)), "fro-product-squared", "C", (("A", it),)
            )
        for part, other in ((-2, apply("scale", number(-1), matrix)), (-1, matrix)) if is_symmetric else ():
            yield Form(gap(1, atom, other), "form-by-op", "A", (("M", matrix),), part)


def _inverted(scope: Scope, inverse: Term) -> list[Word]:
    return list(words.spelt(scope.normal, inverse.args[0]))


def vectors_in(scope: Scope, atoms: Sequence[Term]) -> list[Word]:
    """The ends of the words of these traces and lengths, the shortest first."""
    found: list[Word] = []
    for atom in atoms:
        if atom.op == "inner":
            for word in words.readings(scope.normal, words.word_of(atom)):
                starts = range(0 if words.is_cyclic(word) else 1, len(word))
                found += [word[k:] for k in starts if 2 * k + 1 >= len(word) or words.base(word[k]).op == "inverse"]
    # Rewriting hides the terms of `inner(z, V*z)` for a z that starts with `inverse(V)`.
    for word in [word for word in found if word[0].op == "inverse"]:
        halves = (part[len(part) // 2 :] for part in _inverted(scope, word[0]) if len(part) > 1)
        found += [half + word for half in halves if sort_of(half[0]).args[0] is not ONE]
    return sorted(dict.fromkeys(found), key=len)[:_MOST_WORDS]
