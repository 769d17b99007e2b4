"""The `% bounds:` comments of a paper, and which formulas each one speaks of."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from bounds.pasted import declared_in, is_latex
from symbolic.claims import Position
from symbolic.errors import InputError, did_you_mean
from symbolic.latex.reading import read_condition, read_formula
from symbolic.latex.reading.vocabulary import Vocabulary
from symbolic.latex.source.documents import Block, Formula, Manuscript, Note
from symbolic.text import read_question
from symbolic.text.names import spelt_out

_LABELLED = re.compile(r'(\w+)\s*"([^"]*)"(.*)')
_SKIP = re.compile(r"skip\b[\s:,]*(.*)")


@dataclass(frozen=True)
class Statement:
    """A condition as `bounds try` takes it, with the names that it mentions and those that it declares."""

    text: str
    names: frozenset[str]
    declared: tuple[str, ...]
    position: Position

    def reaches(self, names: Collection[str]) -> bool:
        return not set(self.declared or self.names).isdisjoint(names)

    def without(self, declared: Collection[str]) -> list[Statement]:
        """One for each name that it declares, apart from these."""
        if not self.declared:
            return [self]
        rest = re.sub(r"^\s*\w+(\s*,\s*\w+)*\s*", "", self.text)
        others, rest = self.names.difference(self.declared), f": real {rest}" if rest[0] in "<>≤≥" else rest
        names = [name for name in self.declared if name not in declared]
        return [Statement(f"{name} {rest}", others | {name}, (name,), self.position) for name in names]


@dataclass
class Annotations:
    """A comment beside or inside a formula is about that one. Any other holds to the end of its block."""

    _own: dict[Formula, list[Statement]] = field(default_factory=lambda: defaultdict(list))
    _lasting: dict[Block, list[tuple[int, Statement]]] = field(default_factory=lambda: defaultdict(list))
    _skipped: dict[tuple[Formula, int | None], str] = field(default_factory=dict)
    _places: dict[Formula, int] = field(default_factory=dict)

    def at(self, formula: Formula) -> list[Statement]:
        """The outermost first. A proof is also under those of the statement before it."""
        blocks = [it for block in formula.block.outwards() for it in (block, block.proves) if it]
        lasting = [it for block in reversed(blocks) for it in self._lasting.get(block, ())]
        return [*(it for place, it in lasting if place <= self._places[formula]), *self._own.get(formula, ())]

    def why_skipped(self, formula: Formula, line: int) -> str | None:
        return self._skipped.get((formula, None), self._skipped.get((formula, line)))

    def require_known(self, vocabulary: Vocabulary) -> None:
        """A misspelt name would leave its symbol to be guessed."""
        names = {quantity.name for quantity in vocabulary.quantities.values()}
        lasting = [statement for group in self._lasting.values() for _, statement in group]
        for statement in (*lasting, *(it for group in self._own.values() for it in group)):
            if strangers := sorted(statement.names - names):
                advice = did_you_mean(strangers[0], names)
                raise InputError(
                    f"expected a symbol of the paper, but no formula has `{strangers[0]}`{advice}", statement.position
                )


def annotations_of(manuscript: Manuscript, vocabulary: Vocabulary) -> Annotations:
    """The vocabulary learns the names that they give, and that what they give a range is a number."""
    formulas = manuscript.formulas
    found = Annotations(_places={formula: place for place, formula in enumerate(formulas)})
    with_signs = [place for place, formula in enumerate(formulas) if formula.has_relation]
    for note in manuscript.notes:
        position, beside = Position(note.token.file, note.token.line), _beside(note, formulas)
        if skip := _SKIP.fullmatch(note.text):
            following = [formulas[place] for place in with_signs[bisect_left(with_signs, note.place) :][:1]]
            is_one_row = note.is_inside and note.token.is_spaced and note.token.line != beside[0].start.line
            found._skipped |= {(it, position.line if is_one_row else None): skip[1] for it in beside or following}
            continue
        try:
            statements = [it for part in note.text.split(";") for it in _statements(part.strip(), note, vocabulary)]
        except InputError as error:
            raise InputError(f"in this `% bounds:` comment: {error.message}", position, error.source_line) from None
        for formula in beside:
            found._own[formula] += statements
        # One that stands in no environment holds for the rest of the paper, until a later one replaces it.
        block = note.block.parent if note.block.title == "section" and note.block.parent else note.block
        found._lasting[block] += [(note.place, it) for it in statements if not beside]
    return found


def _beside(note: Note, formulas: list[Formula]) -> list[Formula]:
    if note.is_inside:
        return [formulas[note.place]]
    found, place = [], note.place - 1
    while note.token.is_spaced and place >= 0:
        if (formulas[place].start.file, formulas[place].last_line) != (note.token.file, note.token.line):
            break
        found.append(formulas[place])
        place -= 1
    return found


def _statements(text: str, note: Note, vocabulary: Vocabulary) -> list[Statement]:
    text, texts = re.sub(r"^(var|assume)\s+", "", text), list[str]()
    if labelled := _LABELLED.fullmatch(text):
        [quantity, *others] = read_formula(labelled[2], note.macros, vocabulary).quantities or [None]
        if quantity is None or others:
            raise InputError(f"expected one symbol or quantity in the quotes, but found `{labelled[2]}`")
        vocabulary.rename(quantity, labelled[1])
        text = labelled[1] + labelled[3] if labelled[3].strip() else ""
    if is_latex(text):
        for condition in read_condition(text, note.macros, vocabulary, note.token.file):
            texts += [*(f"{name} : int" for name in condition.integers), *condition.formulas]
            vocabulary.numbers.update(quantity.latex for quantity in condition.quantities)
    elif text:
        texts.append(text)
    statements = []
    for line in texts:
        declared = tuple(declared_in(line))
        claim = read_question(f"{' + '.join(declared) or 0} = 0", [line])
        names = frozenset(spelt_out(variable.name) for variable in claim.variables)
        if any(variable.sort not in ("real", "int") for variable in claim.variables):
            raise InputError("expected `real` or `int`: only numbers are read from LaTeX")
        vocabulary.declare_numbers(names)
        statements.append(Statement(line, names, declared, Position(note.token.file, note.token.line)))
    return statements
