"""A decision as plain data, and back. Each verdict that comes back is the kernel's, on the claim as it now stands."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from typing import Any

from proofs_checks.citations import Citations
from proofs_checks.decisions import Decision, LineDecision
from proofs_checks.kernel.refusal import require
from proofs_checks.lines import as_claims, lines_of
from proofs_checks.refute import Failure
from symbolic.claims import Claim, Position, Statement
from symbolic.terms import Symbol, Term, subterms
from symbolic.text import read_constant

_WORDS = ("stuck", "tried", "warning")


def is_settled(decision: Decision) -> bool:
    """Whether a longer search would have nothing to add."""
    lines = (line.decision for line in decision.lines.values())
    return decision.verdict != "unknown" and not decision.warning and all(map(is_settled, lines))


def recorded(claim: Claim, decision: Decision) -> dict[str, Any]:
    """It names no line by its number, so it outlasts a move within the file."""
    places = _places(claim)

    def part(decided: Decision) -> dict[str, Any]:
        record = {name: getattr(decided, name) for name in (*_WORDS, "waits_on", "certificate")}
        if failure := decided.failure:
            terms = [term_rows(term) for term in (failure.link, failure.term) if term]
            record["failure"] = [places.index(failure.position), failure.left, failure.right, failure.reason, *terms]
        return record

    lines = [(places.index(position), line.decision) for position, line in decision.lines.items()]
    return part(decision) | {
        "shown": [place for place, line in lines if line.verdict == "proved"],
        "open": [[place, part(line)] for place, line in lines if line.verdict != "proved"],
        "of_lines": decision.of_lines,
    }


def restored(claim: Claim, record: Any, citations: Citations) -> Decision:
    """Raises, with a `Refusal` or whatever malformed data causes, unless the kernel confirms all of it."""
    places = _places(claim)

    def part(subject: Claim | None, data: Any) -> Decision:
        decided = Decision("unknown")
        if subject and (certificate := data["certificate"]):
            decided = citations.confirmed(subject, certificate)
            if certificate["verdict"] in ("refuted", "undefined"):
                place, left, right, reason, link, *term = data["failure"]
                lacking = term_of(term[0]) if term else None
                failure = Failure(term_of(link), places[place], str(left), str(right), lacking, str(reason))
                witness = {name: read_constant(text) for name, text in certificate["witness"].items()}
                decided = replace(decided, witness=witness, failure=failure)
        stuck, tried, warning = (str(data[name]) for name in _WORDS)
        return replace(decided, stuck=stuck, tried=tried, warning=warning, waits_on=tuple(map(str, data["waits_on"])))

    shown = [places[place] for place in record["shown"]]
    facts = citations.confirmed_lines(claim, shown, record["of_lines"]) if shown else []
    lines = {at: LineDecision(Decision("proved", rests_on=under)) for at, under in zip(shown, facts, strict=True)}
    own_claims = as_claims(claim, shown) if record["open"] else {}
    for place, data in record["open"]:
        decided = part(own := own_claims.get(places[place]), data)
        require(decided.verdict != "proved", "a line is proved only together with the others")
        lines[places[place]] = LineDecision(decided, own.variables if own and decided.failure else ())
    return replace(part(claim, record), lines=lines, of_lines=record["of_lines"])


def _places(claim: Claim) -> list[Position]:
    lines = [*claim.goals, *lines_of(claim)]
    links = (position for line in lines if isinstance(line, Statement) for position in line.link_positions)
    return [claim.position, *(line.position for line in lines), *links]


def term_rows(root: Term) -> list[list[Any]]:
    """One row for each distinct subterm, after those of its arguments."""
    order = sorted(subterms(root), key=lambda term: term.depth)
    places = {term: place for place, term in enumerate(order)}
    return [[term.op, _label(term), *(places[arg] for arg in term.args)] for term in order]


def _label(term: Term) -> object:
    return [hex(term.value.numerator), hex(term.value.denominator)] if term.op == "num" else term.value


def term_of(rows: Any) -> Term:
    terms: list[Term] = []
    for op, label, *places in rows:
        if op == "num":
            label = Fraction(*(int(part, 16) for part in label))
        elif isinstance(label, list | tuple):
            label = Symbol(*label) if op == "var" else tuple(label)
        terms.append(Term(op, tuple(terms[place] for place in places), label))
    return terms[-1]
