"""Definitions and claims as displays and sentences, ready to go into the body of a document."""

from __future__ import annotations

import re
from functools import reduce
from itertools import groupby

from symbolic.claims import Claim, Definition, Variable
from symbolic.latex.abbreviations import Abbreviation, Abbreviations
from symbolic.latex.displays import DisplaySetter
from symbolic.latex.domains import whole_range
from symbolic.latex.formulas import CHAIN, FOR, OR, RELATIONS, SUM, Place
from symbolic.latex.words import escape_text, script
from symbolic.terms import Term, type_of
from symbolic.text.events import Tail, as_tail
from symbolic.text.forms import is_formula

_LINE = 58  # Roughly the symbols that fit across a page.
_INLINE = 30
_WIDE = {*"+-=<>", r"\le", r"\ge", r"\ne", r"\in", r"\to", r"\iff", r"\dots", r"\quad", r"\sqrt", r"\sum"}
_NEW_ROW = r"\\"
_MATRIX = re.compile(r"\\begin\{pmatrix\}((?:(?!\\begin).)*?)\\end\{pmatrix\}")
TAB = "\0"  # Where the rows of a display align. A matrix has `&`s of its own.


def definition_to_latex(definition: Definition) -> str:
    """One display: the name equals its body."""
    short = Abbreviations(definition)
    body = short.named(definition.body)
    setter = short.setter(definition.term, *definition.parameters)
    name = reduce(lambda call, it: Term("call", (call, it)), definition.parameters, definition.term)
    return _display(_defining_rows(setter, name, body, is_formula(definition.body), Place()))


def claim_to_latex(claim: Claim) -> str:
    """A paragraph: the title, the variables, the definitions in use, the hypotheses, and what is shown."""
    title = escape_text(claim.title or claim.id).rstrip(".")
    return f"\\noindent\\textbf{{{f'Fact ({title})' if claim.is_fact else title}.}}\n{statement_to_latex(claim)}"


def statement_to_latex(claim: Claim) -> str:
    """The same without the title."""
    return "\n".join(part if isinstance(part, str) else _display(part, ".") for part in statement_parts(claim))


def statement_parts(claim: Claim) -> list[str | list[str]]:
    """Sentences with `$` around their maths, and displays as rows that align at `TAB`."""
    short = Abbreviations(claim)
    assumptions = [part for it in claim.assumptions for part in _conjuncts(short.named(it.formula))]
    shown = [part for goal in claim.conclusions for part in _conjuncts(short.shown(goal))]
    setter = short.setter()
    lines: list[str | list[str]] = []
    if claim.variables:
        lines.append(f"Let {_listed(_declarations(setter, claim.variables))}.")
    if definitions := short.definitions():
        lines += ["Define", _punctuated([_abbreviation_rows(setter, it) for it in definitions])]
    texts = [setter.text(assumption) for assumption in assumptions]
    if all(_width(text) <= _INLINE and r"\quad" not in text for text in texts):
        lines += [f"Suppose that {_listed([f'${text}$' for text in texts])}."] if texts else []
    else:
        lines += ["Suppose that", _punctuated([_rows(setter, part) for part in assumptions])]
    goals = [_conclusion(setter, part) for part in shown]
    opening = "Then" if lines else ""
    # Two events that are each likely need not be so together, so each has its own sentence.
    for _, group in groupby(goals, lambda goal: id(goal) if goal[0] else None):
        chances, rows = zip(*group, strict=True)
        if chances[0]:
            opening = f"{opening.rstrip(',')}, with {chances[0]}," if opening else f"With {chances[0]},"
        lines += [*filter(None, [opening]), _punctuated(list(rows))]
        opening = "Moreover,"
    return lines


def in_a_sentence(setter: DisplaySetter, formula: Term) -> str:
    """A bound on a probability leaves out an event that is too long for a row: brackets do not break."""
    text, tail = setter.text(formula), as_tail(formula)
    if tail is None or _width(text) <= _LINE:
        return text
    before, after, _ = _around_event(setter, tail, Place())
    return rf"{before}[\cdots] {after}"


def _around_event(setter: DisplaySetter, tail: Tail, place: Place) -> tuple[str, str, Place]:
    """What stands before and after the brackets of the event, and the place inside them."""
    drawings, inside = setter.drawings(tail.binders, place)
    sign = RELATIONS[">=" if tail.is_lower else "<="]
    return r"\mathbb{P}" + script("_", r",\, ".join(drawings)), f"{sign} {setter.text(tail.bound, SUM, place)}", inside


def _conclusion(setter: DisplaySetter, goal: Term) -> tuple[str, list[str]]:
    """How likely it is, in words, if it bounds a probability; and its rows. A short upper tail stays a formula."""
    tail = as_tail(goal)
    if tail is None or (not tail.is_lower and _width(setter.text(goal)) <= _LINE):
        return "", _rows(setter, goal)
    drawings, place = setter.drawings(tail.binders, Place())
    over = _listed([f"${it}$" for it in drawings]) + (", drawn independently" if drawings[1:] else "")
    chance = f"probability at {'least' if tail.is_lower else 'most'} ${setter.text(tail.bound)}$ over {over}"
    return chance, _rows(setter, tail.event, place)


def _abbreviation_rows(setter: DisplaySetter, definition: Abbreviation) -> list[str]:
    head, body, place = setter.applied(definition.name, definition.body)
    return _defining_rows(setter, head, body, definition.is_formula, place)


def _defining_rows(setter: DisplaySetter, head: Term, body: Term, is_iff: bool, place: Place) -> list[str]:
    if not is_iff:
        return _rows(setter, Term("chain", (head, body), ("=",)), place)
    name = setter.text(head, FOR, place)
    return _flush_rows(setter, body, place, lead=rf"{name} {TAB}\iff ")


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


def _rows(setter: DisplaySetter, formula: Term, place: Place | None = None) -> list[str]:
    """The rows of an `align`: one for each link, and more where a side is too long."""
    return (_chain_rows if formula.op == "chain" and not as_tail(formula) else _flush_rows)(
        setter, formula, place or Place()
    )


def _flush_rows(setter: DisplaySetter, formula: Term, place: Place, least: int = FOR, lead: str = TAB) -> list[str]:
    """Rows that all start at the point of alignment."""
    depth = len(lead.partition(TAB)[2].split(r"\text")[0].split(r"\quad"))
    text, below = setter.text(formula, least, place), TAB + r"\quad " * depth
    if _width(lead + text) <= _LINE:
        return [lead + text]
    if tail := as_tail(formula):
        before, after, inside = _around_event(setter, tail, place)
        rows = _flush_rows(setter, tail.event, inside, FOR, below)
        return [rf"{lead}{before}\bigl[", *rows[:-1], rf"{rows[-1]} \bigr] {after}"]
    if formula.op == "chain":
        rows = _chain_rows(setter, formula, place, may_stand_beside=False)
        return [lead + rows[0][1:], *(below + row[1:] for row in rows[1:])]
    if text != setter.text(formula, FOR, place):
        rows = _flush_rows(setter, formula, place, FOR, rf"{lead}\bigl(")
        return [*rows[:-1], rf"{rows[-1]}\bigr)"]
    if formula.op in ("and", "or"):
        leads = [lead, *[f"{below}\\text{{{formula.op}}}\\quad "] * len(formula.args)]
        pairs = zip(formula.args, leads, strict=False)
        return [row for part, start in pairs for row in _flush_rows(setter, part, place, CHAIN, start)]
    if parts := setter.quantifiers(formula, place):
        opening, condition, body, place = parts
        rows = [lead + opening]
        if condition and _width(given := setter.text(condition, OR, place)) + _width(rows[0]) <= _LINE:
            rows[0] += rf" \text{{ with }} {given}"
        elif condition:
            rows += _flush_rows(setter, condition, place, OR, rf"{below}\text{{with }} ")
        return [*rows[:-1], rf"{rows[-1]} \colon", *_flush_rows(setter, body, place, FOR, below)]
    if formula.op == "not":
        return _flush_rows(setter, formula.args[0], place, SUM, rf"{lead}\neg ")
    return [lead + text]


def _chain_rows(setter: DisplaySetter, formula: Term, place: Place, may_stand_beside: bool = True) -> list[str]:
    left, *others = (setter.summands(side, place) for side in formula.args)
    left_width = _width(" ".join(left))
    beside = left_width <= _LINE / 4 or all(left_width + _width(" ".join(side)) <= _LINE for side in others)
    beside &= may_stand_beside
    rows = [] if beside else _broken(TAB, left, _LINE)
    for sign, side in zip(formula.value, others, strict=True):
        lead = f"{' '.join(left)} {TAB}" if not rows else TAB if beside else rf"{TAB}\quad "
        rows += _broken(f"{lead}{RELATIONS[sign]} ", side, _LINE - left_width * beside)
    return rows


def _broken(lead: str, summands: list[str], room: float) -> list[str]:
    rows, used = [lead + summands[0]], _width(summands[0])
    for summand in summands[1:]:
        used += _width(summand)
        if used > room:
            rows.append(rf"{TAB}\qquad {{}}")
            used = _width(summand) + 3
        rows[-1] += f" {summand}"
    return rows


def _fitted(statements: list[list[str]]) -> list[list[str]]:
    """All flush left, if one is or if the widest left side and the widest right side would not fit on one row."""
    sides = [row.partition(TAB)[::2] for rows in statements for row in rows]
    fits = sum(max(map(_width, column)) for column in zip(*sides, strict=True)) <= _LINE * 1.1
    if fits and not any(rows[0].startswith(TAB) for rows in statements):
        return statements
    return [
        [
            TAB + first.replace(TAB, ""),
            *(row.replace(f"{TAB}\\quad ", TAB).replace(TAB, rf"{TAB}\quad ") for row in others),
        ]
        for first, *others in statements
    ]


def _punctuated(statements: list[list[str]]) -> list[str]:
    """All their rows, with a comma after each statement but the last."""
    statements = _fitted(statements) if statements[1:] else statements
    ended = [[*rows[:-1], f"{rows[-1]},"] for rows in statements[:-1]]
    return [row for rows in (*ended, statements[-1]) for row in rows]


def _display(rows: list[str], end: str = "") -> str:
    if len(rows) == 1:
        return f"\\[\n  {rows[0].replace(TAB, '')}{end}\n\\]"
    return "\\begin{align*}\n  " + " \\\\\n  ".join(rows).replace(TAB, "&") + f"{end}\n\\end{{align*}}"


def _width(text: str) -> float:
    """About how many symbols wide it is set: a fraction counts as its wider half, and a script for less."""
    groups: list[list[float]] = [[]]
    commands: list[str] = []
    last = ""
    text = _MATRIX.sub(lambda found: f"({max(found[1].split(_NEW_ROW), key=len)})", text.replace(TAB, ""))
    for token in re.findall(r"\\[A-Za-z]+|\\.|\S", text):
        if token == "{":
            commands.append("denominator" if last == "numerator" else last)
            groups.append([])
        elif token == "}":
            command, inner = commands.pop(), sum(groups.pop())
            if command == "denominator":
                inner = max(inner, groups[-1].pop()) + 0.4
            groups[-1].append(inner * (0.7 if command in ("_", "^") else 1))
            token = "numerator" if command in (r"\frac", r"\binom") else token
        elif token not in ("_", "^", r"\frac", r"\left", r"\right", r"\mathrm", r"\text", r"\operatorname"):
            wide = token in _WIDE
            groups[-1].append(2.7 if token[1:] in ("log", "exp", "max", "min", "sin", "cos") else 2 if wide else 0.9)
        last = token
    return sum(groups[0])
