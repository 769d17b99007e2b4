"""The rule that takes each kind of atom a step towards its normal form. Each gives an equation, or None."""

from __future__ import annotations

from contextlib import nullcontext, suppress
from fractions import Fraction
from typing import TYPE_CHECKING

from proofs_checks.kernel.core import ONE, compare, negative
from proofs_checks.kernel.evaluation import Evaluation
from proofs_checks.kernel.refusal import Refusal
from proofs_checks.kernel.sorts import SIGNS, is_integer, is_matrix, sort_of
from proofs_checks.kernel.work import limited
from proofs_checks.search.reduction import polys, sums, words
from proofs_checks.search.reduction.effort import WORK_IN_PASSING
from proofs_checks.search.reduction.lemmas import Known
from proofs_checks.search.signs import closed_sign
from proofs_checks.search.steps import Step, conjuncts
from symbolic.terms import Term, apply, number

if TYPE_CHECKING:
    from proofs_checks.search.reduction.normal import Normaliser

_PRECISIONS = (64, 512)
_HOMOGENEOUS = ("abs", "fro", "op", "l1", "linf")


def simplified(normal: Normaliser, atom: Term) -> Known | None:
    """For an atom whose arguments are normal."""
    rules = {"entry": _entry, "fro": _length, "op": _operator, "eig": _shifted}
    rules |= {"max": _extreme, "min": _extreme, "abs": _signed}
    known = _multiple(normal, atom) if atom.op in _HOMOGENEOUS else None
    return known or (rules[atom.op](normal, atom) if atom.op in rules else None)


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
        return normal.lemma("abs-same" if c >= 0 else "abs-opposite", a=arg)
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


def evaluated(formula: Term) -> Step | None:
    for bits in _PRECISIONS:
        with suppress(Refusal):
            return Step("evaluate", (), formula, number(bits))
    return None


def exactly(atom: Term) -> Known | None:
    """The value of an atom without variables, if it is an entry of an explicit matrix or is rational."""
    if atom.variables or atom.op in ("exp", "log"):
        return None
    try:
        with nullcontext() if polys.is_scalar(atom) else limited(WORK_IN_PASSING):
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


def branch(normal: Normaliser, atom: Term) -> Known | None:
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
