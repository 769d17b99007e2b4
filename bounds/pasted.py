"""One pasted formula as a claim, whether it is in the claim language or in LaTeX."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from symbolic.claims import Claim, Sought
from symbolic.errors import InputError
from symbolic.terms import Term, subterms, variable
from symbolic.text import read_question
from symbolic.text.names import spelt_out

if TYPE_CHECKING:
    from symbolic.latex.reading.vocabulary import Quantity

_FIND = re.compile(r"\s*find\s+(least|greatest)\s+(\w+)\s*")
_DECLARATION = re.compile(r"\s*(\w+(?:\s*,\s*\w+)*)\s*(?::|in\b|∈)|\s*(\w+(?:\s*,\s*\w+)+)\s*[<>≤≥]")


@dataclass(frozen=True)
class Reading:
    """A formula or a term, in the claim language. `opaque` has the LaTeX of each name that is more than a symbol."""

    text: str
    assumptions: tuple[str, ...] = ()
    opaque: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        return "".join(f"assume {it}\n" for it in self.assumptions) + "show " * bool(self.assumptions) + self.text


def read_latex(latex: str, macros: str = "") -> Reading:
    """Read one formula whole, or raise `InputError`. `macros` has definitions, as in a preamble."""
    from symbolic.latex.reading import read_formula

    if not isinstance(latex, str) or not isinstance(macros, str):
        raise InputError("expected the formula and its macros as text")
    found = read_formula(latex, macros)
    assumptions = [formula for condition in found.conditions for formula in condition.formulas]
    assumptions += [f"floor({name}) = {name}" for condition in found.conditions for name in condition.integers]
    return Reading(found.text, tuple(assumptions), opaque_names(found.quantities))


def is_latex(text: str) -> bool:
    return any(mark in text for mark in "\\{$")


def pasted(
    formula: str, conditions: Sequence[str], macros: str = "", *, as_latex: bool = False
) -> tuple[Claim, dict[str, str]]:
    """The claim, and the LaTeX of its opaque names. Each condition may be in either language, or be a `find`."""
    finds = [found for it in conditions if (found := _FIND.fullmatch(it))]
    if not finds:
        return _read(formula, conditions, macros, as_latex)
    if finds[1:]:
        raise InputError("expected one `find`")
    direction, name = finds[0].groups()
    others = [f"{name} : real" if it == finds[0][0] else it for it in conditions]
    claim, opaque = _read(formula, others, macros, as_latex)
    mentioned = frozenset().union(*(it.variables for it in (*claim.hypotheses, *claim.conclusions)))
    if (sought := variable(name)) not in mentioned:
        raise InputError(f"expected `{name}` in the formula or in a hypothesis, since it is to be found")
    return replace(claim, sought=Sought(sought, direction)), opaque


def _read(formula: str, conditions: Sequence[str], macros: str, as_latex: bool) -> tuple[Claim, dict[str, str]]:
    if not (as_latex or macros or any(map(is_latex, (formula, *conditions)))):
        return read_question(formula, conditions), {}
    from symbolic.latex.reading import read_condition, read_formula
    from symbolic.latex.reading.vocabulary import Vocabulary

    vocabulary, plain = Vocabulary(), [it for it in conditions if not is_latex(it)]
    declared = {name for condition in plain for name in declared_in(condition)}
    vocabulary.declare_numbers(declared | {name for it in plain for name in re.findall(r"^\s*(\w+)\s*[<>]", it)})
    stated = [part for it in conditions if is_latex(it) for part in read_condition(it, macros, vocabulary, "<where>")]
    vocabulary.numbers.update(it.latex for condition in stated for it in condition.quantities)
    quantities = [it for condition in stated for it in condition.quantities]
    if as_latex or macros or is_latex(formula):
        found = read_formula(formula, macros, vocabulary, "<formula>")
        formula, stated, quantities = found.text, [*stated, *found.conditions], [*quantities, *found.quantities]
    integers = {name for condition in stated for name in condition.integers}
    counts = counts_in(read_question(formula).conclusions)
    ranges = []
    for quantity in (it for it in dict.fromkeys(quantities) if it.name not in declared):
        span = evident_range(quantity) or " >= 0" * (quantity.name in counts)
        ranges.append(f"{quantity.name} : {'int' if quantity.name in integers | counts else 'real'}{span}")
    given = [formula for condition in stated for formula in condition.formulas]
    return read_question(formula, [*ranges, *plain, *given]), opaque_names(quantities)


def declared_in(condition: str) -> list[str]:
    """The names that a condition of `bounds try` declares."""
    found = _DECLARATION.match(condition)
    return [spelt_out(name.strip()) for name in (found[1] or found[2]).split(",")] if found else []


def evident_range(quantity: Quantity) -> str:
    if quantity.low is None:
        return ""
    return f" >= {quantity.low}" if quantity.high is None else f" in [{quantity.low}, {quantity.high}]"


def opaque_names(quantities: Iterable[Quantity]) -> dict[str, str]:
    return {quantity.name: quantity.latex for quantity in quantities if quantity.kind}


def counts_in(formulas: Iterable[Term]) -> set[str]:
    """The names in the ends of sums, and under factorials and binomials."""
    parts = [it for it in subterms(*formulas) if it.op in ("sum", "factorial", "binomial")]
    arguments = [argument for part in parts for argument in part.args[part.op == "sum" :]]
    whole = [it for it in arguments if all(part.op in ("var", "num", "add", "neg", "mul") for part in subterms(it))]
    return {x.value.name for argument in whole for x in argument.variables}
