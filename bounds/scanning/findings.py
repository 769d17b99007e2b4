"""Deciding a paper's relations, in rounds, and telling a likely error from a step that only lacks its context."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from bounds.checking import Search
from bounds.pasted import opaque_names
from bounds.results import Given, Result
from bounds.scanning.annotations import annotations_of
from bounds.scanning.context import EARLIER, GUESSED, Context, Surroundings
from bounds.scanning.relations import CLAIM, DEFINITION, Relation, bounds_a_symbol, passages_of
from bounds.scanning.spelling import labels_of, with_authors_latex
from symbolic.claims import Claim, Position, Statement
from symbolic.errors import InputError
from symbolic.latex.reading.vocabulary import Vocabulary
from symbolic.latex.source.documents import read_manuscript
from symbolic.text import read_question
from symbolic.text.forms import OPPOSITES

LIKELY_ERROR, NEEDS_CONTEXT, NOT_READ, SKIPPED = "likely error", "needs context", "not read", "skipped"


@dataclass(eq=False)
class Finding:
    """`status` is a verdict, a role, or one of the four above. `why` explains it.

    `lacks_lines` says that there are earlier lines beyond `lines`, with which the search came to nothing.
    """

    relation: Relation
    id: str
    status: str
    why: str = ""
    context: Context | None = None
    lines: tuple[Relation, ...] = ()
    claim: Claim | None = None
    result: Result | None = None
    lacks_lines: bool = False

    @property
    def given(self) -> tuple[Given, ...]:
        earlier = (Given(text=it.link.text, source=EARLIER, line=it.position.line) for it in self.lines if it.link)
        return (*(self.context.ranges if self.context else ()), *earlier)

    @property
    def opaque(self) -> dict[str, str]:
        link = self.relation.link
        return opaque_names(self.context.quantities if self.context else link.quantities if link else ())

    def stating(self, formula: str) -> Claim:
        """The formula under all that is given here, at the relation's place."""
        claim, at = read_question(formula, [given.text for given in self.given]), self.relation.position
        goals = tuple(Statement(goal.formula, at, (at,) * len(goal.link_positions)) for goal in claim.goals)
        labels = labels_of(self.context.quantities if self.context else ())
        return replace(claim, id=self.id, title=self.relation.latex, goals=goals, position=at, labels=labels)


@dataclass(frozen=True)
class Scan:
    """`problems` are the files that could not be followed."""

    file: str
    findings: tuple[Finding, ...]
    problems: tuple[tuple[Position, str], ...]


class Scanner:
    """Reading is done at once, and `decided` searches."""

    def __init__(self, path: str, main: str | None = None) -> None:
        self._manuscript, vocabulary = read_manuscript(path, main), Vocabulary()
        annotations = annotations_of(self._manuscript, vocabulary)
        passages = passages_of(self._manuscript, vocabulary)
        annotations.require_known(vocabulary)
        self._surroundings, self.findings = Surroundings(passages, annotations), list[Finding]()
        on_line = Counter[tuple[str, int]]()
        for relation in (relation for passage in passages for relation in passage.relations):
            at = relation.position
            stem = re.sub(r"[^A-Za-z0-9_.-]+", "-", os.path.splitext(os.path.basename(at.file))[0])
            on_line[stem, at.line] += 1
            name = f"{stem}-{at.line}" + f".{on_line[stem, at.line]}" * (on_line[stem, at.line] > 1)
            if (why := annotations.why_skipped(relation.formula, at.line)) is not None:
                self.findings.append(Finding(relation, name, SKIPPED, why))
            else:
                self.findings.append(Finding(relation, name, NOT_READ if relation.reason else relation.role))

    def decided(self, search: Search, *, repair: bool = True) -> Scan:
        claims = [finding for finding in self.findings if finding.status == CLAIM]
        self._decide(claims, search, {})
        failing = [it for it in claims if it.status == "refuted"]
        self._mark_false_throughout(failing, search)
        errors = {it.relation for it in failing if it.status == LIKELY_ERROR}
        open_ones = [it for it in claims if it.status not in ("proved", LIKELY_ERROR, NOT_READ)]
        lines = {it: self._surroundings.earlier(it.relation, errors) for it in open_ones if not _is_annotated(it)}
        # The lines that bear on it most come first, since the others can put a proof out of reach.
        closest = {it: _closest(it.relation, lines[it]) for it in lines}
        self._decide([it for it in lines if closest[it]], search, closest)
        self._decide([it for it in lines if lines[it] != closest[it] and it.status != "proved"], search, lines)
        for finding in (it for it in open_ones if it.status != "proved"):
            finding.status, finding.why = _judged(finding)
        self._excuse_base_two([it for it in claims if it.status == LIKELY_ERROR and it.relation.in_base_two], search)
        if repair:
            wrong = [it for it in claims if it.status == LIKELY_ERROR]
            for finding, result in zip(wrong, search([it.claim for it in wrong], repair=True), strict=True):
                assert finding.result is not None
                repairs = tuple(
                    with_authors_latex(it, finding.relation, finding.context) for it in result.repairs or ()
                )
                finding.result = replace(finding.result, repairs=repairs)
        problems = ((Position(token.file, token.line), message) for token, message in self._manuscript.problems)
        return Scan(self._manuscript.file, tuple(self.findings), tuple(dict.fromkeys(problems)))

    def _decide(self, findings: Sequence[Finding], search: Search, lines: Mapping[Finding, list[Relation]]) -> None:
        """Hypotheses that contradict each other, or leave the matter open, are dropped again."""
        trials = []
        for finding in findings:
            assert finding.relation.link
            offered = tuple(lines.get(finding, ()))
            try:
                trial = replace(finding, lines=offered, context=self._surroundings.context(finding.relation, offered))
                trial.claim = trial.stating(finding.relation.link.text)
                trials.append((finding, trial))
            except InputError as error:
                if not offered:
                    finding.status, finding.relation.reason = NOT_READ, error.message
        for (finding, trial), result in zip(trials, search([trial.claim for _, trial in trials]), strict=True):
            if trial.lines and (result.verdict in ("vacuous", "unknown") or result.warning):
                finding.lacks_lines = True
            else:
                finding.context, finding.lines, finding.claim = trial.context, trial.lines, trial.claim
                finding.result, finding.status = result, "unknown" if result.warning else result.verdict
                finding.lacks_lines = False

    def _mark_false_throughout(self, findings: Sequence[Finding], search: Search) -> None:
        suspects = [it for it in findings if _may_be_error(it)]
        denials = []
        for finding in suspects:
            link = finding.relation.link
            assert link
            denials.append(finding.stating(f"{link.left.text} {OPPOSITES[link.sign]} {link.right.text}"))
        for finding, denial in zip(suspects, search(denials), strict=True):
            if denial.verdict == "proved":
                finding.status, finding.why = LIKELY_ERROR, "It is false throughout these ranges."

    def _excuse_base_two(self, findings: Sequence[Finding], search: Search) -> None:
        results = search([finding.stating(finding.relation.in_base_two) for finding in findings])
        for finding, result in zip(findings, results, strict=True):
            if result.verdict != "refuted":
                finding.status = NEEDS_CONTEXT
                finding.why = f"It {'holds' if result else 'may hold'} if `\\log` is binary."


def _closest(subject: Relation, lines: Sequence[Relation]) -> list[Relation]:
    """The definitions of its symbols, and the lines that bring no quantity beyond those."""
    assert subject.link
    reached, links = set(subject.link.quantities), [(line, line.link) for line in lines if line.link]
    for line, link in reversed(links):
        if line.role == DEFINITION and link.left.is_symbol and link.left.quantities[0] in reached:
            reached.update(link.quantities)
    return [line for line, link in links if reached.issuperset(link.quantities)]


def _is_annotated(finding: Finding) -> bool:
    return bool(finding.context and finding.context.is_annotated and not finding.relation.formula.block.is_in_proof)


def _may_be_error(finding: Finding) -> bool:
    """A rounded value is written with `=` too, and so is a congruence."""
    relation = finding.relation
    is_rounded = bool(relation.link and relation.link.sign == "=" and re.search(r"\d\.\d", relation.link.text))
    is_new = bool(relation.link and bounds_a_symbol(relation.link))
    is_limited = relation.has_unread_condition or bool(relation.reservation)
    return not (is_new or is_limited or is_rounded or relation.formula.is_modular)


def _judged(finding: Finding) -> tuple[str, str]:
    context, result, link = finding.context, finding.result, finding.relation.link
    assert context
    assert result is not None
    assert link
    if result.verdict == "vacuous":
        return NEEDS_CONTEXT, "No point is in these ranges."
    if not result.failure:
        return "unknown", ""
    if finding.lacks_lines:
        return NEEDS_CONTEXT, "It fails without the lines before it, and was not settled with them."
    if context.is_annotated:
        return LIKELY_ERROR, "It fails within the ranges of the comments."
    if finding.relation.reservation:
        return NEEDS_CONTEXT, f'It fails as it stands, but the text says "{finding.relation.reservation}".'
    if result.verdict == "undefined":
        return NEEDS_CONTEXT, "It has no value at this point."
    if any(quantity.kind for quantity in link.quantities):
        return NEEDS_CONTEXT, "It depends on what the opaque names stand for."
    if bounds_a_symbol(link) or (link.sign == "=" and set(link.left.quantities) != set(link.right.quantities)):
        return NEEDS_CONTEXT, "It depends on what the symbols stand for."
    if context.is_stated and _may_be_error(finding):
        return LIKELY_ERROR, "It fails within the ranges that the text states."
    guesses = ", of which some are guesses" * any(given.source == GUESSED for given in context.ranges)
    return NEEDS_CONTEXT, f"It fails in a part of these ranges{guesses}."
