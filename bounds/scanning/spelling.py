"""A repaired relation in LaTeX, with the symbols and the macros that its author uses."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from bounds.results import Repair
from bounds.scanning.context import Context
from bounds.scanning.relations import Relation
from symbolic.errors import InputError
from symbolic.latex import to_latex
from symbolic.latex.reading.nodes import latex_of
from symbolic.latex.reading.trees import tree_of
from symbolic.latex.reading.vocabulary import Quantity
from symbolic.text import read
from symbolic.text.labels import safe_label

_HABITS = {  # What the printer writes: what to write instead, and what shows that the author would.
    r"\log": (r"\ln", (r"\ln",)),
    r"\le": (r"\leq", (r"\leq", r"\geq")),
    r"\ge": (r"\geq", (r"\leq", r"\geq")),
}


def labels_of(quantities: Iterable[Quantity]) -> tuple[tuple[str, str], ...]:
    """Those that are safe to typeset."""
    labels = []
    for quantity in quantities:
        with suppress(ValueError):
            labels.append((quantity.name, safe_label(quantity.latex)))
    return tuple(labels)


def with_authors_latex(repair: Repair, relation: Relation, context: Context | None) -> Repair:
    [claim] = read(repair.reading).claims
    macros = dict(_abbreviations(relation))
    labels = [(it.name, _abbreviated(it.latex, macros)) for it in (context.quantities if context else ())]
    text = to_latex(claim.conclusions[0], labels)
    if repair.old is None:
        text += rf" \quad\text{{for}}\quad {to_latex(claim.assumptions[-1].formula, labels)}"
    typed = {token.text for token in relation.formula.tokens}
    for usual, (other, signs) in _HABITS.items():
        if usual not in typed and not typed.isdisjoint(signs):
            text = re.sub(rf"{re.escape(usual)}(?![A-Za-z_])", other.replace("\\", "\\\\"), text)
    return replace(repair, latex=text)


def _abbreviations(relation: Relation) -> Iterator[tuple[str, str]]:
    """What each macro of the formula stands for, in the spelling that quantities have, and its name."""
    for name, macro in relation.formula.macros.items():
        with suppress(InputError):
            if len(nodes := tree_of(macro.body)) == 1:
                yield latex_of(nodes), name


def _abbreviated(latex: str, macros: dict[str, str]) -> str:
    """Where the quantity is a macro's, or starts with one and goes on with scripts or an argument."""
    for meaning in sorted(macros, key=len, reverse=True):
        rest = latex.removeprefix(meaning)
        if rest != latex and rest[:1] in ("", "_", "^", "(", "["):
            return macros[meaning] + rest
    return latex
