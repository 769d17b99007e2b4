"""What is given where a relation stands: the ranges of its symbols, and the earlier lines of its proof."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from bounds.pasted import counts_in, evident_range
from bounds.results import Given
from bounds.scanning.annotations import Annotations, Statement
from bounds.scanning.relations import CLAIM, Passage, Relation
from symbolic.latex.reading.formulas import Condition
from symbolic.latex.reading.vocabulary import Quantity
from symbolic.latex.source.documents import Block
from symbolic.terms import Term, number, relation, subterms
from symbolic.text import read_question, to_text

ANNOTATED, STATED, EVIDENT, GUESSED, EARLIER = "annotated", "stated", "evident", "guessed", "earlier"
_NEARBY, _MOST_LINES = 80, 10  # In formulas, and in hypotheses.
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


class Surroundings:
    def __init__(self, passages: Sequence[Passage], annotations: Annotations) -> None:
        self._passages, self._annotations = passages, annotations
        self._places = {passage.formula: place for place, passage in enumerate(passages)}

    def _near(self, subject: Relation) -> Iterator[tuple[Passage, bool]]:
        """The rest of its sentence and then backwards, each with whether it plainly speaks of the same things."""
        place = self._places[subject.formula]
        own, blocks = self._passages[place], _scope(subject.formula.block)
        section = next(it for it in own.formula.block.outwards() if it.title in ("section", "paper"))
        yield from ((it, True) for it in self._passages[place : place + 8] if it.sentence == own.sentence)
        for passage in reversed(self._passages[max(0, place - _NEARBY) : place]):
            if section not in passage.formula.block.outwards():
                return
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
        said = [(it, subject.position.line, True) for it in subject.conditions]
        givens += [
            Given(text=f, source=STATED, line=line) for it, line, _ in said for f in it.formulas if not _limit(f)
        ]
        said += [(it, near.formula.start.line, plain) for near, plain in self._near(subject) for it in near.supposed]
        formulas = read_question(" and ".join(link.text for link in links)).conclusions
        counts, stated = counts_in(formulas), set(annotated)
        for name, quantity in quantities.items():
            if name in annotated:
                kind = "int" if name in counts else "real"
                givens += [Given(text=f"{name} : {kind}{evident_range(quantity)}", source=EVIDENT)] * (
                    name not in declared
                )
                continue
            found = list(_range(quantity, said, is_count=name in counts))
            givens += found
            stated.update([name] * any(it.source == STATED and _limit(it.text) == (name, True) for it in found))
        own = {quantity.name for quantity in subject.link.quantities}
        if not own <= annotated:
            givens += [Given(text=to_text(it), source=GUESSED) for it in dict.fromkeys(_domain(formulas))]
        kept = tuple(it for it in dict.fromkeys(givens) if not it.text.endswith(": real"))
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


def _range(quantity: Quantity, said: Iterable[tuple[Condition, int, bool]], *, is_count: bool) -> Iterator[Given]:
    """The nearest limit on each side, and else the usual one. Limits from two places might be of two symbols."""
    name, is_whole, limits = quantity.name, False, dict[bool, Given]()
    for condition, line, is_plain in (it for it in said if quantity in it[0].quantities):
        if limits and not (is_plain and len(limits) == 1):
            break
        is_whole |= name in condition.integers
        for formula in condition.formulas:
            if (limit := _limit(formula)) and limit[0] == name:
                limits.setdefault(limit[1], Given(text=formula, source=STATED if is_plain else GUESSED, line=line))
        if not limits and not condition.formulas and is_plain and condition.is_typed:  # As in `x \in \mathbb{R}`.
            yield Given(text=f"{name} : {'int' if is_whole else 'real'}", source=STATED, line=line)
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
