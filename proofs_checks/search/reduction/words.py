"""Rewriting words of matrices by the equations that are known."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from itertools import product
from typing import TYPE_CHECKING

from proofs_checks.kernel.core import MINUS_ONE, ONE, ZERO
from proofs_checks.kernel.polynomials import Polynomial, Word, Words, flipped, rank, traces, words
from proofs_checks.kernel.sorts import sort_of
from proofs_checks.search.reduction import polys
from proofs_checks.search.reduction.equations import Equation, solved
from proofs_checks.search.reduction.lemmas import Known, is_matrix_equation
from proofs_checks.search.steps import Step, once
from symbolic.terms import Term, apply, substitute, variable

if TYPE_CHECKING:
    from proofs_checks.search.reduction.normal import Normaliser

_ONE = polys.constant(1)
# Lemmas that say how a function of a matrix multiplies, by the name that they give the matrix.
_LAWS = {"inverse": [("inverse-symmetric", "S"), ("inverse", "M")], "sqrtm": [("square-root", "S")]}
_NESTED_LAWS = {("inverse", "sqrtm"): ("inverse-of-root", "S")}


@dataclass
class Rules:
    """An equation `E = 0` is kept as the theorem `inner(probe, E) = 0`."""

    symmetric: dict[Term, Known] = field(default_factory=dict)
    by_word: dict[Word, Known] = field(default_factory=dict)
    equations: list[Known] = field(default_factory=list)
    introduced: dict[Term, Term] = field(default_factory=dict)  # Inverses and roots, as they were first written.
    unoriented: list[Known] = field(default_factory=list)
    doubtful: set[Term] = field(default_factory=set)  # Not known to have a value. A copy tries them again.

    def copy(self) -> Rules:
        return Rules({**self.symmetric}, {**self.by_word}, [*self.equations], {**self.introduced}, [*self.unoriented])

    def plain(self, word: Word) -> Word:
        return tuple(a.args[0] if a.op == "transpose" and a.args[0] in self.symmetric else a for a in word)


def probe(matrix: Term) -> Term:
    return variable("probe'", "matrix", sort_of(matrix).args)


def base(letter: Term) -> Term:
    return letter.args[0] if letter.op == "transpose" else letter


def word_of(atom: Term) -> Word:
    [word] = words(atom.args[1])
    return word


def is_cyclic(word: Word) -> bool:
    return bool(word) and sort_of(word[0]).args[0] is not ONE


def readings(normal: Normaliser, word: Word) -> list[Word]:
    """The words that have the same trace."""
    both = [normal.rules.plain(it) for it in (word, flipped(word))]
    turns = range(len(word)) if is_cyclic(word) else [0]
    return list(dict.fromkeys(it[k:] + it[:k] for it in both for k in turns))


def against(equation: Known, matrix: Term) -> Known:
    """The equation, with the matrix for the probe."""
    point = {probe(matrix): matrix}
    return Known(
        substitute(equation.formula, point), once(lambda: Step("instance", [equation.proof()], *point, matrix))
    )


def spelt(normal: Normaliser, matrix: Term) -> Words:
    """Its normal form as a sum of words."""
    test, result = probe(matrix), dict[Word, Polynomial]()
    for monomial, c in normal.of(apply("inner", test, matrix)).items():
        [atom] = [atom for atom, _ in monomial if atom.op == "inner" and test in map(base, word_of(atom))]
        word = flipped(word_of(atom)) if test in word_of(atom) else word_of(atom)
        place = word.index(apply("transpose", test))
        result.setdefault(normal.rules.plain(word[place + 1 :] + word[:place]), {})[monomial - {(atom, 1)}] = c
    return result


def is_symmetric(normal: Normaliser, matrix: Term) -> bool:
    rows, columns = sort_of(matrix).args
    return rows is columns and spelt(normal, matrix) == spelt(normal, apply("transpose", matrix))


def _size(word: Word) -> tuple[int, int, list[int]]:
    """Of two words with one weight the shorter is the heavier, so that the inverse of a product is taken apart."""
    return sum(map(polys.weight, word)), -len(word), [2 * rank(base(a)) + (a.op == "transpose") for a in word]


def in_order(spelling: Words) -> list[tuple[Word, Polynomial]]:
    """The heaviest first. Putting both in the same longer word keeps two words' order, so that rewriting ends."""
    return sorted(spelling.items(), key=lambda it: _size(it[0]), reverse=True)


def matrix_of(spelling: Words, like: Term) -> Term:
    def summand(word: Word, poly: Polynomial) -> Term:
        product = polys.product_of(word, sort_of(like).args[0])
        return product if polys.value_of(poly) == 1 else apply("scale", polys.term_of(poly), product)

    if not spelling:
        return apply("scale", ZERO, variable("any'", "matrix", sort_of(like).args))
    return reduce(lambda a, b: apply("plus", a, b), (summand(*it) for it in in_order(spelling)))


def less(left: Term, right: Term) -> Term:
    return apply("plus", left, apply("scale", MINUS_ONE, right))


def is_difference(matrix: Term) -> bool:
    return matrix.op == "plus" and matrix.args[1].op == "scale" and matrix.args[1].args[0] is MINUS_ONE


def equality(normal: Normaliser, left: Term, right: Term) -> Known:
    """For two matrices with the same normal form."""
    return vanishing(normal, less(left, right))


def vanishing(normal: Normaliser, matrix: Term) -> Known:
    return against(normal.derived(apply("=", apply("inner", probe(matrix), matrix))), matrix)


def probed(normal: Normaliser, known: Known) -> Known | None:
    """From the language's form of a matrix equation."""
    lemma, matrix = normal.scope.effort.shelf.by_name.get("zero-matrix"), known.formula.args[0].args[0]
    if lemma is None:
        return None
    values = lemma.values({"A": probe(matrix), "B": matrix})
    needed = [substitute(condition, values) for condition in lemma.conditions]
    premises = [known.proof if formula is known.formula else normal.scope.side(formula) for formula in needed]
    return None if None in premises else lemma.given(values, [p for p in premises if p]).parts()[-1]


def learn(normal: Normaliser, equation: Known, may_complete: bool = True) -> None:
    """Turn the equation, and its transpose, into rules."""
    rules, matrix = normal.rules, equation.formula.args[0].args[1]
    spelling = spelt(normal, matrix)
    if letter := _symmetric_letter(spelling):
        rules.symmetric[letter] = _rule(normal, equation, (letter,))
        earlier, rules.by_word, rules.equations = rules.equations, {}, []
        normal.forget()
        for other in earlier:
            learn(normal, other)
        return
    leading = _leading(spelling, matrix)
    if leading is None:
        rules.unoriented += [equation] * bool(spelling)
        return
    flipped_matrix = apply("transpose", matrix)
    transposed = against(equation, apply("transpose", probe(flipped_matrix)))
    transposed = normal.derived(apply("=", apply("inner", probe(flipped_matrix), flipped_matrix)), [(_ONE, transposed)])
    pairs = {rules.plain(flipped(leading)): transposed, leading: equation}
    new = {word: _rule(normal, known, word) for word, known in pairs.items()}
    rules.by_word |= new
    rules.equations.append(equation)
    normal.memo = {atom: form for atom, form in normal.memo.items() if not _mentions(atom, form, leading)}
    normal.terms.clear()
    for word, rival in product(new, list(rules.by_word)) if may_complete else ():
        for first, second in dict.fromkeys([(word, rival), (rival, word)]):
            _complete(normal, first, second)
    if len(new) == 1 and spelt(normal, flipped_matrix) and may_complete:  # The word is its own transpose.
        learn(normal, transposed, False)


def _rule(normal: Normaliser, equation: Known, word: Word) -> Known:
    """The equation in normal form, with 1 for the word's coefficient."""
    matrix = equation.formula.args[0].args[1]
    spelling = spelt(normal, matrix)
    c = Fraction(polys.value_of(spelling.get(word, {})) or 1)
    unit = matrix_of({it: polys.scaled(1 / c, poly) for it, poly in spelling.items()}, matrix)
    return normal.derived(apply("=", apply("inner", probe(matrix), unit)), [(polys.constant(1 / c), equation)])


def _complete(normal: Normaliser, first: Word, second: Word) -> None:
    """Where the two overlap, a word can be rewritten in two ways, and the results are equal too."""
    rules = normal.rules.by_word
    for shared in range(1, min(len(first), len(second))):
        if first[-shared:] == second[:shared] and first in rules and second in rules:
            before, after = polys.product_of(first[:-shared]), polys.product_of(second[shared:])
            one, other = (rules[word].formula.args[0].args[1] for word in (first, second))
            matrix = less(apply("times", one, after), apply("times", before, other))
            if spelt(normal, matrix):
                left = against(rules[first], apply("times", probe(matrix), apply("transpose", after)))
                right = against(rules[second], apply("times", apply("transpose", before), probe(matrix)))
                parts = [(polys.constant(1), left), (polys.constant(-1), right)]
                learn(normal, normal.derived(apply("=", apply("inner", probe(matrix), matrix)), parts), False)


def _mentions(atom: Term, form: Equation | None, word: Word) -> bool:
    """Whether a rule for the word might change this normal form."""
    letters = {base(letter) for letter in word}
    return any(letters <= set(polys.closed_subterms(it)) for it in (polys.atoms(form.poly) if form else [atom]))


def _symmetric_letter(spelling: Words) -> Term | None:
    if len(spelling) != 2 or polys.total(spelling.values()) or any(len(word) != 1 for word in spelling):
        return None
    [(a,), (b,)] = spelling
    return base(a) if base(a) is base(b) and polys.value_of(spelling[a,]) else None


def _leading(spelling: Words, matrix: Term) -> Word | None:
    """A letter that the equation defines, or else its heaviest word that stays whole inside a trace."""
    usable = [
        word
        for word, poly in in_order(spelling)
        if word and polys.value_of(poly) and all(sort_of(a).args[0] is not ONE for a in word[1:])
    ]

    def is_defined(word: Word) -> bool:
        others = (*(a for w in spelling if w != word for a in w), *map(polys.term_of, spelling.values()))
        return len(word) == 1 and word[0].op in ("var", "call") and word[0] not in polys.closed_subterms(*others)

    if (first := next(iter(words(matrix)))) in usable and is_defined(first):
        return first
    whole = [word for word, _ in in_order(spelling) if all(sort_of(a).args[0] is not ONE for a in word[1:])]
    if usable and usable[0] == whole[0]:
        return usable[0]
    return next((word for word in usable if is_defined(word) and word[0].op == "var" and len(spelling) > 2), None)


def _introduce(normal: Normaliser, letter: Term, written: Term) -> None:
    """Learn the laws of an inverse or a root. They are stated for the matrix as it was written, whose form helps."""
    if letter in normal.rules.introduced or letter in normal.rules.doubtful or letter.op not in _LAWS:
        return
    normal.rules.introduced[letter] = written
    for name, parameter in _LAWS[letter.op]:
        if not _learn_law(normal, name, parameter, written.args[0]) and name == _LAWS[letter.op][-1][0]:
            normal.was_hindered = True
            del normal.rules.introduced[letter]
            normal.rules.doubtful.add(letter)
    if letter in normal.rules.introduced and (law := _NESTED_LAWS.get((letter.op, written.args[0].op))):
        _learn_law(normal, *law, written.args[0].args[0])


def _learn_law(normal: Normaliser, name: str, parameter: str, matrix: Term) -> bool:
    """Whether the lemma's conditions were shown."""
    lemma = normal.scope.effort.shelf.by_name.get(name)
    with normal.scope.effort.afresh():
        known = lemma and lemma.at(normal.scope, lemma.values({parameter: matrix}))
    for part in known.parts() if known else ():
        if is_matrix_equation(part.formula) and (equation := probed(normal, part)):
            learn(normal, equation)
    return known is not None


def _positions(word: Word, wanted: Word) -> Iterator[Word]:
    """What remains of the cycle, after each place where the wanted letters stand."""
    last = len(word) - 1 if is_cyclic(word) else len(word) - len(wanted)
    for start in range(last + 1 if len(wanted) <= len(word) else 0):
        turned = word[start:] + word[:start]
        if turned[: len(wanted)] == wanted:
            yield turned[len(wanted) :]


def _applied(atom: Term, equation: Known, rest: Word, is_flipped: bool = False) -> Equation | None:
    rows = sort_of(equation.formula.args[0].args[1]).args[0]
    context = polys.product_of(rest, rows)
    return solved(atom, against(equation, context if is_flipped else apply("transpose", context)))


def consequences(normal: Normaliser, atom: Term) -> Iterator[Known]:
    """What the equations that give no rule say of a trace."""
    word = word_of(atom)
    for equation in normal.rules.unoriented:
        matrix = equation.formula.args[0].args[1]
        for wanted in filter(None, spelt(normal, matrix)):
            for reading in dict.fromkeys(normal.rules.plain(it) for it in (word, flipped(word))):
                for rest in _positions(reading, wanted):
                    yield against(equation, apply("transpose", polys.product_of(rest, sort_of(matrix).args[0])))


def rewritten(normal: Normaliser, atom: Term) -> Equation | None:
    word, rules = word_of(atom), normal.rules
    for place, letter in enumerate(word):
        written, rest = base(letter), word[place + 1 :] + word[:place]
        if written.op in ("inverse", "sqrtm", "iterate", "call"):
            same = normal.with_normal_places(written) if written.op == "call" else None
            args = [normal.canonical(arg) for arg in written.args]
            if same is None:
                _introduce(normal, Term(written.op, tuple(args)), written)
            if same or args != list(written.args):
                equation = probed(normal, same or normal.with_arguments(written, args))
                if equation and (result := _applied(atom, equation, rest, letter is not written)):
                    return result
    # Of the two ways to read the word with no symmetric letter transposed, the lesser is the normal one.
    both = [(traces(rules.plain(it), ONE), it) for it in (word, flipped(word))] if word else []
    wrong = [
        (rank(target), [k for k, a in enumerate(it) if rules.plain((a,)) != (a,)], target, it) for [target], it in both
    ]
    if not wrong:
        return solved(atom, known) if (known := normal.lemma("trace-of-identity", d=atom.args[0].args[0])) else None
    _, places, target, word = min(wrong, key=lambda it: (it[0], len(it[1])))
    if target is not atom:
        place = places[0]
        return _applied(atom, rules.symmetric[base(word[place])], word[place + 1 :] + word[:place])
    for wanted, equation in rules.by_word.items():
        for reading in (word, flipped(word)):
            for rest in _positions(reading, wanted):
                result = _applied(atom, equation, rest)
                if result and (len(wanted) == 1 or _descends(rules, atom, result.poly)):
                    return result
    return None


def _descends(rules: Rules, atom: Term, poly: Polynomial) -> bool:
    """A cycle has no first letter, so a rule such as `A*B = B*A` could turn it round for ever."""

    def height(trace: Term) -> tuple[int, int, list[int]]:
        both = [rules.plain(it) for it in (word_of(trace), flipped(word_of(trace)))]
        turns = [it[k:] + it[:k] for it in both for k in range(len(it))] or [()]
        probed = [it for it in turns if it and it[0].op == "transpose" and it[0].args[0] is probe(it[0].args[0])]
        return min(map(_size, probed or turns))

    return all(
        height(other) < height(atom)
        for other in polys.atoms(poly)
        if other.op == "inner" and _is_probed(other) == _is_probed(atom)
    )


def _is_probed(atom: Term) -> bool:
    return any(base(letter) is probe(base(letter)) for letter in word_of(atom))
