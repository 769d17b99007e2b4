"""Replay a certificate, and compare its last theorem with what the claim needs. The format is in docs/certificates.md."""

import json
import re
from fractions import Fraction
from typing import Any

from proofs_checks.kernel.core import BINARY, SIGNS, UNARY
from proofs_checks.kernel.refusal import Refusal, require
from proofs_checks.kernel.rules import FORMULAS, RULES, Theorem, axioms
from proofs_checks.kernel.statements import required_theorem
from symbolic.claims import Claim
from symbolic.errors import InputError
from symbolic.terms import SCALAR_SORTS, Term, number, variable
from symbolic.text import read, read_constant

FORMAT, VERSION = "bounds-certificate", 1
MAX_BYTES = 64_000_000
MAX_ROWS = 1_000_000
MAX_DEPTH = 280
MAX_HEX_DIGITS = 70_000

# For each op, a pattern for its arguments: `t` is a term, and `f` a formula.
SHAPES = {
    **dict.fromkeys([*UNARY, *SIGNS], "t"),
    **dict.fromkeys(BINARY, "tt"),
    **{"pi": "", "add": "t+", "mul": "t+", "sum": "ttt", "and": "f*", "or": "f+", "not": "f", "all": "ftt"},
}
_NUMERAL = re.compile(rf"(-?[0-9a-f]{{1,{MAX_HEX_DIGITS}}})(?:/([1-9a-f][0-9a-f]{{0,{MAX_HEX_DIGITS}}}))?")


def _earlier(rows: list[Any], places: list[Any]) -> list[Any]:
    require(all(type(place) is int and 0 <= place < len(rows) for place in places), "it refers to no earlier row")
    return [rows[place] for place in places]


def _term(row: object, terms: list[Term]) -> Term:
    match row:
        case ["num", str(text)] if parts := _NUMERAL.fullmatch(text):
            return number(Fraction(int(parts[1], 16), int(parts[2] or "1", 16)))
        case [str(sort), str(name)] if sort in SCALAR_SORTS:
            return variable(name, sort)
        case ["index", int(binders)] if 0 <= binders < MAX_DEPTH:
            return Term("index", (), int(binders))
        case [str(op), *places] if op in SHAPES:
            args = _earlier(terms, places)
            shape = "".join("f" if arg.op in FORMULAS else "t" for arg in args)
            require(re.fullmatch(SHAPES[op], shape), f"`{op}` has the wrong arguments")
            term = Term(op, tuple(args))
            require(term.depth <= MAX_DEPTH, f"it is nested more than {MAX_DEPTH} deep")
            return term
    raise Refusal("it is not a term")


def _theorem(row: object, terms: list[Term], theorems: list[Theorem]) -> Theorem:
    match row:
        case ["axiom", str(name)] if name in axioms():
            return axioms()[name]
        case [str(rule), list(premises), list(places)] if rule in RULES:
            args = _earlier(terms, places)
            require(not any(arg.loose for arg in args), "an index stands outside its sum")
            try:
                return RULES[rule](_earlier(theorems, premises), *args)
            except (TypeError, ValueError):  # From unpacking.
                raise Refusal(f"`{rule}` has the wrong number of premises or terms") from None
    raise Refusal("it is neither a rule nor an axiom")


def replay(term_rows: list[object], step_rows: list[object]) -> tuple[list[Term], list[Theorem]]:
    require(len(term_rows) + len(step_rows) <= MAX_ROWS, f"the certificate has more than {MAX_ROWS:,} rows")
    terms: list[Term] = []
    theorems: list[Theorem] = []
    try:
        for row in term_rows:
            terms.append(_term(row, terms))
        for row in step_rows:
            theorems.append(_theorem(row, terms, theorems))
    except (Refusal, RecursionError) as reason:
        place = f"term {len(terms)}" if len(terms) < len(term_rows) else f"step {len(theorems)}"
        raise Refusal(f"{place}: {'it is nested too deeply' if isinstance(reason, RecursionError) else reason}") from None
    return terms, theorems


def check(claim: Claim, certificate: object) -> str:
    """The verdict that the certificate establishes for this claim."""
    match certificate:
        case {"format": name, "version": version} if (name, version) != (FORMAT, VERSION):
            raise Refusal(f"this release reads version {VERSION} of the format {FORMAT}, and the file is another")
        case {
            "format": _,
            "version": _,
            "verdict": str(verdict),
            "witness": dict(witness),
            "terms": list(terms),
            "steps": list(steps),
        } if steps and all(isinstance(text, str) for text in witness.values()):
            try:
                point = {name: read_constant(text) for name, text in witness.items()}
            except InputError as error:
                raise Refusal(f"the witness cannot be read: {error}") from None
            hypotheses, conclusion = required_theorem(claim, verdict, point)
            last = replay(terms, steps)[1][-1]
            require(last.conclusion is conclusion, f"the steps do not show that this claim is {verdict}")
            require(last.assumptions <= set(hypotheses), "the steps assume something that the claim does not")
            return verdict
    raise Refusal("it is not a certificate: a field is missing or has the wrong type")


def verify(text: str) -> tuple[Claim, str]:
    """Check a saved certificate against the claim that it carries."""
    require(len(text) <= MAX_BYTES, f"the certificate is larger than {MAX_BYTES:,} bytes")
    try:
        certificate = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Refusal(f"it is cut short, or is not JSON: {error}") from None
    source = certificate.get("claim") if isinstance(certificate, dict) else None
    if not isinstance(source, str):
        raise Refusal("it is not a certificate: it carries no claim")
    try:
        claims = read(source, "its claim").claims
    except InputError as error:
        raise Refusal(str(error)) from None
    require(len(claims) == 1, "a certificate carries exactly one claim")
    return claims[0], check(claims[0], certificate)
