"""A formula broken into the rows of a display, so that each fits across a page."""

from __future__ import annotations

import re

from symbolic.latex.arithmetic import RELATIONS
from symbolic.latex.displays import DisplaySetter
from symbolic.latex.pieces import CHAIN, FOR, OR, SUM, Place
from symbolic.latex.words import script
from symbolic.terms import Term
from symbolic.text.events import Tail, as_tail

LINE = 58  # Roughly the symbols that fit across a page.
_WIDE = {*"+-=<>", r"\le", r"\ge", r"\ne", r"\in", r"\to", r"\iff", r"\dots", r"\quad", r"\sqrt", r"\sum"}
_NEW_ROW = r"\\"
_MATRIX = re.compile(r"\\begin\{pmatrix\}((?:(?!\\begin).)*?)\\end\{pmatrix\}")
TAB = "\0"  # Where the rows of a display align. A matrix has `&`s of its own.


def rows_of(setter: DisplaySetter, formula: Term, place: Place | None = None) -> list[str]:
    """The rows of an `align`: one for each link, and more where a side is too long."""
    return (_chain_rows if formula.op == "chain" and not as_tail(formula) else flush_rows)(
        setter, formula, place or Place()
    )


def flush_rows(setter: DisplaySetter, formula: Term, place: Place, least: int = FOR, lead: str = TAB) -> list[str]:
    """Rows that all start at the point of alignment."""
    depth = len(lead.partition(TAB)[2].split(r"\text")[0].split(r"\quad"))
    text, below = setter.text(formula, least, place), TAB + r"\quad " * depth
    if width_of(lead + text) <= LINE:
        return [lead + text]
    if tail := as_tail(formula):
        before, after, inside = around_event(setter, tail, place)
        rows = flush_rows(setter, tail.event, inside, FOR, below)
        return [rf"{lead}{before}\bigl[", *rows[:-1], rf"{rows[-1]} \bigr] {after}"]
    if formula.op == "chain":
        rows = _chain_rows(setter, formula, place, may_stand_beside=False)
        return [lead + rows[0][1:], *(below + row[1:] for row in rows[1:])]
    if text != setter.text(formula, FOR, place):
        rows = flush_rows(setter, formula, place, FOR, rf"{lead}\bigl(")
        return [*rows[:-1], rf"{rows[-1]}\bigr)"]
    if formula.op in ("and", "or"):
        leads = [lead, *[f"{below}\\text{{{formula.op}}}\\quad "] * len(formula.args)]
        pairs = zip(formula.args, leads, strict=False)
        return [row for part, start in pairs for row in flush_rows(setter, part, place, CHAIN, start)]
    if parts := setter.quantifiers(formula, place):
        opening, condition, body, place = parts
        rows = [lead + opening]
        if condition and width_of(given := setter.text(condition, OR, place)) + width_of(rows[0]) <= LINE:
            rows[0] += rf" \text{{ with }} {given}"
        elif condition:
            rows += flush_rows(setter, condition, place, OR, rf"{below}\text{{with }} ")
        return [*rows[:-1], rf"{rows[-1]} \colon", *flush_rows(setter, body, place, FOR, below)]
    if formula.op == "not":
        return flush_rows(setter, formula.args[0], place, SUM, rf"{lead}\neg ")
    return [lead + text]


def _chain_rows(setter: DisplaySetter, formula: Term, place: Place, may_stand_beside: bool = True) -> list[str]:
    left, *others = (setter.summands(side, place) for side in formula.args)
    left_width = width_of(" ".join(left))
    beside = left_width <= LINE / 4 or all(left_width + width_of(" ".join(side)) <= LINE for side in others)
    beside &= may_stand_beside
    rows = [] if beside else _broken(TAB, left, LINE)
    for sign, side in zip(formula.value, others, strict=True):
        lead = f"{' '.join(left)} {TAB}" if not rows else TAB if beside else rf"{TAB}\quad "
        rows += _broken(f"{lead}{RELATIONS[sign]} ", side, LINE - left_width * beside)
    return rows


def around_event(setter: DisplaySetter, tail: Tail, place: Place) -> tuple[str, str, Place]:
    """What stands before and after the brackets of the event, and the place inside them."""
    drawings, inside = setter.drawings(tail.binders, place)
    sign = RELATIONS[">=" if tail.is_lower else "<="]
    return r"\mathbb{P}" + script("_", r",\, ".join(drawings)), f"{sign} {setter.text(tail.bound, SUM, place)}", inside


def _broken(lead: str, summands: list[str], room: float) -> list[str]:
    rows, used = [lead + summands[0]], width_of(summands[0])
    for summand in summands[1:]:
        used += width_of(summand)
        if used > room:
            rows.append(rf"{TAB}\qquad {{}}")
            used = width_of(summand) + 3
        rows[-1] += f" {summand}"
    return rows


def _fitted(statements: list[list[str]]) -> list[list[str]]:
    """All flush left, if one is or if the widest left side and the widest right side would not fit on one row."""
    sides = [row.partition(TAB)[::2] for rows in statements for row in rows]
    fits = sum(max(map(width_of, column)) for column in zip(*sides, strict=True)) <= LINE * 1.1
    if fits and not any(rows[0].startswith(TAB) for rows in statements):
        return statements
    return [
        [
            TAB + first.replace(TAB, ""),
            *(row.replace(f"{TAB}\\quad ", TAB).replace(TAB, rf"{TAB}\quad ") for row in others),
        ]
        for first, *others in statements
    ]


def punctuated(statements: list[list[str]]) -> list[str]:
    """All their rows, with a comma after each statement but the last."""
    statements = _fitted(statements) if statements[1:] else statements
    ended = [[*rows[:-1], f"{rows[-1]},"] for rows in statements[:-1]]
    return [row for rows in (*ended, statements[-1]) for row in rows]


def display(rows: list[str], end: str = "") -> str:
    if len(rows) == 1:
        return f"\\[\n  {rows[0].replace(TAB, '')}{end}\n\\]"
    return "\\begin{align*}\n  " + " \\\\\n  ".join(rows).replace(TAB, "&") + f"{end}\n\\end{{align*}}"


def width_of(text: str) -> float:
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
