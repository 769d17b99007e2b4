"""Normal forms of the kernel's polynomials under what is known, with proofs.

Each atom is rewritten until no rule applies. A matrix has the normal form of its inner product with a probe,
a variable about which nothing is known.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from proofs_checks.kernel.core import ONE, compare, negative
from proofs_checks.kernel.evaluation import Evaluation
from proofs_checks.kernel.polynomials import Monomial, Polynomial, polynomial, times
from proofs_checks.kernel.refusal import Refusal
from proofs_checks.kernel.sorts import REAL, SIGNS, is_integer, is_matrix, is_number, sort_of
from proofs_checks.search.algebra import TooLarge
from proofs_checks.search.reduction import expectations, polys, sums, words
from proofs_checks.search.reduction.lemmas import Known, conjuncts
from proofs_checks.search.signs import closed_sign
from proofs_checks.search.steps import Step, congruent, once
from symbolic.terms import Term, apply, bind, instantiate, number, rewrite, variable

if TYPE_CHECKING:
    from proofs_checks.search.reduction.scope import Scope

MAX_DEPTH = 150
MAX_TERMS = 3000
_PRECISIONS = (64, 512)
_HOMOGENEOUS = ("abs", "fro", "op", "l1", "linf")

Weighted = tuple[Polynomial, Step]


class Equation(NamedTuple):
    """An atom equals `poly`. The formula of `known` multiplies out to their difference, divided by `factor`."""

    poly: Polynomial
    factor: Fraction
    known: Known


def solved(atom: Term, known: Known) -> Equation | None:
    """If the atom is a term of the equation, and occurs nowhere else in it."""
    poly = polynomial(known.formula.args[0])
    [monomial] = polys.single(atom)
    if monomial not in poly or any(atom in dict(other) for other in poly if other != monomial):
        return None
    factor = 1 / Fraction(poly[monomial])
    return Equation(polys.difference(polys.single(atom), polys.scaled(factor, poly)), factor, known)


class Normaliser:
    def __init__(self, scope: Scope, parent: Normaliser | None) -> None:
        self.scope = scope
        self.values: dict[Term, Equation] = {**parent.values} if parent else {}  # Atoms that a hypothesis fixes.
        self.rules: words.Rules = parent.rules.copy() if parent else words.Rules()
        self.lengths: dict[frozenset[object], Term] = {**parent.lengths} if parent else {}
        is_final = parent is not None and not parent.was_hindered
        self.memo: dict[Term, Equation | None] = {**parent.memo} if parent and is_final else {}
        self.terms: dict[Term, Polynomial] = {**parent.terms} if parent and is_final else {}
        found = parent.averages.items() if parent else ()
        self.averages: dict[Term, expectations.Average | None] = {total: it for total, it in found if it}
        self.was_hindered: bool = False  # By a side condition that a later scope may be able to show.
        self.depth = 0

    def of(self, term: Term) -> Polynomial:
        if term not in self.terms:
            self.terms[term] = self.poly(polynomial(term))
        return self.terms[term]

    def forget(self) -> None:
        self.memo.clear()
        self.terms.clear()

    def poly(self, poly: Polynomial) -> Polynomial:
        summands = []
        for monomial, c in poly.items():
            if len(monomial) == 1 and (first := next(iter(monomial)))[1] == 1:
                summands.append(polys.scaled(c, self._value(first[0])))
            elif any(self.atom(atom) for atom, _ in polys.factors(monomial)):
                powers = (self._value(atom) for atom, power in polys.factors(monomial) for _ in range(power))
                summands.append(polys.scaled(c, polys.product(powers)))
            else:
                summands.append({monomial: c})
        result = polys.total(summands)
        if len(result) > MAX_TERMS:
            raise TooLarge
        return result

    def _value(self, atom: Term) -> Polynomial:
        equation = self.atom(atom)
        return equation.poly if equation else polys.single(atom)

    def atom(self, atom: Term) -> Equation | None:
        """Its normal form, or None if it is normal."""
        scope = self.scope
        if scope.index and scope.parent and scope.index not in atom.variables:
            return scope.parent.normal.atom(atom)
        if atom not in self.memo:
            scope.effort.spend(0.015)
            if self.depth > MAX_DEPTH:
                raise TooLarge
            self.depth += 1
            try:
                self.memo[atom] = self._completed(atom, self.values.get(atom) or self._rewritten(atom))
            finally:
                self.depth -= 1
        return self.memo[atom]

    def _completed(self, atom: Term, first: Equation | None) -> Equation | None:
        if first is None or (poly := self.poly(first.poly)) == first.poly:
            return first
        if poly == polys.single(atom):
            return None
        formula = compare(atom, "=", polys.term_of(poly))
        rest = self.reasons(first.poly)

        def build() -> Step:
            parts = [(polys.constant(first.factor), first.known.proof()), *_built(rest)]
            return _combined(formula, parts)

        return Equation(poly, Fraction(1), Known(formula, once(build)))

    def reasons(self, poly: Polynomial) -> list[tuple[Polynomial, Known]]:
        """Equations that, with these weights, add up to the polynomial less its normal form."""
        weights: dict[Known, list[Polynomial]] = {}
        for monomial, c in poly.items():
            done, left = polys.constant(c), monomial
            for atom, power in polys.factors(monomial):
                for _ in range(power if (equation := self.atom(atom)) else 0):
                    assert equation
                    left = _without(left, atom)
                    weights.setdefault(equation.known, []).append(times(done, {left: equation.factor}))
                    done = times(done, equation.poly)
        return [(weight, known) for known, parts in weights.items() if (weight := polys.total(parts))]

    def derived(self, formula: Term, parts: Sequence[tuple[Polynomial, Known]] = ()) -> Known:
        """The formula, if it is the weighted sum of the parts and a constant once all are in normal form."""
        used = (times(weight, polynomial(known.formula.args[0])) for weight, known in parts)
        reasons = self.reasons(polys.difference(polynomial(formula.args[0]), polys.total(used)))
        return Known(formula, once(lambda: _combined(formula, _built([*parts, *reasons]))))

    def lemma(self, name: str, **values: Term) -> Known | None:
        """The last thing that a lemma shows, if it is on the shelf and its conditions are met."""
        lemma = self.scope.effort.shelf.by_name.get(name)
        known = lemma and lemma.at(self.scope, lemma.values(values))
        self.was_hindered |= lemma is not None and known is None
        return known.parts()[-1] if known else None

    def with_arguments(self, term: Term, args: Sequence[Term]) -> Known:
        """The term equals the same function of these arguments, which have the same normal forms as its own."""
        other = Term(term.op, tuple(args))
        pairs = [(a, b) for a, b in zip(term.args, args, strict=True) if a is not b]
        equal = [words.equality(self, a, b) if is_matrix(a) else self.derived(compare(a, "=", b)) for a, b in pairs]
        return Known(
            compare(term, "=", other), once(lambda: Step("congruence", [k.proof() for k in equal], term, other))
        )

    def with_normal_places(self, term: Term) -> Known | None:
        """The same term with a normal argument in a call or a draw inside it, which `congruence` does not reach."""
        for site in polys.closed_subterms(term)[1:]:
            if site.op == "draw" or (site.op == "call" and sort_of(site).value == "function"):
                argument = self.canonical(site.args[1])
                if argument is not site.args[1]:
                    return replaced(self, term, site, argument)
        return None

    def canonical(self, term: Term) -> Term:
        if is_matrix(term):
            return words.matrix_of(words.spelt(self, term), term)
        return polys.term_of(self.of(term)) if is_number(term) else term

    def _rewritten(self, atom: Term) -> Equation | None:
        if atom.op in ("var", "pi"):
            return None
        if known := _exactly(atom) or (self.with_normal_places(atom) if atom.op in ("call", "drawn") else None):
            return solved(atom, known)
        if atom.op == "if":
            known = _branch(self, atom)
            return known and solved(atom, known)
        if atom.op == "inner":
            return words.rewritten(self, atom)
        if atom.op == "E":
            average = expectations.average(self.scope, atom)
            return average and solved(atom, average.known.parts()[-1])
        kept = atom.op == "sum"
        args = [arg if kept and not place else self.canonical(arg) for place, arg in enumerate(atom.args)]
        if args != list(atom.args):
            return solved(atom, self.with_arguments(atom, args))
        rules = {"sum": sums.rewritten, "entry": _entry, "fro": _length, "op": _operator, "eig": _shifted}
        rules |= {"max": _extreme, "min": _extreme, "abs": _signed}
        known = _multiple(self, atom) if atom.op in _HOMOGENEOUS else None
        known = known or (rules[atom.op](self, atom) if atom.op in rules else None)
        return known and solved(atom, known)


def _without(monomial: Monomial, atom: Term) -> Monomial:
    return frozenset((other, power - (other is atom)) for other, power in monomial if (other, power) != (atom, 1))


def _built(parts: Sequence[tuple[Polynomial, Known]]) -> list[Weighted]:
    return [(weight, known.proof()) for weight, known in parts]


def _combined(formula: Term, parts: Sequence[Weighted]) -> Step:
    if len(parts) == 1 and parts[0][1].formula is formula:
        return parts[0][1]
    return Step("combine", [step for _, step in parts], formula, *(polys.term_of(weight) for weight, _ in parts))


def _multiple(normal: Normaliser, atom: Term) -> Known | None:
    """A number comes out of a norm, so that `op(A - B)` and `op(B - A)` are one atom."""
    [arg] = atom.args
    if is_matrix(arg):
        spelling = words.spelt(normal, arg)
        c = polys.ordered(words.in_order(spelling)[0][1])[0][1] if spelling else 0
        unit = {word: polys.scaled(1 / Fraction(c), poly) for word, poly in spelling.items()}
        inner, name = (words.matrix_of(unit, arg) if c else arg), "A"
    else:
        poly = normal.of(arg)
        c = polys.ordered(poly)[0][1] if poly else 0
        inner, name = polys.term_of(polys.scaled(1 / Fraction(c), poly)) if c else ONE, "a"
    if c == 1 and inner is not ONE:
        return None
    if inner is ONE:
        known = normal.lemma("abs-same" if c >= 0 else "abs-opposite", a=arg)
        return known
    values = {name: inner, "B" if name == "A" else "b": arg, "c": number(c), "size": number(max(c, -c))}
    return normal.lemma(f"{atom.op}-rescaled", **values)


def _length(normal: Normaliser, atom: Term) -> Known | None:
    """Two Frobenius norms are one atom if their squares have one normal form."""
    square = normal.of(apply("inner", *atom.args * 2))
    value = polys.value_of(square)
    root = Fraction(float(value) ** 0.5).limit_denominator(10**6) if value is not None and 0 <= value < 1e12 else None
    first = number(root) if root is not None and root * root == value else None
    first = first or normal.lengths.setdefault(frozenset(square.items()), atom)
    if first is atom or (first.op == "fro" and normal.atom(first) and atom in polys.atoms(normal.of(first))):
        return None
    if first.op == "fro":
        return normal.lemma("fro-same", A=atom.args[0], D=first.args[0])
    return normal.lemma("fro-from-square", A=atom.args[0], c=first)


def _operator(normal: Normaliser, atom: Term) -> Known | None:
    [matrix] = atom.args
    rows, columns = sort_of(matrix).args
    if columns is ONE:
        return normal.lemma("op-of-vector", u=matrix)
    flipped = apply("transpose", matrix)
    own, other = (
        sum(a.op == "transpose" for word in words.spelt(normal, it) for a in word) for it in (matrix, flipped)
    )
    return normal.lemma("op-transpose", A=matrix) if rows is ONE or other < own else None


def _shifted(normal: Normaliser, atom: Term) -> Known | None:
    """A multiple of the identity comes out of an eigenvalue."""
    matrix, i = atom.args
    spelling = words.spelt(normal, matrix)
    if () not in spelling:
        return None
    c, size = polys.term_of(spelling.pop(())), sort_of(matrix).args[0]
    if not spelling:
        return normal.lemma("eig-of-scalar", S=matrix, c=c, i=i, d=size)
    return normal.lemma("eig-shifted", S=words.matrix_of(spelling, matrix), T=matrix, c=c, i=i)


def _entry(normal: Normaliser, atom: Term) -> Known | None:
    matrix, i, j = atom.args
    match matrix.op, matrix.args:
        case "plus", [a, b]:
            return normal.lemma("entry-of-sum", A=a, B=b, i=i, j=j)
        case "scale", [c, a]:
            return normal.lemma("entry-of-multiple", a=c, A=a, i=i, j=j)
        case "transpose", [a]:
            return normal.lemma("entry-of-transpose", A=a, i=j, j=i)
        case "times", [a, b]:
            return normal.lemma("entry-of-product", A=a, C=b, i=i, j=j)
        case "identity", [size]:
            return normal.lemma("entry-of-identity", d=size, i=i, j=j)
        case "vector", [body, size] if j is ONE:
            return normal.lemma("entry-of-vector", f=sums.function_of(body), d=size, i=i)
    return None


def replaced(normal: Normaliser, term: Term, site: Term, argument: Term, equal: Known | None = None) -> Known:
    """The term equals itself with another argument in one call or draw. Without `equal`, both have one normal form."""
    type_ = sort_of(site.args[0]).args[0] if site.op == "call" else REAL
    hole = variable(normal.scope.effort.name("hole"), type_.value, type_.args)
    context = rewrite(term, lambda part, _: apply(site.op, site.args[0], hole) if part is site else None)
    f = variable("f'", "function", (type_, sort_of(term)))
    point = {f: apply("lambda", bind(context, hole), type_)}
    before, after = apply("call", f, site.args[1]), apply("call", f, argument)
    general = normal.with_arguments(before, after.args) if equal is None else None
    proof = general.proof if general else lambda: congruent(before, after, *([equal.proof()] if equal else []))
    return Known(
        instantiate(compare(before, "=", after), point), once(lambda: Step("instance", [proof()], f, point[f]))
    )


def evaluated(formula: Term) -> Step | None:
    for bits in _PRECISIONS:
        with suppress(Refusal):
            return Step("evaluate", (), formula, number(bits))
    return None


def _exactly(atom: Term) -> Known | None:
    """The value of an atom without variables, if it is an entry of an explicit matrix or is rational."""
    if atom.variables or atom.op in ("exp", "log"):
        return None
    try:
        value = Evaluation(_PRECISIONS[0], {}).value(atom)
    except Refusal:
        return None
    if not isinstance(value, Fraction):
        return None
    formula = compare(atom, "=", number(value))
    step = closed_sign(formula) if polys.is_scalar(atom) else evaluated(formula)
    return Known(formula, lambda: step) if step else None


def _signed(normal: Normaliser, atom: Term) -> Known | None:
    """The absolute value of a scalar whose sign the hypotheses give."""
    [a] = atom.args
    if is_integer(a) and len(a.variables) > 1:
        return None  # The distance between two indices is part of a delta, which must keep its form.
    for name, formula in (("abs-same", apply(">=", a)), ("abs-opposite", apply(">=", negative(a)))):
        if polys.is_scalar(a) and normal.scope.side(formula):
            return normal.lemma(name, a=a)
    return None


def _branch(normal: Normaliser, atom: Term) -> Known | None:
    """The value of an `if` whose condition is known to hold or to fail."""
    condition, a, b = atom.args
    for name, formula in (("if-true", condition), ("if-false", apply("not", condition))):
        is_known = all(part in normal.scope.known for part in conjuncts(formula))
        if is_known or (condition.op in SIGNS and normal.scope.side(formula)):
            return normal.lemma(name, F=condition, a=a, b=b)
    normal.was_hindered = True
    return None


def _extreme(normal: Normaliser, atom: Term) -> Known | None:
    gap = polys.value_of(polys.difference(*map(normal.of, atom.args)))
    if gap is None:
        return None
    return normal.lemma(
        f"{atom.op}-{'first' if (gap >= 0) == (atom.op == 'max') else 'second'}", a=atom.args[0], b=atom.args[1]
    )
