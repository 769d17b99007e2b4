"""What a verdict says, as formulas in the form that they were written in.

Beside the language's own formulas there are `whole`, `not` and `all`, for the conditions under which a term is defined.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from proofs_checks.kernel.core import ZERO
from proofs_checks.kernel.meaning import definedness, meaning, wholeness
from symbolic.claims import Claim, links
from symbolic.terms import Term, apply, relation, subterms


@dataclass(frozen=True)
class Part:
    formula: Term
    is_definedness: bool = False


@dataclass(frozen=True)
class Statement:
    """For all `variables`, and with the `witness` for the others, the hypotheses imply all the goals."""

    variables: tuple[Term, ...]
    witness: Mapping[Term, Term]
    hypotheses: tuple[Part, ...]
    goals: tuple[Part, ...]


def conditions(*written: Term) -> list[Term]:
    """The kernel's conditions for these to be defined, each put back in the writer's terms."""
    as_written: dict[Term, Term] = {}
    for term in subterms(*written):
        if term.op in ("chain", "and", "or"):
            continue
        forms = [term, relation(apply("cos", term), "!=", ZERO)]
        forms += [relation(term, symbol, ZERO) for symbol in (">", ">=", "!=", "<")]
        for form in forms:
            as_written.setdefault(meaning(form), form)
        for condition in wholeness(meaning(term)):
            as_written.setdefault(condition, apply("whole", term))

    def restored(core: Term) -> Term:
        return as_written.get(core) or apply(core.op, *map(restored, core.args))

    return [restored(condition) for condition in definedness(*written)]


def _defined(*written: Term) -> list[Part]:
    return [Part(condition, is_definedness=True) for condition in conditions(*written)]


def _conjuncts(formula: Term) -> list[Term]:
    if formula.op == "and":
        return [inner for part in formula.args for inner in _conjuncts(part)]
    return links(formula) if formula.op == "chain" else [formula]


def _holding(formulas: Iterable[Term]) -> tuple[Part, ...]:
    """Each link of each formula, after those of its conditions that have not been said."""
    parts: list[Part] = []
    for formula in (part for whole in formulas for part in _conjuncts(whole)):
        said = {part.formula for part in parts}
        parts += [*(part for part in _defined(formula) if part.formula not in said), Part(formula)]
    return tuple(parts)


def statement_of(claim: Claim, verdict: str, witness: Mapping[str, Term]) -> Statement:
    variables = tuple(declared.term for declared in claim.variables)
    hypotheses = _holding(claim.hypotheses)
    if verdict in ("proved", "vacuous"):
        goals = _holding(claim.conclusions) if verdict == "proved" else (Part(apply("or")),)
        return Statement(variables, {}, hypotheses, goals)
    point = {variable: witness[variable.value.name] for variable in variables}
    is_a_point = _defined(*point.values()) + [
        Part(apply("whole", value), is_definedness=True)
        for variable, value in point.items()
        if variable.value.sort == "int" and wholeness(meaning(value))
    ]
    if verdict == "refuted":
        failure = [*_defined(*claim.conclusions), Part(apply("not", apply("and", *claim.conclusions)))]
    else:
        failure = [Part(apply("not", apply("and", *conditions(*claim.conclusions))), is_definedness=True)]
    return Statement((), point, (), (*is_a_point, *hypotheses, *failure))


def statement_of_axiom(axiom: Claim) -> Statement:
    """The kernel uses its conclusion as it stands, whether or not the language gives that a value."""
    variables = tuple(declared.term for declared in axiom.variables)
    return Statement(variables, {}, _holding(axiom.hypotheses), tuple(map(Part, axiom.conclusions)))
