"""A few lines of Python that reproduce a fault without this package."""

from __future__ import annotations

import re
from collections.abc import Iterator

from bounds.report.faults import Fault
from bounds.report.python import HELPERS, Python, Unwritable, is_finite
from numeric.errors import NoValue
from proofs_checks.lines import demand_of
from symbolic.claims import Claim, Use, links
from symbolic.terms import Term, apply, number, relation, subterms

_0 = number(0)
_DIGITS = 60


def reproduction(fault: Fault) -> str | None:
    """None if the failure is beyond a short program."""
    if fault.point is None or fault.link is None:
        return None
    claim = fault.claim
    given = [*_sorts(claim), *claim.hypotheses]
    code = Python(fault.point, [*given, *claim.conclusions, fault.link])
    try:
        values = [code.assignment(x) for x in fault.point]
        checks = [*_hypotheses(code, given), *_failure(code, fault, fault.link)]
    except (Unwritable, NoValue):
        return None
    body = "\n".join((*values, *checks))
    helpers = list[str]()
    for name, text in reversed((HELPERS[""] | HELPERS[code.numbers]).items()):
        if re.search(rf"(?<![\w.]){name}\b", "\n".join((body, *helpers))):
            helpers.insert(0, text)
    return "\n".join((*_opening(code, fault, "\n".join((body, *helpers))), *helpers, body))


def _opening(code: Python, fault: Fault, rest: str) -> Iterator[str]:
    if code.numbers == "fractions":
        yield "from fractions import Fraction as N  # exact"
        return
    # Far more digits than told the sides apart, so that rounding neither makes nor hides the gap.
    left, right = fault.failure.left or "", fault.failure.right
    powers = [int(it) for it in re.findall(r"10\^\(?-?(\d{1,4})\b", str(fault.witness))]
    digits = _DIGITS + 2 * len(left) + 3 * max(powers, default=0) + 1000 * (left == right and len(left) > 50)
    digits += -digits % 10
    if code.numbers == "decimal":
        yield "from decimal import Decimal as N, Context, setcontext"
        yield f"setcontext(Context(prec={digits}, Emax=10**17, Emin=-10**17))"
    else:
        yield "from mpmath import mp, mpf as N  # pip install mpmath"
        yield f"mp.dps = {digits}"
    if "TIE" in rest:
        yield f'TIE = N("1e-{digits - 20}")  # closer than this counts as equal'


def _sorts(claim: Claim) -> list[Term]:
    """That each matrix is of its kind, as a `use` would have to show."""
    conditions = demand_of(Use(claim, claim.position, tuple((it.term, _0) for it in claim.variables))).conditions
    return conditions[: len(conditions) - len(claim.hypotheses)]


def _hypotheses(code: Python, given: list[Term]) -> Iterator[str]:
    line = ""
    for formula in given:
        if any(part.op == "for" and not is_finite(part) for part in subterms(formula)):
            yield "# One hypothesis is about infinitely many values, and is not checked here."
            continue
        text, definitions = code.text(formula), code.definitions()
        if line and (definitions or len(line + text) > 75):
            yield f"assert {line}"
            line = ""
        yield from definitions
        line += " and " * bool(line) + text
    if line:
        yield f"assert {line}"


def _failure(code: Python, fault: Fault, link: Term) -> Iterator[str]:
    if fault.failure.term:
        yield from _no_value(code, fault.term, link)
        return
    if link.op == "chain" and len(link.args) == 2:
        left, right = map(code.text, link.args)
        yield from (*code.definitions(), f"left = {left}", f"right = {right}", 'print(left, right, sep="\\n")')
        yield f"assert {code.compared('left', link.value[0], 'right', link.args[0], False)}  # claimed: {link.value[0]}"
    else:
        text = code.formula(link, False)
        yield from (*code.definitions(), f"fails = {text}", 'print("It fails:", fails)', "assert fails")
    for goal in fault.claim.conclusions:
        if any(part.op == "or" for part in subterms(goal)) and link in links(goal) and goal is not link:
            text = code.formula(goal, False)
            yield from (*code.definitions(), f"assert {text}  # no alternative holds")


def _no_value(code: Python, term: Term | None, link: Term) -> Iterator[str]:
    while term and term.op == "let":
        term = term.args[0]
    if term and term.op in ("div", "log", "log2", "sqrt", "inverse", "tan"):
        last = term.args[-1]
        operand = {"inverse": apply("det", last), "tan": apply("cos", last)}.get(term.op, last)
        sign = {"log": "<=", "log2": "<=", "sqrt": "<"}.get(term.op, "=")
        text, check = code.text(operand), code.text(relation(operand, sign, _0))
        yield from (*code.definitions(), f"print({text})", f"assert {check}  # so the {term.op} has no value")
    elif term and term.op == "pow":
        base, exponent = map(code.text, term.args)
        yield from (*code.definitions(), f"left, right = {base}, {exponent}", "print(left, right)")
        yield "assert (left == 0 and right < 0) or (left < 0 and right % 1 != 0)  # so left^right has no value"
    else:
        # Only an error of Python's own can show it.
        if not any(part.op == "div" for part in subterms(term or link)) or code.numbers != "fractions":
            raise Unwritable
        text = code.text(term or link)
        yield from ("try:", *(f"    {line}" for line in (*code.definitions(), text)))
        yield from ("except (ZeroDivisionError, KeyError) as error:", '    print("No value:", repr(error))')
        yield from ("else:", '    raise AssertionError("it has a value")')
