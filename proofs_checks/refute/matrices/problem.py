"""What there is to choose in a search: the sizes, the forms of the matrices, the equations to meet, and the goals."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import product

import numpy as np

from numeric.margins import conjuncts
from numeric.solving import ZERO, inlined
from numeric.stacks import Stacks
from proofs_checks.kernel.evaluation import MAX_SIZE
from proofs_checks.refute.matrices.charts import Plan
from symbolic.claims import Claim
from symbolic.terms import Term, apply, at_index, number, relation, subterms
from symbolic.text.forms import shape

Sizes = dict[Term, int]
_LADDER = (*range(1, 11), 12, 14, 16, 20, 25, 32, 40, 50, 64, 81, 100, 121, 150, MAX_SIZE)
_MOST_ENTRIES = 2500  # Of one array, unless the hypotheses ask for more.
_MOST_COMBINATIONS = 20_000


def parts(formula: Term) -> list[Term]:
    """Conjuncts, with those that are links turned to `> >= = !=`."""
    if formula.op == "and":
        return [part for arg in formula.args for part in parts(arg)]
    return conjuncts(formula) if formula.op == "chain" else [inlined(formula)]


class Problem:
    def __init__(self, claim: Claim) -> None:
        self.hypotheses = list(dict.fromkeys(part for formula in claim.hypotheses for part in parts(formula)))
        self.goals = list(dict.fromkeys(part for formula in claim.conclusions for part in parts(formula)))
        declared = [variable.term for variable in claim.variables]
        terms = list(subterms(*declared, *self.hypotheses, *self.goals))
        self.shapes = {shape(term) for term in terms if term.op in ("var", "identity", "vector")}
        self.dimensions = [x for x in declared if any(x in sizes for sizes in self.shapes)]
        self.free = sorted((x for x in declared if x not in self.dimensions), key=_rank)
        self.rooted = {x for term in terms if term.op == "sqrtm" for x in term.variables}
        self.ladder = self._ladder()
        self.domains = list(dict.fromkeys(need for term in subterms(*self.goals) for need in _needs(term)))

    def plan(self, hypotheses: Sequence[Term], sizes: Sizes, random: np.random.Generator, is_usual: bool) -> Plan:
        equations = tuple(link for formula in hypotheses for link in _equations(formula, sizes, random))
        rates = dict(_eigenvalues(equations, sizes, random)) if is_usual or random.random() < 0.6 else {}
        equations += tuple(relation(rate, "=", eigenvalue) for rate, eigenvalue in rates.items())
        spectral = {x for t in subterms(*equations) if t.op in ("eig", "sv", "op", "sqrtm") for x in t.variables}
        blur = random.choice([0.4, 3, 9]) if equations and not is_usual else 0
        order = sorted(self.free, key=lambda x: (0.5 if x in rates else _rank(x)) + blur * random.random())
        style = 0.0 if is_usual else random.random()

        def form(x: Term) -> str:
            if x.value.sort not in ("matrix", "symmetric", "psd"):
                return "entries"
            if (x in spectral and not 0.8 < style < 0.9) or (style > 0.55 and random.random() < 0.8):
                return "squares" if x.value.sort == "psd" and x in self.rooted else "spectral"
            return "gram" if x.value.sort == "psd" else "entries"

        is_commuting = style > 0.9 or (bool(equations) and 0.7 < style < 0.8)
        return Plan(tuple(order), tuple(map(form, order)), equations, is_commuting, int(random.integers(6)))

    def _ladder(self) -> list[Sizes]:
        """The sizes that the hypotheses on sizes alone allow, the smallest first."""
        count = len(self.dimensions)
        if not count:
            return [{}]
        rungs = _LADDER if count > 1 else range(1, MAX_SIZE + 1)
        short = rungs[: int(_MOST_COMBINATIONS ** (1 / count))]
        rows = np.array([*product(short, repeat=count), *((rung,) * count for rung in rungs[len(short) :])], float)
        at = Stacks({x: rows[:, place, None, None] for place, x in enumerate(self.dimensions)}, lambda _: None)
        is_allowed = np.ones((len(rows), 1, 1), bool)
        with np.errstate(all="ignore"):
            for formula in self.hypotheses:
                if formula.variables <= set(self.dimensions) and not any(map(shape, _closed(formula))):
                    is_allowed &= at.margin(formula) > 0
        entries = reduce(np.maximum, (math.prod(map(at, sizes)) for sizes in self.shapes)) + 0 * is_allowed
        is_allowed &= entries <= max(_MOST_ENTRIES, entries[is_allowed].min(initial=MAX_SIZE**2))
        rows = rows[is_allowed.ravel()].astype(int)
        rows = rows[np.lexsort((rows.sum(axis=1), rows.max(axis=1)))]
        return [dict(zip(self.dimensions, row, strict=True)) for row in rows.tolist()]


def _closed(formula: Term) -> Iterator[Term]:
    return (term for term in subterms(formula) if term.op in ("identity", "vector", "matrix"))


def _rank(x: Term) -> int:
    """By default matrices are chosen first, vectors to fit them, and then the scalars."""
    return 2 if not x.args else int(x.value.sort in ("vector", "distribution"))


def _equations(formula: Term, sizes: Sizes, random: np.random.Generator) -> Iterator[Term]:
    """Those of one way to meet the formula."""
    if formula.op == "chain":
        yield from (link for link in conjuncts(formula) if link.value == ("=",))
    elif formula.op in ("and", "or"):
        for part in formula.args if formula.op == "and" else [formula.args[random.integers(len(formula.args))]]:
            yield from _equations(part, sizes, random)
    elif formula.op == "all" and all(end in sizes or end.op == "num" for end in formula.args[1:]):
        low, high = (sizes.get(end) or int(end.value) for end in formula.args[1:])
        for index in range(low, min(high, low + 12) + 1):
            yield from _equations(at_index(formula.args[0], number(index)), sizes, random)


def _eigenvalues(equations: Sequence[Term], sizes: Sizes, random: np.random.Generator) -> Iterator[tuple[Term, Term]]:
    """For `M*x = c*x` with a variable `c`: that variable, and an eigenvalue of `M` for it to be."""
    for left, right in (pair for link in equations for pair in (link.args, link.args[::-1])):
        if left.op == right.op == "mul" and len(right.args) == 2 and left.args[-1] is right.args[-1]:
            rate, matrix = right.args[0], left.args[0] if len(left.args) == 2 else apply("mul", *left.args[:-1])
            if rate.op == "var" and not rate.args and shape(matrix):
                rows = sizes.get(shape(matrix)[0]) or int(shape(matrix)[0].value)
                yield rate, apply("eig", matrix, number(1 + int(random.integers(rows))))


def _needs(term: Term) -> Iterator[Term]:
    """Conditions for it to have a value, in a form that can be climbed against or solved."""
    if term.loose or not term.variables:
        return
    match term.op, term.args:
        case ("div", [_, x]) | ("log" | "log2", [x]) if x.variables:
            yield relation(x, "!=", ZERO)
        case "inverse", [a]:
            yield relation(apply("det", a), "!=", ZERO)
    match term.op, term.args:
        case "sqrt" | "log" | "log2" | "pow", [x, *_] if not shape(x) and term.args[1:] != (number(2),):
            yield relation(*_compared(x))
        case "sqrtm", [a]:
            least, most = (apply("eig", a, place) for place in (shape(a)[0], number(1)))
            yield relation(apply("add", least, apply("abs", most)), ">=", apply("abs", most))


def _compared(x: Term) -> tuple[Term, str, Term]:
    """`x >= 0`, with what is subtracted on the other side, so that its margin has a slope."""
    summands = x.args if x.op == "add" else (x,)
    losses = [summand.args[0] for summand in summands if summand.op == "neg"]
    return apply("add", ZERO, *(s for s in summands if s.op != "neg")), ">=", apply("add", ZERO, *losses)
