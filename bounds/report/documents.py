"""An audit as a web page and as an erratum. Both templates read the same items, and escape all that is not marked."""

from __future__ import annotations

import re
import textwrap
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bounds.audit import STATUSES, Audit, Entry
from bounds.checking import identity_of
from bounds.report import graph
from bounds.report.faults import Fault, change, faults_of, repaired
from bounds.report.mathml import mathml, statement
from bounds.report.reproduction import reproduction
from bounds.report.slack import plot
from bounds.report.text import TRUSTED, written
from bounds.usefulness import rates
from proofs_checks.lines import lemmas_of
from symbolic.claims import Claim, Definition
from symbolic.latex import escape_text, to_latex
from symbolic.latex.statements import statement_to_latex
from symbolic.terms import subterms
from symbolic.text import read_constant

_MARKS = dict(zip((*STATUSES, TRUSTED), "✗!?✓◇", strict=True))
_MOST_RATES = 8
_CODE_COLUMNS = 92
_LONGEST_TEXT = 3000


@dataclass(eq=False)
class Item:
    number: int
    entry: Entry
    supports: list[Item] = field(default_factory=list)
    affects: list[Item] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)

    @property
    def id(self) -> str:
        return self.entry.result.id

    @property
    def status(self) -> str:
        return self.entry.theorem.status if self.entry.theorem else TRUSTED

    @property
    def claim(self) -> Claim | None:
        return self.entry.statement if isinstance(self.entry.statement, Claim) else None

    @property
    def place(self) -> str:
        return f"{Path(self.entry.result.file).name}:{self.entry.result.line}"

    @property
    def unchecked(self) -> str:
        """What of it has no verdict, in words."""
        result = self.entry.result
        if result.informal is not None:
            return "informal"
        lines = ", ".join(line.name for line in result.lines or () if line.verdict == "unknown")
        own = "" if result.verdict != "unknown" else TRUSTED if result.fact else "neither proved nor refuted"
        return "; ".join(filter(None, (own, lines and f"proof lines left unknown: {lines}")))


def _items(audit: Audit) -> list[Item]:
    items = [Item(number, entry) for number, entry in enumerate(audit.entries)]
    by_identity = {identity_of(item.entry.statement): item for item in items}
    below: dict[Item, list[Item]] = {}
    for item in items:
        named = [*(lemmas_of(item.claim) if item.claim else ()), *getattr(item.entry.statement, "needs", ())]
        item.supports = [by_identity[key] for key in dict.fromkeys(map(identity_of, named)) if key in by_identity]
        item.faults = faults_of(item.claim, item.entry.result) if item.claim else []
    for item in items:
        below[item] = list(item.supports)
        for other in below[item]:  # It grows.
            below[item] += [it for it in other.supports if it not in below[item]]
            other.affects.append(item)
    return items


def _bounds(audit: Audit) -> list[Definition]:
    """The `let`s in several parameters that stand most often as a whole side of what is shown."""
    goals = (goal for document in audit.documents for claim in document.claims for goal in claim.conclusions)
    sides = Counter(side for goal in goals for part in subterms(goal) if part.op == "chain" for side in part.args)
    lets = {it.term: it for document in audit.documents for it in document.definitions if sides[it.term]}
    return sorted((it for it in lets.values() if len(it.term.variables) > 1), key=lambda it: -sides[it.term])[
        :_MOST_RATES
    ]


def _render(name: str, audit: Audit, items: list[Item], options: dict[str, Any], **more: object) -> str:
    environment = Environment(
        loader=PackageLoader("bounds.report"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        **options,
    )
    faulty = sorted((it for it in items if it.faults), key=lambda it: -len(it.affects))
    listed = {it.id for it in items}
    facts = dict.fromkeys(fact for theorem in audit.theorems for fact in theorem.rests_on if fact not in listed)
    helpers = {it.__name__: it for it in (change, repaired, reproduction, written, to_latex, read_constant)}
    return environment.get_template(name).render(
        audit=audit, items=items, faulty=faulty, facts=facts, **helpers, **more
    )


def page(audit: Audit) -> str:
    items = _items(audit)
    urgency = [list(_MARKS).index(item.status) for item in items]
    return _render(
        "page.html",
        audit,
        items,
        {"autoescape": True},
        marks=_MARKS,
        counts=Counter(item.status for item in items),
        layout=graph.layout([[it.number for it in item.supports] for item in items], urgency),
        box=(graph.WIDTH, graph.HEIGHT),
        rates=[(it, found) for it in _bounds(audit) if (found := rates(it))],
        math=mathml,
        statement=statement,
        plot=plot,
    )


def erratum(audit: Audit) -> str:
    options = {"finalize": _tex_text, "comment_start_string": "<#", "comment_end_string": "#>"}
    options |= {"block_start_string": "<%", "block_end_string": "%>"}
    options |= {"variable_start_string": "<<", "variable_end_string": ">>"}
    return _render("erratum.tex", audit, _items(audit), options, statement=statement_to_latex, listing=_listing)


def _tex_text(value: object) -> str:
    """Text, unless the template marks it `safe`. A long word may break."""
    if isinstance(value, Markup):
        return str(value)
    text = textwrap.shorten(str(value), _LONGEST_TEXT) if len(str(value)) > _LONGEST_TEXT else str(value)
    return r"\allowbreak{}".join(map(escape_text, re.split(r"(?<=\S{12}[*/+])|(?<=\w{30})", text)))


def _listing(code: str) -> str:
    """Lines that fit the page, and are still the same program."""
    rows = []
    for line in code.splitlines():
        while len(line) > _CODE_COLUMNS and (
            cuts := [*re.finditer(r"[,(\[]| [-+]", line.partition("#")[0][:_CODE_COLUMNS])]
        ):
            if (cut := cuts[-1].end()) < 10:
                break
            rows.append(f"{line[:cut]} \\")
            line = f"    {line[cut:].lstrip()}"
        rows.append(line)
    return "\n".join(rows)
