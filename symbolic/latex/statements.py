"""Definitions and claims as displays and sentences, ready to go into the body of a document."""

from __future__ import annotations

from functools import reduce
from itertools import groupby

from symbolic.claims import Claim, Definition, Variable
from symbolic.latex.abbreviations import Abbreviation, Abbreviations
from symbolic.latex.displays import DisplaySetter
from symbolic.latex.domains import whole_range
from symbolic.latex.pieces import FOR, SUM, Place
from symbolic.latex.rows import LINE, TAB, around_event, display, flush_rows, punctuated, rows_of, width_of
from symbolic.latex.words import escape_text
from symbolic.terms import Term, type_of
from symbolic.text.events import as_tail
from symbolic.text.forms import is_formula

_INLINE = 30


def definition_to_latex(definition: Definition) -> str:
    """One display: the name equals its body."""
    short = Abbreviations(definition)
    body = short.named(definition.body)
    setter = short.setter(definition.term, *definition.parameters)
    name = reduce(lambda call, it: Term("call", (call, it)), definition.parameters, definition.term)
    return display(_defining_rows(setter, name, body, is_formula(definition.body), Place()))


def claim_to_latex(claim: Claim) -> str:
    """A paragraph: the title, the variables, the definitions in use, the hypotheses, and what is shown."""
    title = escape_text(claim.title or claim.id).rstrip(".")
    return f"\\noindent\\textbf{{{f'Fact ({title})' if claim.is_fact else title}.}}\n{statement_to_latex(claim)}"


def statement_to_latex(claim: Claim) -> str:
    """The same without the title."""
    return "\n".join(part if isinstance(part, str) else display(part, ".") for part in statement_parts(claim))


def statement_parts(claim: Claim) -> list[str | list[str]]:
    """Sentences with `$` around their maths, and displays as rows that align at `TAB`."""
    short = Abbreviations(claim)
    assumptions = [part for it in claim.assumptions for part in _conjuncts(short.named(it.formula))]
    shown = [part for goal in claim.conclusions for part in _conjuncts(short.shown(goal))]
    setter = short.setter()
    lines: list[str | list[str]] = []
    if sought := claim.sought:
        lines.append(f"Find the {sought.direction} ${setter.text(sought.term)}$ for which the following holds.")
    if variables := tuple(it for it in claim.variables if not (sought and it.term is sought.term)):
        lines.append(f"Let {_listed(_declarations(setter, variables))}.")
    if definitions := short.definitions():
        lines += ["Define", punctuated([_abbreviation_rows(setter, it) for it in definitions])]
    texts = [setter.text(assumption) for assumption in assumptions]
    if all(width_of(text) <= _INLINE and r"\quad" not in text for text in texts):
        lines += [f"Suppose that {_listed([f'${text}$' for text in texts])}."] if texts else []
    else:
        lines += ["Suppose that", punctuated([rows_of(setter, part) for part in assumptions])]
    goals = [_conclusion(setter, part) for part in shown]
    opening = "Then" if lines else ""
    # Two events that are each likely need not be so together, so each has its own sentence.
    for _, group in groupby(goals, lambda goal: id(goal) if goal[0] else None):
        chances, rows = zip(*group, strict=True)
        if chances[0]:
            opening = f"{opening.rstrip(',')}, with {chances[0]}," if opening else f"With {chances[0]},"
        lines += [*filter(None, [opening]), punctuated(list(rows))]
        opening = "Moreover,"
    return lines


def in_a_sentence(setter: DisplaySetter, formula: Term) -> str:
    """A bound on a probability leaves out an event that is too long for a row: brackets do not break."""
    text, tail = setter.text(formula), as_tail(formula)
    if tail is None or width_of(text) <= LINE:
        return text
    before, after, _ = around_event(setter, tail, Place())
    return rf"{before}[\cdots] {after}"


def _conclusion(setter: DisplaySetter, goal: Term) -> tuple[str, list[str]]:
    """How likely it is, in words, if it bounds a probability; and its rows. A short upper tail stays a formula."""
    tail = as_tail(goal)
    if tail is None or (not tail.is_lower and width_of(setter.text(goal)) <= LINE):
        return "", rows_of(setter, goal)
    drawings, place = setter.drawings(tail.binders, Place())
    over = _listed([f"${it}$" for it in drawings]) + (", drawn independently" if drawings[1:] else "")
    chance = f"probability at {'least' if tail.is_lower else 'most'} ${setter.text(tail.bound)}$ over {over}"
    return chance, rows_of(setter, tail.event, place)


def _abbreviation_rows(setter: DisplaySetter, definition: Abbreviation) -> list[str]:
    head, body, place = setter.applied(definition.name, definition.body)
    return _defining_rows(setter, head, body, definition.is_formula, place)


def _defining_rows(setter: DisplaySetter, head: Term, body: Term, is_iff: bool, place: Place) -> list[str]:
    if not is_iff:
        return rows_of(setter, Term("chain", (head, body), ("=",)), place)
    name = setter.text(head, FOR, place)
    return flush_rows(setter, body, place, lead=rf"{name} {TAB}\iff ")


def _conjuncts(formula: Term) -> list[Term]:
    return [part for arg in formula.args for part in _conjuncts(arg)] if formula.op == "and" else [formula]


def _listed(phrases: list[str]) -> str:
    return f"{', '.join(phrases[:-1])} and {phrases[-1]}" if len(phrases) > 1 else phrases[0]


def _declarations(setter: DisplaySetter, variables: tuple[Variable, ...]) -> list[str]:
    groups = groupby(variables, lambda declared: _domain(setter, declared))
    phrases = []
    for (domain, words), group in groups:
        names = [setter.text(_value(declared)) for declared in group]
        comma = ", " if len(names) <= 3 else "$, $"  # A line cannot break at a comma inside a formula.
        phrases.append(f"${comma.join(names)} {domain}".rstrip() + f"${words}")
    return phrases


def _value(declared: Variable) -> Term:
    return reduce(lambda call, parameter: Term("call", (call, parameter.term)), declared.parameters, declared.term)


def _domain(setter: DisplaySetter, declared: Variable) -> tuple[str, str]:
    """What follows the names, in maths and then in words."""
    type_, remarks = type_of(declared.term), []
    for parameter in declared.parameters:
        type_, (maths, words) = type_.args[1], _domain(setter, parameter)
        low, high = parameter.low, parameter.high
        if parameter.sort == "int" and low and high and not (parameter.low_open or parameter.high_open):
            maths = whole_range(setter.text(low, SUM, Place().scripted), setter.text(high, SUM, Place().scripted))
        remarks.append(f"${setter.text(parameter.term)} {maths}${words}")
    maths, words = setter.domain(type_, (declared.low, declared.high), (declared.low_open, declared.high_open), Place())
    words = ", ".join(filter(None, (words, f"for {_listed(remarks)}" if remarks else "")))
    return maths, f" ({words})" if words else ""
