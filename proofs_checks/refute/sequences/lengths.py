"""The integers that must be numerals for a claim to be unrolled, and the values to try for them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product

import numpy as np

from numeric.errors import NoValue
from numeric.unrolling import FALSE, at_point, needs_unrolling
from proofs_checks.refute.matrices.problem import Sizes, parts
from symbolic.claims import Claim
from symbolic.terms import Term, number, subterms

_SHORT = 7
_MOST_COMBINATIONS = 3000
_MOST_SHORT = 40


def is_within_reach(claim: Claim) -> bool:
    """Its functions take integers, its laws are uniform, and it shows nothing for all values of a type."""
    sorts = {declared.sort for declared in claim.variables}
    return (
        sorts.isdisjoint(("law", "outcome", "bool"))
        and all(parameter.sort == "int" for declared in claim.variables for parameter in declared.parameters)
        and not any(term.op == "for" for term in subterms(*claim.conclusions))
    )


class Lengths:
    """`sizes` are those of vectors, matrices and samples. `counts` are the other integers in ranges and arguments."""

    def __init__(self, claim: Claim) -> None:
        ends = (end for it in claim.variables for p in it.parameters for end in (p.low, p.high) if end)
        sizing, counting = list[Term](), list(ends)
        for term in subterms(*(declared.term for declared in claim.variables), *claim.hypotheses, *claim.conclusions):
            if term.op in ("var", "type", "identity", "vector", "draws"):
                sizing += [arg for arg in term.args[term.op == "vector" :] if arg.op in ("var", "let")]
            elif term.op in ("sum", "all", "call"):
                counting += term.args[1:]
            elif term.op == "pow" and any(part.op == "drawn" for part in subterms(term.args[0])):
                counting.append(term.args[1])
        integers = [declared.term for declared in claim.variables if declared.sort == "int"]
        self.sizes = [x for x in integers if any(x in term.variables for term in sizing)]
        self.counts = [x for x in integers if x not in self.sizes and any(x in term.variables for term in counting)]
        self.fixed = [*self.sizes, *self.counts]
        self.conditions = [
            part
            for formula in claim.hypotheses
            for part in parts(formula)
            if part.op in ("chain", "or") and part.variables <= set(self.fixed) and not needs_unrolling(part)
        ]

    def allows(self, lengths: Sizes) -> bool:
        unrolled = at_point({x: number(count) for x, count in lengths.items()})
        try:
            return all(lengths[x] >= 1 for x in self.sizes) and FALSE not in map(unrolled, self.conditions)
        except NoValue:
            return False

    def short(self) -> Iterator[Sizes]:
        """The least that the hypotheses allow, the smallest first."""
        named = {int(term.value) for term in subterms(*self.conditions) if term.op == "num" and 0 < term.value < 200}
        values = sorted({*range(_SHORT), *named, *(count + 1 for count in named)})
        values = values[: max(2, int(_MOST_COMBINATIONS ** (1 / max(1, len(self.fixed)))))]
        rows = islice(product(values, repeat=len(self.fixed)), _MOST_COMBINATIONS)
        ordered = sorted(rows, key=lambda row: (max(row, default=0), sum(row)))
        return islice(filter(self.allows, (dict(zip(self.fixed, row, strict=True)) for row in ordered)), _MOST_SHORT)

    def long(self, start: Sizes, length: int, random: np.random.Generator, *, is_usual: bool) -> Sizes | None:
        """From some short ones, with the counts grown; or the sizes, if there are no counts."""
        growing = self.counts or self.sizes
        for attempt in range(12):
            choices = [length] if is_usual and not attempt else [length, length, length - 1, length // 2, 2, 1]
            lengths = start | {x: int(random.choice(choices)) for x in growing}
            if max(lengths.values(), default=0) >= length - 1 and self.allows(lengths):
                return lengths
        return None
