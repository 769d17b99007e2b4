"""The `have` and `use` lines of a claim: listing them, leaving some out, and stating each as a claim of its own."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from symbolic.claims import Claim, Position, Statement, Use, Variable, links, quantified
from symbolic.errors import InputError
from symbolic.terms import Term, apply, at_index, instantiate, number, relation, rewrite, substitute, type_of, variable
from symbolic.text import claim_to_text
from symbolic.text.proofs import leading_binders, obtained_by

Line = Statement | Use
_ZERO, _ONE = number(0), number(1)


def lines_of(owner: Claim | Line) -> list[Line]:
    """Those under it at any depth, in the order in which they are followed."""
    if isinstance(owner, Use):
        return []
    below = [inner for line in owner.steps for inner in (line, *lines_of(line))]
    return below + [line for goal in owner.goals for line in lines_of(goal)] if isinstance(owner, Claim) else below


def lemmas_of(claim: Claim) -> list[Claim]:
    """The claims and facts that it uses."""
    return [line.lemma for line in lines_of(claim) if isinstance(line, Use) and isinstance(line.lemma, Claim)]


def pruned(claim: Claim, is_kept: Callable[[Line], bool] = lambda _: True) -> Claim:
    """With only some lines, less any `use` of a `have` that is gone. The claims that it uses lose their proofs."""
    haves: dict[Position, Statement] = {}

    def with_kept(line: Statement) -> Statement:
        """The lines of a tail bound are of use only all together."""
        steps = tuple(kept(line.steps))
        return replace(line, steps=steps, bounds_a_tail=line.bounds_a_tail and len(steps) == len(line.steps))

    def kept(lines: Sequence[Line]) -> Iterator[Line]:
        for line in filter(is_kept, lines):
            if isinstance(line, Statement):
                haves[line.position] = with_kept(line)
                yield haves[line.position]
            elif isinstance(line.lemma, Claim):
                yield replace(line, lemma=pruned(line.lemma, lambda _: False))
            elif line.lemma.position in haves:
                yield replace(line, lemma=haves[line.lemma.position])

    steps = tuple(kept(claim.steps))
    return replace(claim, needs=(), steps=steps, goals=tuple(map(with_kept, claim.goals)))


def mapped(claim: Claim, change: Callable[[Term], Term]) -> Claim:
    """With every term changed: in its declarations, in what it says, and in its proof lines."""

    def declared(it: Variable) -> Variable:
        low, high = (end and change(end) for end in (it.low, it.high))
        return replace(it, term=change(it.term), low=low, high=high, parameters=tuple(map(declared, it.parameters)))

    def stated(it: Statement) -> Statement:
        return replace(it, formula=change(it.formula), steps=tuple(map(line, it.steps)))

    def line(it: Line) -> Line:
        if isinstance(it, Statement):
            return stated(it)
        return replace(
            it,
            lemma=stated(it.lemma) if isinstance(it.lemma, Statement) else it.lemma,
            values=tuple((x, change(value)) for x, value in it.values),
            bound=tuple(map(declared, it.bound)),
            condition=it.condition and change(it.condition),
        )

    return replace(
        claim,
        variables=tuple(map(declared, claim.variables)),
        assumptions=tuple(map(stated, claim.assumptions)),
        goals=tuple(map(stated, claim.goals)),
        steps=tuple(map(line, claim.steps)),
    )


class Demand(NamedTuple):
    """A `use` must show the `conditions`, and gives the `conclusions`, once `values` are put into both."""

    conditions: list[Term]
    conclusions: list[Term]
    values: dict[Term, Term]


def demand_of(line: Use) -> Demand:
    values = dict(line.values)
    conditions = [part for x, value in line.values if type_of(x) != _type(value) for part in _of_its_type(x)]
    if isinstance(line.lemma, Claim):
        # The lemma's `let`s mean something else at these values.
        conditions += map(_written_out, line.lemma.hypotheses)
        return Demand(conditions, [*map(_written_out, line.lemma.conclusions)], values)
    variables, guards, rest = _opened(line.lemma.formula, list(values), line.position)
    conditions += [*(limit for declared in variables for limit in declared.limits), *guards]
    return Demand(conditions, [rest], values)


def _type(value: Term) -> Term | None:
    return type_of(value) if value.op == "var" and value.value.sort not in ("real", "int") else None


def _of_its_type(x: Term) -> list[Term]:
    """What sets its type apart from a plain matrix, as formulas."""
    sort, flipped = x.value.sort, apply("transpose", x)
    if sort in ("symmetric", "psd"):
        return [relation(flipped, "=", x), *[relation(apply("eig", x, x.args[0]), ">=", _ZERO)] * (sort == "psd")]
    if sort == "orthogonal":
        return [
            relation(apply("mul", *pair), "=", apply("identity", x.args[0])) for pair in ((flipped, x), (x, flipped))
        ]
    if sort not in ("distribution", "stochastic"):
        return []
    entry = apply("entry", x, *(Term("index", (), depth) for depth in reversed(range(len(x.args)))))
    signs = Term("all", (relation(entry, ">=", _ZERO), _ONE, x.args[-1]), "j")
    row = [signs, relation(Term("sum", (entry, _ONE, x.args[-1]), "j"), "=", _ONE)]
    return row if sort == "distribution" else [Term("all", (part, _ONE, x.args[0]), "i") for part in row]


def _written_out(formula: Term) -> Term:
    return rewrite(formula, lambda term, _: _written_out(term.args[0]) if term.op == "let" else None)


def _opened(formula: Term, bound: Sequence[Term], position: Position) -> tuple[list[Variable], list[Term], Term]:
    """Its leading `for`s as these variables, their conditions, and what is left."""
    variables, conditions, names = list[Variable](), list[Term](), list(bound)
    while formula.op == "implies" or (names and formula.op in ("for", "all")):
        if formula.op == "implies":
            condition, formula = formula.args
            conditions.append(condition)
            continue
        low, high = formula.args[1:] if formula.op == "all" else (None, None)
        variables.append(Variable(names.pop(0), position, low, high))
        formula = at_index(formula.args[0], variables[-1].term)
    return variables, conditions, formula


def as_claims(claim: Claim, shown: Collection[Position]) -> dict[Position, Claim]:
    """Each line that is not `shown`, under all that is given there. A shown line follows from that, so is left out."""
    claims: dict[Position, Claim] = {}
    names = written_names(claim)

    def statement(given: Claim, line: Statement) -> Claim:
        variables, conditions, rest = _opened(line.formula, line.bound, line.position)
        inside = _with(given, variables, conditions, line.position)
        block(inside, line.steps)
        return replace(inside, goals=(_stated(rest, line.position) if variables else replace(line, steps=()),))

    def block(given: Claim, lines: Sequence[Line]) -> Claim:
        for line in lines:
            obtained: list[Variable] = []
            if isinstance(line, Statement):
                own, gives = statement(given, line), [line.formula]
            else:
                demand = demand_of(line)
                goals = tuple(_stated(instantiate(it, demand.values), line.position) for it in demand.conditions)
                own = replace(_with(given, line.bound, [*filter(None, [line.condition])], line.position), goals=goals)
                gives = [
                    quantified(line.bound, instantiate(it, demand.values), line.condition) for it in demand.conclusions
                ]
                if line.obtained:
                    obtained, gives, _ = _opened(gives[0].args[0], line.obtained, line.position)
            if line.position not in shown and own.goals:
                claims[line.position] = _printable(own, names)
            if line.position not in shown or obtained:
                given = _with(given, obtained, gives, line.position)
        return given

    below = block(replace(claim, steps=(), tries=()), claim.steps)
    for goal in claim.goals:
        statement(below, goal)
    return claims


def _stated(formula: Term, position: Position) -> Statement:
    return Statement(formula, position, (position,) * len(links(formula)))


def _with(claim: Claim, variables: Sequence[Variable], formulas: Sequence[Term], position: Position) -> Claim:
    assumptions = (*claim.assumptions, *(_stated(formula, position) for formula in formulas))
    return replace(claim, variables=(*claim.variables, *variables), assumptions=assumptions)


def written_names(claim: Claim) -> dict[Term, str]:
    """The reader renames a bound or obtained variable whose name another line has taken. These are as written."""
    names: dict[Term, str] = {}
    for line in (*claim.goals, *lines_of(claim)):
        if isinstance(line, Statement):
            names |= zip(line.bound, (it.value for it in leading_binders(line.formula)[0]), strict=False)
        elif isinstance(line.lemma, Claim):
            names |= zip(line.obtained, (it.value for it in obtained_by(line.lemma)), strict=True)
    return names


def renaming(variables: Collection[Term], names: Mapping[Term, str]) -> dict[Term, Term]:
    """Back to the written names, wherever that keeps these variables apart."""
    meant = Counter(names.get(x, x.value.name) for x in variables)
    meant.update(x.value.name for x in variables if names.get(x, x.value.name) != x.value.name)
    return {x: variable(names[x], x.value.sort, x.args) for x in variables if x in names and meant[names[x]] == 1}


def _printable(claim: Claim, names: Mapping[Term, str]) -> Claim:
    """A certificate carries its claim as text, where a name cannot stand both for a `let` and for another term."""
    claim = mapped(claim, partial(substitute, values=renaming([it.term for it in claim.variables], names)))
    try:
        claim_to_text(claim)
    except InputError:
        return mapped(claim, _written_out)
    return claim
