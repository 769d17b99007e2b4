"""Completing squares: more products for the linear program, each a quadratic form at a combination of words.

A block is one form times one multiplier that is not negative. Its basis has the words, each times a monomial, whose
own squares have a term in common with the goal, with a hypothesis, or with an earlier square.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import combinations_with_replacement, product
from typing import NamedTuple

from proofs_checks.kernel.core import HALF, ONE
from proofs_checks.kernel.polynomials import Monomial, Polynomial, Word, Words
from proofs_checks.kernel.sorts import sort_of
from proofs_checks.search import grams
from proofs_checks.search.algebra import TooLarge
from proofs_checks.search.reduction import logic, polys, words
from proofs_checks.search.reduction.equations import eliminated
from proofs_checks.search.reduction.forms import Form, forms_for, vectors_in
from proofs_checks.search.reduction.lemmas import Known
from proofs_checks.search.reduction.products import Column, Fact, Products
from proofs_checks.search.steps import Proof, once
from symbolic.terms import Term, apply

_ROUNDS = 3
_MOST_ELEMENTS = 90
_LARGEST_BASIS = 16
_MOST_MULTIPLIERS = 6
_MOST_COLUMNS = 300
_MOST_TERMS = 400

Element = tuple[Monomial, Word]


class Block(NamedTuple):
    form: Form
    columns: Term
    weight: Monomial
    multiplier: int | None  # The place of a fact.

    def matrix(self, word: Word) -> Term:
        return polys.product_of(word, self.columns)


class Squares(Products):
    """Here the square of a length is written out as traces."""

    def proof(self, formula: Term, most: int) -> Proof | None:
        with suppress(TooLarge):
            return self._with_squares(formula, most)
        return None

    def _with_squares(self, formula: Term, most: int) -> Proof | None:
        goal = self._form(formula.args[0])
        ops = {atom.op for atom in polys.opaque_parts(polys.term_of(goal))}
        bases = self._bases(goal) if "inner" in ops or not ops else {}
        if not bases:
            return None
        tables = {block: self._table(block, basis) for block, basis in bases.items()}
        own = (polys.scaled(-1, table[k][k]) for table in tables.values() for k in range(len(table)))
        others = [eliminated(poly, self.synonyms.get)[0] for poly in own]
        columns = self.columns(self.reduced(formula.args[0]), min(most, _MOST_COLUMNS), others)
        columns += self._multiples(
            dict.fromkeys([*goal, *(m for table in tables.values() for k, line in enumerate(table) for m in line[k])])
        )
        columns = [it._replace(poly=poly) for it in columns if (poly := self._expanded(it.poly)[0])]
        bases, tables, columns = _balanced(goal, bases, tables, columns)
        for roots in self._guesses(goal, columns, list(tables.values())):
            squares = [
                self._square(block, bases[block], tables[block], root)
                for block, own in zip(tables, roots, strict=True)
                for root in own
            ]
            if proof := self.combination(formula, goal, [*columns, *squares]):
                return proof
        return None

    def by_traces(self, formula: Term, splits: int) -> Proof | None:
        """As a goal of its own, so that lemmas are gathered about the traces in the squares of its lengths."""
        poly = self.scope.normal.of(formula.args[0])
        expanded, equations = self._expanded(poly)
        if not splits or len(expanded) <= len(poly):
            return None
        goal = apply(formula.op, polys.term_of(expanded))
        proof = self.scope.attempt(goal, splits - 1)
        return proof and self.scope.normal.derived(formula, [(polys.constant(1), Known(goal, proof)), *equations]).proof

    def _expanded(self, poly: Polynomial) -> tuple[Polynomial, list[tuple[Polynomial, Known]]]:
        """With the weighted equations that were taken away."""
        parts = []
        while pairs := [(m, a) for m in poly for a, power in polys.factors(m) if power > 1 and self._length(a)]:
            new = [({polys.without(m, atom, atom): poly[m]}, self._length(atom)) for m, atom in dict(pairs).items()]
            parts += [(weight, known) for weight, known in new if known]
            taken = (polys.times(weight, self.scope.poly(known)) for weight, known in new if known)
            poly = polys.difference(poly, polys.total(taken))
            self.scope.effort.spend(len(poly) / 1000)
            if len(poly) > _MOST_TERMS:
                raise TooLarge
        return poly, parts

    def _length(self, atom: Term) -> Known | None:
        """The equation of its square, if it is a length or a root."""
        is_root = atom.op == "pow" and atom.args[1] is HALF
        if (is_root or atom.op == "fro") and atom not in self._lengths:
            lemma, [argument, *_] = self.scope.normal.lemma, atom.args
            known = lemma("root", a=argument) if is_root else lemma("frobenius", A=argument)
            is_plain = known and self.scope.poly(known).get(polys.monomial_of(atom, 2)) == 1
            self._lengths[atom] = known if is_plain else None
        return self._lengths.get(atom)

    @cached_property
    def _lengths(self) -> dict[Term, Known | None]:
        return {}

    def _equations(self, poly: Polynomial) -> list[tuple[Polynomial, Known]]:
        reduced, synonyms = eliminated(poly, self.synonyms.get)
        return [*synonyms, *self._expanded(reduced)[1]]

    def _form(self, term: Term) -> Polynomial:
        return self._expanded(self.reduced(term))[0]

    def _guesses(
        self, goal: Polynomial, columns: Sequence[Column], tables: Sequence[grams.Table]
    ) -> Iterator[list[list[grams.Root]]]:
        yield [grams.pairs(len(table)) for table in tables]
        if any(len(table) > 1 for table in tables):
            self.scope.effort.spend(5 + (len(columns) + sum(len(table) ** 2 for table in tables)) / 20)
            if roots := grams.roots(goal, [column.poly for column in columns], tables):
                yield roots

    @cached_property
    def _hypotheses(self) -> list[Fact]:
        return [fact for fact in map(self.fact, self.scope.signs) if len(fact.poly) > 1]

    @cached_property
    def _multipliers(self) -> list[Fact]:
        """The inequalities that speak of no length and no trace."""
        found = [it for it in self._hypotheses if it.sign != "=" and not any(map(_is_quadratic, polys.atoms(it.poly)))]
        sizes = {size for it in self.given for x in it.formula.variables for size in x.args}
        return [it for it in found if not sizes.issuperset(polys.atoms(it.poly))][-_MOST_MULTIPLIERS:]

    @cached_property
    def _quadratics(self) -> list[Fact]:
        """The hypotheses about lengths and traces, with both sides squared where they compare lengths."""
        found = []
        for fact in (it for it in self._hypotheses if any(map(_is_quadratic, polys.atoms(it.poly)))):
            has_length = any(atom.op == "fro" and power % 2 for monomial in fact.poly for atom, power in monomial)
            if has_length and fact.sign != "=" and all(map(self.is_nonnegative, fact.poly)):
                both = polys.term_of({m: max(c, -c) for m, c in fact.poly.items()})
                if proof := super().proof(apply(">=", both), _MOST_COLUMNS):
                    factors = [fact.known.proof, proof]
                    formula = apply(">=", apply("mul", ONE, fact.known.formula.args[0], both))
                    fact = self.fact(Known(formula, once(partial(logic.from_rule, "product", factors))))
            found.append(fact._replace(poly=self._expanded(fact.poly)[0]))
        return found

    def _multiples(self, monomials: Iterable[Monomial]) -> list[Column]:
        """The multiples of those hypotheses that have one of these terms."""
        found: dict[object, Column] = {}
        for monomial, (place, fact) in product(monomials, enumerate(self._quadratics)):
            divisors = (m for m in fact.poly if fact.sign != "=" and any(_is_quadratic(atom) for atom, _ in m))
            for rest in (rest for it in divisors if (rest := polys.divided(monomial, it)) is not None):
                for weight, multiplier, root in self._split(rest):
                    factor = polys.merged(weight, polys.merged(root, root))
                    others = () if multiplier is None else (self._multipliers[multiplier],)
                    if (key := (place, multiplier, factor)) not in found and len(found) < _MOST_COLUMNS:
                        poly = polys.product([{factor: 1}, fact.poly, *(it.poly for it in others)])
                        found[key] = Column(poly, {factor: 1}, (fact, *others))
        return list(found.values())

    def _wanted(self, goal: Polynomial) -> list[Monomial]:
        """The terms of the goal, of the hypotheses, and of the multiples of hypotheses that meet the goal."""
        multiples = (self._expanded(it.poly)[0] for it in self._multiples(goal) if len(it.facts) == 1)
        return list(
            dict.fromkeys(m for poly in (goal, *(it.poly for it in self._quadratics), *multiples) for m in poly)
        )

    def _bases(self, goal: Polynomial) -> dict[Block, list[Element]]:
        wanted, bases = self._wanted(goal), dict[Block, list[Element]]()
        diagonals = list(self._diagonals(polys.atoms(dict.fromkeys(wanted, 1))))
        has_inverse = any(letter.op == "inverse" for _, _, word, _ in diagonals for letter in word)
        seen, highest = set(wanted), max(map(polys.degree, wanted), default=0) + 2 * has_inverse
        for _ in range(_ROUNDS):
            latest, wanted = wanted, []
            for form, columns, word, poly in diagonals:
                rests = (polys.divided(m, own) for own in poly for m in latest if own or _is_along(m, word))
                for weight, multiplier, factor in (
                    it for rest in rests if rest is not None for it in self._split(rest)
                ):
                    block, element = Block(form, columns, weight, multiplier), (factor, word)
                    basis = bases.get(block, [])
                    if element in basis or len(basis) >= _LARGEST_BASIS:
                        continue
                    square = self._entry(block, element, element)
                    if (
                        max(map(polys.degree, square), default=0) <= highest
                        and sum(map(len, bases.values())) < _MOST_ELEMENTS
                    ):
                        bases[block] = [*basis, element]
                        wanted += [m for m in square if m not in seen]
                        seen.update(square)
        return bases

    def _diagonals(self, atoms: list[Term]) -> Iterator[tuple[Form, Term, Word, Polynomial]]:
        """Each form at each word that fits it, with the number of columns of that word."""
        scope = self.scope
        vectors = vectors_in(scope, atoms)
        given = [atom for fact in self._hypotheses for atom in polys.atoms(fact.poly)]
        for form in forms_for(scope, list(dict.fromkeys([*atoms, *given])), vectors):
            fitting = [word for word in vectors if sort_of(word[0]).args[0] is form.size]
            shaped = [(sort_of(word[-1]).args[1], word) for word in fitting]
            shaped += [(form.size, ())] * any(columns is form.size is not ONE for columns, _ in shaped)
            holds = {it: form.instance(scope, polys.product_of(word, it)) for it, word in dict(shaped).items()}
            for columns, word in (pair for pair in shaped if holds[pair[0]]):
                z = polys.product_of(word, columns)
                yield form, columns, word, self._form(form.between(z, z))

    def _split(self, monomial: Monomial) -> Iterator[tuple[Monomial, int | None, Monomial]]:
        """As a weight that is not negative, times a term of a multiplier or of none, times a square."""
        options: list[tuple[int | None, Monomial | None]] = [(None, monomial)]
        options += [(k, polys.divided(monomial, m)) for k, it in enumerate(self._multipliers) for m in it.poly]
        for multiplier, rest in options:
            if rest is not None and self.is_nonnegative(rest):
                weight = frozenset((atom, 1) for atom, power in rest if power % 2)
                yield weight, multiplier, frozenset((atom, power // 2) for atom, power in rest if power > 1)

    def _entry(self, block: Block, first: Element, second: Element) -> Polynomial:
        left, right = block.matrix(first[1]), block.matrix(second[1])
        factor: Polynomial = {polys.merged(block.weight, polys.merged(first[0], second[0])): 1}
        others = [] if block.multiplier is None else [self._multipliers[block.multiplier].poly]
        return self._expanded(polys.product([factor, self._form(block.form.between(left, right)), *others]))[0]

    def _table(self, block: Block, basis: Sequence[Element]) -> grams.Table:
        self.scope.effort.spend(len(basis) ** 2 / 50)
        places = range(len(basis))
        half = {(i, j): self._entry(block, basis[i], basis[j]) for i, j in combinations_with_replacement(places, 2)}
        return [[half[min(i, j), max(i, j)] for j in places] for i in places]

    def _square(self, block: Block, basis: Sequence[Element], table: grams.Table, root: grams.Root) -> Column:
        used = [(k, int(c) if c.denominator == 1 else c) for k, c in enumerate(root) if c]
        poly = polys.total(polys.scaled(a * b, table[i][j]) for i, a in used for j, b in used)
        spelling: Words = {}
        for k, c in used:
            spelling.setdefault(basis[k][1], {})[basis[k][0]] = c
        own = Fact(poly, block.form.at(self.scope, words.matrix_of(spelling, block.matrix(basis[0][1]))))
        others = () if block.multiplier is None else (self._multipliers[block.multiplier],)
        return Column(poly, {block.weight: 1}, (own, *others))


def _is_quadratic(atom: Term) -> bool:
    return atom.op in ("fro", "inner")


def _is_along(monomial: Monomial, word: Word) -> bool:
    """Whether it has the square of a component along this vector. That is the only trace that a unit vector leaves."""
    squared = (atom for atom, power in monomial if atom.op == "inner" and power > 1)
    return any(set(word) <= set(map(words.base, words.word_of(atom))) for atom in squared)


def _balanced(
    goal: Polynomial, bases: dict[Block, list[Element]], tables: dict[Block, grams.Table], columns: list[Column]
) -> tuple[dict[Block, list[Element]], dict[Block, grams.Table], list[Column]]:
    """Without the elements and columns that have a term which nothing can cancel."""
    while True:
        own = [table[k][k] for table in tables.values() for k in range(len(table))]
        own += [polys.scaled(-1, goal), *(column.poly for column in columns)]
        signs = {(m, c > 0) for poly in own for m, c in poly.items()}
        crossed = {m for table in tables.values() for k, line in enumerate(table) for poly in line[:k] for m in poly}
        cancels = partial(_cancels, signs, crossed)
        kept = {block: [k for k in range(len(it)) if cancels(it[k][k])] for block, it in tables.items()}
        useful = [column for column in columns if cancels(column.poly)]
        if len(useful) + sum(map(len, kept.values())) == len(own) - 1:
            return bases, tables, columns
        bases = {block: [bases[block][k] for k in places] for block, places in kept.items() if places}
        tables = {block: [[tables[block][i][j] for j in kept[block]] for i in kept[block]] for block in bases}
        columns = useful


def _cancels(signs: set[tuple[Monomial, bool]], crossed: set[Monomial], poly: Polynomial) -> bool:
    return all(m in crossed or (m, c < 0) in signs for m, c in poly.items())
