"""Definitions and claims as displays and sentences, ready to go into the body of a document."""

from __future__ import annotations

import re
from itertools import groupby

from symbolic.claims import Claim, Definition, Variable
from symbolic.latex.formulas import CHAIN, RELATIONS, SUM, Place, Typesetter, fenced
from symbolic.latex.words import escape_text, script
from symbolic.terms import Term, subterms

_LINE = 58  # Roughly the symbols that fit across a page.
_INLINE = 30
_MATRIX_WORDS = {
    "symmetric": "symmetric",
    "psd": "positive semidefinite",
    "orthogonal": "orthogonal",
    "stochastic": "row-stochastic",
}


def definition_to_latex(definition: Definition) -> str:
    """One display: the name equals its body."""
    return _display(_definition_rows(Typesetter(definition.term), definition.term))


def claim_to_latex(claim: Claim) -> str:
    """A paragraph: the title, the variables, the definitions in use, the hypotheses, and what is shown."""
    roots = (*(declared.term for declared in claim.variables), *claim.hypotheses, *claim.conclusions)
    setter = Typesetter(*roots)
    lines = [f"\\noindent\\textbf{{{escape_text(claim.title or claim.id).rstrip('.')}.}}"]
    if claim.variables:
        lines.append(f"Let {_listed(_declarations(setter, claim.variables))}.")
    # A definition is deeper than those that it uses, so this order defines before it uses.
    lets = sorted((term for term in subterms(*roots) if term.op == "let"), key=lambda term: term.depth)
    if lets:
        rows = [_definition_rows(setter, let) for let in lets]
        lines += ["Define", _display(_punctuated(rows), ".")]
    assumptions = [part for assumption in claim.assumptions for part in _conjuncts(assumption.formula)]
    texts = [setter.text(assumption) for assumption in assumptions]
    if all(_width(text) <= _INLINE and r"\quad" not in text for text in texts):
        lines += [f"Suppose that {_listed([f'${text}$' for text in texts])}."] if texts else []
    else:
        lines += ["Suppose that", _display(_punctuated([_rows(setter, part) for part in assumptions]), ".")]
    if len(lines) > 1:
        lines.append("Then")
    goals = [_rows(setter, part) for goal in claim.conclusions for part in _conjuncts(goal)]
    return "\n".join((*lines, _display(_punctuated(goals), ".")))


def _conjuncts(formula: Term) -> list[Term]:
    return [part for arg in formula.args for part in _conjuncts(arg)] if formula.op == "and" else [formula]


def _listed(phrases: list[str]) -> str:
    return f"{', '.join(phrases[:-1])} and {phrases[-1]}" if len(phrases) > 1 else phrases[0]


def _declarations(setter: Typesetter, variables: tuple[Variable, ...]) -> list[str]:
    groups = groupby(variables, lambda declared: _domain(setter, declared))
    phrases = []
    for (domain, words), group in groups:
        names = [setter.text(declared.term) for declared in group]
        comma = ", " if len(names) <= 3 else "$, $"  # A line cannot break at a comma inside a formula.
        phrases.append(f"${comma.join(names)} {domain}${words}")
    return phrases


def _domain(setter: Typesetter, declared: Variable) -> tuple[str, str]:
    """What follows the names, in maths and then in words."""
    inline = Place(in_script=True)
    sizes = [setter.text(size) for size in declared.term.args]
    if sizes:
        if declared.sort in ("symmetric", "psd", "orthogonal"):
            sizes *= 2
        words = "summing to 1 with no negative entry" if declared.sort == "distribution" else None
        words = words or _MATRIX_WORDS.get(declared.sort)
        return r"\in \mathbb{R}" + script("^", r" \times ".join(sizes)), f" ({words})" if words else ""
    low, high = (end and setter.text(end, SUM, inline) for end in (declared.low, declared.high))
    is_whole = declared.sort == "int"
    if low and high:
        span = fenced("(" if declared.low_open else "[", f"{low}, {high}", ")" if declared.high_open else "]")
        return rf"\in {span}" + (r" \cap \mathbb{Z}" if is_whole else ""), ""
    if not declared.limits:
        return rf"\in \mathbb{{{'Z' if is_whole else 'R'}}}", ""
    bound = f"{RELATIONS[declared.limits[0].value[0]]} {low or high}"
    return (rf"\in \mathbb{{Z}}_{{{bound}}}", "") if is_whole else (bound, "")


def _definition_rows(setter: Typesetter, let: Term) -> list[str]:
    return _rows(setter, Term("chain", (let, let.args[0]), ("=",)))


def _rows(setter: Typesetter, formula: Term) -> list[str]:
    """The rows of an `align`: one for each link, and more where a side is too long."""
    if formula.op != "chain":
        text = setter.text(formula)
        if _width(text) <= _LINE:
            return [f"&{text}"]
        first, *parts = (setter.text(part, CHAIN) for part in formula.args)
        return [f"&{first}", *(f"&\\quad\\text{{{formula.op}}}\\quad {part}" for part in parts)]
    left, *others = (setter.summands(side) for side in formula.args)
    left_width = _width(" ".join(left))
    beside = left_width <= _LINE / 4 or all(left_width + _width(" ".join(side)) <= _LINE for side in others)
    rows = [] if beside else _broken("&", left, _LINE)
    for sign, side in zip(formula.value, others, strict=True):
        lead = f"{' '.join(left)} &" if not rows else "&" if beside else r"&\quad "
        rows += _broken(f"{lead}{RELATIONS[sign]} ", side, _LINE - left_width * beside)
    return rows


def _broken(lead: str, summands: list[str], room: float) -> list[str]:
    rows, used = [lead + summands[0]], _width(summands[0])
    for summand in summands[1:]:
        used += _width(summand)
        if used > room:
            rows.append(r"&\qquad {}")
            used = _width(summand) + 3
        rows[-1] += f" {summand}"
    return rows


def _punctuated(statements: list[list[str]]) -> list[str]:
    """All their rows, with a comma after each statement but the last."""
    ended = [[*rows[:-1], f"{rows[-1]},"] for rows in statements[:-1]]
    return [row for rows in (*ended, statements[-1]) for row in rows]


def _display(rows: list[str], end: str = "") -> str:
    if len(rows) == 1:
        return f"\\[\n  {rows[0].replace('&', '')}{end}\n\\]"
    return "\\begin{align*}\n  " + " \\\\\n  ".join(rows) + f"{end}\n\\end{{align*}}"


def _width(text: str) -> float:
    """About how many symbols wide it is set: a fraction counts as its wider half, and a script for less."""
    groups: list[list[float]] = [[]]
    commands: list[str] = []
    last = ""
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
            wide = token in ("+", "-", "=", "<", ">", r"\le", r"\ge", r"\quad", r"\sqrt", r"\sum")
            groups[-1].append(2.7 if token[1:] in ("log", "exp", "max", "min", "sin", "cos") else 2 if wide else 0.9)
        last = token
    return sum(groups[0])
