"""Where a search stopped: from a formula of the kernel back to the words that the user wrote."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from proofs_checks.kernel.meaning import definedness, meaning
from proofs_checks.kernel.sorts import bound_type
from proofs_checks.lines import Line, demand_of, renaming, written_names
from proofs_checks.search.steps import conjuncts
from symbolic.claims import Claim, Statement, links
from symbolic.terms import BINDERS, Term, at_index, instantiate, rewrite, variable
from symbolic.text import to_text

_ANY = variable("#")
_LOGIC = ("and", "or", "not", "for", "all", "implies")


def stopped_at(claim: Claim, line: Line, core: Term | None) -> str:
    """The link or the condition that `core` comes from, or else all that the line needs, with its place."""
    formulas, _, values = ([line.formula], [], {}) if isinstance(line, Statement) else demand_of(line)
    free = {meaning(declared.term) for declared in claim.variables}
    at = {meaning(x): meaning(value) for x, value in values.items()}
    wanted = core and _blurred(core, free)
    parts = list(dict.fromkeys(part for formula in formulas for part in _parts(formula, set())))

    def is_wanted(*formulas: Term) -> bool:
        return any(_blurred(instantiate(it, at), free) is wanted for it in (*formulas, *conjuncts(*formulas)))

    def written(term: Term) -> str:
        term = instantiate(term, values)
        variables = term.variables.union(declared.term for declared in claim.variables)
        return to_text(instantiate(term, renaming(variables, written_names(claim))))

    number = line.position.line
    if link := next((it for it in parts if it.op in ("chain", "call", *_LOGIC) and is_wanted(meaning(it))), None):
        text = written(link)
        if isinstance(line, Statement):
            places = zip(links(line.formula), line.link_positions, strict=False)
            number = next((position.line for it, position in places if it is link), number)
    elif term := next((it for it in parts if is_wanted(*definedness(it))), None):
        text = f"that {written(term)} has a value"
    else:
        text = " and ".join(map(written, formulas)) or "the types of its values"
    return f"{text} (line {number})"


def _parts(term: Term, seen: set[Term]) -> Iterator[Term]:
    """Its terms and formulas, inner ones first, with each index as a variable of the name that it was written with."""
    if term in seen or term.op in ("var", "type"):
        return
    seen.add(term)
    inner = list(term.args)
    if term.op in BINDERS:
        type_ = term.args[1] if term.op in ("for", "lambda") else bound_type(meaning(term))
        inner[0] = at_index(inner[0], variable(f"{term.value}#{term.depth}", type_.value, type_.args))
    elif term.op == "chain" and len(term.args) > 2:
        inner = links(term)
    for part in inner:
        yield from _parts(part, seen)
    yield term


def _blurred(formula: Term, free: Collection[Term]) -> Term:
    """The search has its own names for bound variables, so all of them count as one."""
    return rewrite(formula, lambda it, _: _ANY if it.op == "index" or (it.op == "var" and it not in free) else None)
