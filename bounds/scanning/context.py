"""What is given where a relation stands: the ranges of its symbols, and the earlier lines of its proof."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from bounds.pasted import counts_in, evident_range
from bounds.results import Given
from bounds.scanning.annotations import Annotations, Statement
from bounds.scanning.relations import CLAIM, Passage, Relation
from numeric.floats import Floats
from symbolic.latex.reading.formulas import Condition
from symbolic.latex.reading.vocabulary import Quantity
from symbolic.latex.source.documents import Block
from symbolic.terms import Term, number, relation, subterms
from symbolic.text import read_question, to_text

ANNOTATED, STATED, EVIDENT, GUESSED, EARLIER = "annotated", "stated", "evident", "guessed", "earlier"
_NEARBY, _MOST_LINES = 80, 10  # In formulas, and in hypotheses.
_LISTS = ("enumerate", "itemize", "description")
_BELOW_ONE = re.compile(r"(delta|epsilon|p|q)(_.*)?")
_COUNTS = re.compile(r"[nmkdTNKij](_(\w|\d+))?")
_CONSTANT = r"[-\d./() ]*(?:(?:e|pi|sqrt|log)[-\d./()^* ]*)*"
_LIMIT = re.compile(rf"(?P<a>[A-Za-z]\w*) (?P<up>[<>])=? {_CONSTANT}|{_CONSTANT} (?P<down>[<>])=? (?P<b>[A-Za-z]\w*)")


@dataclass(frozen=True)
class Context:
    """`is_stated` says that each symbol's range is the author's, and `is_annotated` that a comment gave it."""

    ranges: tuple[Given, ...]
    is_stated: bool
    is_annotated: bool
    quantities: tuple[Quantity, ...]


class _Said(NamedTuple):
    """`ties` are its formulas that are no constant limit, and that no earlier line would bring."""

    condition: Condition
    line: int
    is_plain: bool
    ties: tuple[str, ...] = ()


class Surroundings:
    def __init__(self, passages: Sequence[Passage], annotations: Annotations) -> None:
        self._passages, self._annotations = passages, annotations
        self._places = {passage.formula: place for place, passage in enumerate(passages)}
        self._settings = _settings(passages)
        # What an item of a list supposes for a claim of its own does not reach beyond it.
        items = [it for it in passages if it.formula.block.title in _LISTS]
        self._closed_items = {it.paragraph for it in items if it.has_claim} & {
            it.paragraph for it in items if it.supposed
        }

    def _near(self, subject: Relation) -> Iterator[tuple[Passage, bool]]:
        """Its sentence and then backwards, each with whether it plainly speaks of the same things.

        What stands after the sentence's next claim is more likely to be about that one, and comes last in it.
        """
        place = self._places[subject.formula]
        own, blocks = self._passages[place], _scope(subject.formula.block)
        section = next(it for it in own.formula.block.outwards() if it.title in ("section", "paper"))
        after = [it for it in self._passages[place + 1 : place + 8] if it.sentence == own.sentence]
        before = self._passages[max(0, place - _NEARBY) : place][::-1]
        trailing = [*takewhile(lambda it: not it.has_claim, after)]
        leading = [*takewhile(lambda it: it.sentence == own.sentence, before)]
        yield from ((it, True) for it in (own, *trailing, *leading, *after[len(trailing) :]))
        for passage in before[len(leading) :]:
            if section not in passage.formula.block.outwards():
                return
            if passage.paragraph != own.paragraph and passage.paragraph in self._closed_items:
                continue
            yield passage, passage.paragraph == own.paragraph or not blocks.isdisjoint(passage.formula.block.outwards())

    def context(self, subject: Relation, lines: Sequence[Relation] = ()) -> Context:
        """For the relation together with these hypotheses."""
        assert subject.link
        links = [it.link for it in (subject, *lines) if it.link]
        quantities = {it.name: it for link in links for it in link.quantities}
        quantities |= {it.name: it for condition in subject.conditions for it in condition.quantities}
        comments = self._comments(subject, set(quantities))
        declared = {name for statement in comments for name in statement.declared}
        annotated = {name for statement in comments for name in statement.names}
        givens = [Given(text=it.text, source=ANNOTATED, line=it.position.line) for it in comments]
        said = [_Said(it, subject.position.line, is_plain=True) for it in subject.conditions]
        givens += [
            Given(text=f, source=STATED, line=it.line) for it in said for f in it.condition.formulas if not _limit(f)
        ]
        said += [it for near, is_plain in self._near(subject) for it in _said_in(near, is_plain=is_plain)]
        said += [it for place, it in self._settings if place < self._places[subject.formula]]
        for quantity in [it for name, it in quantities.items() if name not in annotated]:
            for tie, others in _ties(quantity, _nearest(quantity, said)):
                givens.append(tie)
                quantities |= {other.name: other for other in others}
        formulas = read_question(" and ".join(link.text for link in links)).conclusions
        counts, stated = counts_in(formulas), set(annotated)
        for name, quantity in quantities.items():
            if name in annotated:
                kind = "int" if name in counts else "real"
                givens += [Given(text=f"{name} : {kind}{evident_range(quantity)}", source=EVIDENT)] * (
                    name not in declared
                )
                continue
            found = list(_range(quantity, _nearest(quantity, said), is_count=name in counts))
            givens += found
            if any(it.source == STATED for it in found) and not any(_is_guessed_from_below(it) for it in found):
                stated.add(name)
        own = {quantity.name for quantity in subject.link.quantities}
        if not own <= annotated:
            givens += [Given(text=to_text(it), source=GUESSED) for it in dict.fromkeys(_domain(formulas))]
        kept = tuple(it for it in dict.fromkeys(givens) if it.source == STATED or not it.text.endswith(": real"))
        return Context(kept, own <= stated, bool(own) and own <= annotated, tuple(quantities.values()))

    def _comments(self, subject: Relation, names: set[str]) -> list[Statement]:
        """Those that reach these names. A later declaration replaces an earlier one."""
        statements, declared = [], set[str]()
        for statement in reversed(self._annotations.at(subject.formula)):
            statements += statement.without(declared)
            declared.update(statement.declared)
        while more := {name for it in statements if it.reaches(names) for name in it.names} - names:
            names = names | more
        return [statement for statement in reversed(statements) if statement.reaches(names)]

    def earlier(self, subject: Relation, doubted: set[Relation]) -> list[Relation]:
        """The lines before it that share quantities with it, or with one another. A theorem is no line of its proof."""
        assert subject.link
        lines = list[Relation]()
        for passage in (it for it, is_plain in self._near(subject) if is_plain):
            is_before = self._places[passage.formula] < self._places[subject.formula]
            is_theorem = passage.formula.block in {it.proves for it in subject.formula.block.outwards()}
            own = passage.relations[: passage.relations.index(subject)] if passage.formula is subject.formula else None
            for it in reversed(passage.relations if own is None else own):
                is_given = it.role != CLAIM or ((is_before or own is not None) and not is_theorem and it not in doubted)
                is_given &= it.role != CLAIM or not it.reservation
                if it.link and not it.reason and is_given and not it.conditions and not _limit(it.link.text):
                    lines += [it] * (it.link.text != subject.link.text and not it.has_unread_condition)
        reached, chosen, defined = set(subject.link.quantities), list[Relation](), set[str]()
        for line in (*lines, *lines):
            assert line.link
            # A symbol is often used anew, and then only the nearest value counts.
            is_stale = line in chosen or (
                line.link.sign == "=" and line.link.left.is_symbol and line.link.left.text in defined
            )
            if not is_stale and len(chosen) < _MOST_LINES and not reached.isdisjoint(line.link.quantities):
                chosen.append(line)
                reached.update(line.link.quantities)
                defined.update([line.link.left.text] * (line.link.sign == "="))
        return sorted(chosen, key=lambda line: self._places[line.formula])


def _scope(block: Block) -> set[Block]:
    """The environments around it, and the statements that they prove."""
    return {
        it for outer in block.outwards() for it in (outer, outer.proves) if it and it.title not in ("section", "paper")
    }


def _limit(formula: str) -> tuple[str, bool] | None:
    """If it bounds a name by a constant: the name, and whether from below."""
    found = _LIMIT.fullmatch(formula)
    return found and ((found["a"], found["up"] == ">") if found["a"] else (found["b"], found["down"] == "<"))


def _limits(name: str, condition: Condition) -> dict[bool, str]:
    """By whether they are from below."""
    return {found[1]: it for it in reversed(condition.formulas) if (found := _limit(it)) and found[0] == name}


def _end(limit: str) -> float:
    """The constant of a limit. NaN if it has no value."""
    [comparison] = read_question(limit).conclusions
    with np.errstate(all="ignore"):
        return float(Floats({})(next(side for side in comparison.args if not side.variables)))


def _is_guessed_from_below(given: Given) -> bool:
    return given.source == GUESSED and bool((limit := _limit(given.text)) and limit[1])


def _said_in(passage: Passage, *, is_plain: bool) -> Iterator[_Said]:
    lines = {it.link.text for it in passage.relations if it.link}
    for condition in passage.supposed:
        ties = tuple(it for it in condition.formulas if not _limit(it) and it not in lines)
        yield _Said(condition, passage.formula.start.line, is_plain, ties)


def _settings(passages: Sequence[Passage]) -> list[tuple[int, _Said]]:
    """Each range that the running text gives a symbol which has no other in the paper, with its place."""
    ranges, first = dict[Quantity, set[frozenset[str]]](), dict[Quantity, tuple[int, _Said]]()
    for place, passage in enumerate(passages):
        for condition, quantity in ((it, quantity) for it in passage.supposed for quantity in it.quantities):
            if limits := _limits(quantity.name, condition):
                ranges.setdefault(quantity, set()).add(frozenset(limits.values()))
                if len(limits) == 2 and not _scope(passage.formula.block):
                    first.setdefault(quantity, (place, _Said(condition, passage.formula.start.line, is_plain=False)))
    return [found for quantity, found in first.items() if len(ranges[quantity]) == 1]


def _nearest(quantity: Quantity, said: Iterable[_Said]) -> Iterator[_Said]:
    """Up to a limit on each side. Limits from two places might be of two symbols."""
    sides = dict[bool, str]()
    for it in (it for it in said if quantity in it.condition.quantities):
        if sides and not it.is_plain:
            return
        if len(sides) == 2 and not it.condition.integers:
            return
        more = _limits(quantity.name, it.condition) | sides
        if len(sides) == 1 and len(more) == 2 and _end(more[True]) >= _end(more[False]):
            continue  # They are of two cases.
        yield it
        sides = more
        if not sides and _is_whole_line(it):
            return


def _ties(quantity: Quantity, nearest: Iterable[_Said]) -> Iterator[tuple[Given, list[Quantity]]]:
    """Its limits in other quantities, each with those. `i \\in [n]` is about `i`, and not about `n`."""
    for said in (it for it in nearest if it.is_plain):
        for tie in said.ties:
            names = re.findall(r"[A-Za-z]\w*", tie)
            if quantity.name in (names[:1] if said.condition.is_typed else names):
                others = [it for it in said.condition.quantities if it.name in names]
                yield Given(text=tie, source=STATED, line=said.line), others


def _is_whole_line(said: _Said) -> bool:
    """As in `x \\in \\mathbb{R}`."""
    return said.is_plain and said.condition.is_typed and not said.condition.formulas


def _range(quantity: Quantity, nearest: Iterable[_Said], *, is_count: bool) -> Iterator[Given]:
    """The nearest limit on each side, and else the usual one."""
    name, is_whole, limits = quantity.name, False, dict[bool, Given]()
    for it in nearest:
        is_whole |= name in it.condition.integers
        for side, formula in sorted(_limits(name, it.condition).items(), reverse=True):
            limits.setdefault(side, Given(text=formula, source=STATED if it.is_plain else GUESSED, line=it.line))
        if not limits and _is_whole_line(it):
            yield Given(text=f"{name} : {'int' if is_whole or is_count else 'real'}", source=STATED, line=it.line)
            return
    if quantity.kind:
        yield from (Given(text=f"{name} : real{evident_range(quantity)}", source=EVIDENT), *limits.values())
        return
    is_usual_count = bool(_COUNTS.fullmatch(name)) and not any(re.search(r"[./]", it.text) for it in limits.values())
    is_usual_count &= False not in limits or not re.search(r"\b[01]$|^[01] ", limits[False].text)
    if is_whole or is_count or is_usual_count:
        yield Given(text=f"{name} : int", source=STATED if is_whole else EVIDENT if is_count else GUESSED)
    yield from limits.values()
    if True not in limits and not (False in limits and re.search(r"-|(^| )0( |$)", limits[False].text)):
        yield Given(text=f"{name} > 0", source=GUESSED)
    starts_at_zero = True not in limits or re.search(r"(^| )0( |$)", limits[True].text)
    if False not in limits and starts_at_zero and _BELOW_ONE.fullmatch(name) and not is_whole and not is_count:
        yield Given(text=f"{name} < 1", source=GUESSED)


def _domain(formulas: Sequence[Term]) -> Iterator[Term]:
    """Where the terms have values, if positive symbols alone do not see to that."""
    for term in (it for it in reversed(list(subterms(*formulas))) if not it.loose):
        sign = {"log": ">", "log2": ">", "sqrt": ">=", "div": "!=", "factorial": ">=", "binomial": ">="}.get(term.op)
        sign = ">" if term.op == "pow" and term.args[1].op != "num" else sign
        for argument in term.args[term.op == "div" :][: 1 + (term.op == "binomial")] if sign else ():
            if argument.variables and any(part.op in ("neg", "log", "log2") for part in subterms(argument)):
                yield relation(argument, str(sign), number(0))
