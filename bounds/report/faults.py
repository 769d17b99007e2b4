"""What is wrong in a claim or its proof lines, as terms to typeset and a sentence to paste."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from bounds.points import Point, point_for
from bounds.report.text import point_text, written
from bounds.results import Failure, Repair, Result
from proofs_checks.lines import as_claims, lines_of
from symbolic.claims import Claim, links
from symbolic.errors import InputError
from symbolic.latex.abbreviations import Abbreviations
from symbolic.latex.displays import DisplaySetter
from symbolic.latex.pieces import FOR
from symbolic.latex.statements import in_a_sentence
from symbolic.terms import Term, subterms
from symbolic.text import claim_to_text, read, read_constant, to_text
from symbolic.text.events import as_tail
from symbolic.text.forms import is_formula

_MOST_ENTRIES = 8  # Of a vector's or a matrix's side, or of a table, for it to be typeset.
_LONGEST_VALUE = 160


@dataclass(frozen=True)
class Fault:
    """`claim` is what was refuted: for a proof line, that line given those above it. `step` then names the line.

    `link` and `term` are those of `failure`, and `point` is the witness, wherever they can be read back.
    """

    claim: Claim
    step: str
    failure: Failure
    witness: dict[str, Any]
    link: Term | None
    term: Term | None
    point: Point | None

    @cached_property
    def _short(self) -> Abbreviations:
        """With all the claim's names, so that each has the symbol that it has in the statement."""
        short = Abbreviations(self.claim)
        for assumption in self.claim.assumptions:
            short.named(assumption.formula)
        for goal in self.claim.conclusions:
            short.shown(goal)
        return short

    def latex(self, term: Term) -> str:
        shown = self._short.shown(term)
        setter = self._short.setter()
        # The claim is displayed in full above its fault, but a line of its proof is not.
        return setter.text(shown) if self.step else in_a_sentence(setter, shown)

    def values(self) -> Iterator[tuple[str, str]]:
        """Each variable's value: LaTeX, or else plain text."""
        terms = {it.name: it.term for it in self.claim.variables}
        for name, value in self.witness.items():
            text = written(value)
            if name in terms and len(text) <= _LONGEST_VALUE and (latex := self._equation(terms[name], value)):
                yield latex, ""
            else:
                yield "", f"{name} = {text}"

    def _equation(self, x: Term, value: object) -> str:
        setter = self._short.setter()
        if x.value.sort == "law" and isinstance(value, list):
            chances = [rf"{setter.text(x)}(\{{{w}\}}) = {_value_latex(p)}" for w, p in enumerate(value, 1)]
            return r",\ ".join(chances) if len(chances) <= _MOST_ENTRIES else ""
        if x.value.sort == "function" and isinstance(value, str):
            with suppress(InputError):
                head, body, place = setter.applied(x, read_constant(value))
                sign = r"\iff" if is_formula(body) else "="
                return f"{setter.text(head, FOR, place)} {sign} {setter.text(body, FOR, place)}"
        latex = _value_latex(value)
        return latex and f"{setter.text(x)} = {latex}"

    def sentence(self, where: str) -> str:
        at = point_text(self.witness)
        at = f" at {at}, where the hypotheses hold" if at else ""
        where, failure = f"{where}, {self.step}" if self.step else where, self.failure
        if failure.term:
            return f"In {where}, {failure.term} has no value{at}: {failure.reason}."
        sides = f": the left side is {failure.left} and the right side is {failure.right}" if failure.left else ""
        if self.link and as_tail(self.link) and len(failure.link) > _LONGEST_VALUE:
            return f"In {where}, the bound on the probability fails{at}{sides}."
        return f"In {where}, {failure.link} fails{at}{sides}."


def _value_latex(value: object) -> str:
    if isinstance(value, dict):
        parts = [(key, _value_latex(part)) for key, part in value.items()]
        fits = len(parts) <= _MOST_ENTRIES and all(latex for _, latex in parts)
        return "(" + r",\ ".join(rf"{key} \mapsto {latex}" for key, latex in parts) + ")" if fits else ""
    with suppress(InputError):
        term = read_constant(written(value))
        if term.op != "matrix" or max(term.value) <= _MOST_ENTRIES:
            return DisplaySetter(term).text(term)
    return ""


def faults_of(claim: Claim, result: Result) -> list[Fault]:
    found = [_fault(claim, "", result.failure, result.witness or {})] if result.failure else []
    lines = list(zip(lines_of(claim), result.lines or (), strict=False))
    if any(decided.failure for _, decided in lines):
        own = as_claims(claim, {line.position for line, decided in lines if decided.verdict == "proved"})
        for line, decided in lines:
            if decided.failure and line.position in own:
                step = f"step {decided.name}" if decided.kind == "have" else f"the use of {decided.name}"
                found.append(_fault(own[line.position], step, decided.failure, decided.witness or {}))
    return found


def _fault(claim: Claim, step: str, failure: Failure, witness: dict[str, Any]) -> Fault:
    known = (link for goal in claim.conclusions for link in links(goal) if to_text(link) == failure.link)
    link, term, point = next(known, None) or _formula(claim, failure.link), None, None
    if failure.term:
        parts = (it for it in subterms(*claim.conclusions) if it.args and not it.loose)
        term = next((it for it in parts if to_text(it) == failure.term), None)
    with suppress(InputError):
        point = _point(claim, witness)
    return Fault(claim, step, failure, witness, link, term, point)


def _point(claim: Claim, witness: dict[str, Any]) -> Point:
    if any(it.sort == "law" or (it.parameters and isinstance(witness.get(it.name), str)) for it in claim.variables):
        # These are for the kernel, and are no values that a user can evaluate at.
        return {it.term: read_constant(written(witness[it.name])) for it in claim.variables if it.name in witness}
    return point_for(replace(claim, goals=()), witness)


def _formula(claim: Claim, text: str) -> Term | None:
    try:
        return read(f"{claim_to_text(claim)}  show {text}\n").claims[0].conclusions[-1]
    except InputError:
        return None


def repaired(claim: Claim, repair: Repair) -> Claim:
    return replace(read(repair.reading).claims[0], labels=claim.labels, id=claim.id, position=claim.position)


def change(repair: Repair) -> str:
    where = f" in {repair.where}" if repair.where else ""
    return f"Assume also that {repair.new}" if repair.old is None else f"Replace {repair.old} by {repair.new}{where}"
