"""Replay a certificate, and compare its last theorem with what the claim needs. See docs/certificates.md."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cache, partial
from pathlib import Path
from typing import Any

from proofs_checks.kernel.meaning import meaning
from proofs_checks.kernel.refusal import Refusal, require
from proofs_checks.kernel.rules import RULES, Theorem
from proofs_checks.kernel.sorts import SIGNATURES, sort_of
from proofs_checks.kernel.statements import assumptions_of, required_theorem
from proofs_checks.kernel.work import arithmetic, building, limited, spend
from symbolic.claims import Claim
from symbolic.errors import InputError
from symbolic.terms import BINDERS, SCALAR_SORTS, Symbol, Term, number, variable
from symbolic.text import read, read_constant
from symbolic.text.catalogue import OnDemand, catalogue

FORMAT, VERSION = "bounds-certificate", 1
MAX_BYTES = 64_000_000
MAX_ROWS = 1_000_000
MAX_DEPTH = 280
MAX_HEX_DIGITS = 70_000
MAX_VARIABLES = 1000  # In one term.
MAX_TEXT = 500_000  # Characters of the claim, and of the witness.
MAX_WORK = 20_000_000

OPS = frozenset((*SIGNATURES, *BINDERS, "add", "mul", "and", "or", "call", "draw", "drawn"))
_TOO_DEEP = "it is nested too deeply"
_NUMERAL = re.compile(rf"(-?[0-9a-f]{{1,{MAX_HEX_DIGITS}}})(?:/([1-9a-f][0-9a-f]{{0,{MAX_HEX_DIGITS - 1}}}))?")


def _earlier(rows: list[Any], places: list[Any]) -> list[Any]:
    found = [rows[place] for place in places if type(place) is int and 0 <= place < len(rows)]
    require(len(found) == len(places), "it refers to no earlier row")
    return found


@cache
def axiom_claims() -> Mapping[str, Claim]:
    return catalogue(Path(__file__).with_name("axioms.bounds"))


def theorem_of(claim: Claim) -> Theorem:
    """What it says, where it is an axiom or is taken on trust."""
    hypotheses, conclusion = required_theorem(claim, "proved", {})
    return Theorem(frozenset(hypotheses), conclusion)


def _axiom(name: str) -> Theorem:
    """A scalar axiom holds of the total functions, as Coq confirms, and says nothing of where they are defined."""
    it = axiom_claims()[name]
    return Theorem(frozenset(assumptions_of(it)), meaning(*it.conclusions)) if it.is_scalar else theorem_of(it)


@cache
def axioms() -> Mapping[str, Theorem]:
    return OnDemand(axiom_claims(), _axiom)


def _built(op: str, args: list[Term], value: object = None) -> Term:
    count = sum([len(arg.variables) for arg in args])
    spend(building(len(args), min(MAX_VARIABLES, count)))
    if count > MAX_VARIABLES and len(set[Term]().union(*(arg.variables for arg in args))) > MAX_VARIABLES:
        raise Refusal(f"it has more than {MAX_VARIABLES:,} variables")
    term = Term(op, tuple(args), value)
    if term.depth > MAX_DEPTH:
        raise Refusal(f"it is nested more than {MAX_DEPTH} deep")
    return term


def _term(row: object, terms: list[Term]) -> Term:
    match row:
        case [str(op), *places] if op in OPS:
            return _built(op, _earlier(terms, places))
        case ["num", str(text)] if parts := _NUMERAL.fullmatch(text):
            spend(4 + arithmetic(4 * len(parts[1]), 4 * len(parts[2] or "")))
            return number(Fraction(int(parts[1], 16), int(parts[2] or "1", 16)))
        case [str(sort), str(name)] if sort in SCALAR_SORTS:
            return variable(name, sort)
        case ["var", str(name), str(sort), *places]:
            return _built("var", _earlier(terms, places), Symbol(name, sort))
        case ["type", str(sort), *places]:
            return _built("type", _earlier(terms, places), sort)
        case ["index", binders, *places] if type(binders) is int and 0 <= binders < MAX_DEPTH:
            return _built("index", _earlier(terms, places), binders)
        case ["matrix", rows, columns, *places] if type(rows) is type(columns) is int:
            return _built("matrix", _earlier(terms, places), (rows, columns))
    raise Refusal("it is not a term")


def _theorem(row: object, terms: list[Term], theorems: list[Theorem], facts: list[Callable[[], Theorem]]) -> Theorem:
    match row:
        case ["fact", place]:
            cited: Theorem = _earlier(facts, [place])[0]()
            return cited
        case ["axiom", str(name)] if name in axioms():
            return axioms()[name]
        case [str(rule), list(premises), list(places)] if rule in RULES:
            given, args = _earlier(theorems, premises), _earlier(terms, places)
            require(not any(arg.loose for arg in args), "an index stands outside its binder")
            formulas = [*args, *(premise.conclusion for premise in given)]
            spend(building(4 * len(formulas), min(MAX_VARIABLES, sum(len(term.variables) for term in formulas))))
            spend(sum(len(term.args) for term in formulas) + sum(len(premise.assumptions) for premise in given) // 4)
            try:
                return RULES[rule](given, *args)
            except (TypeError, ValueError):  # From unpacking.
                raise Refusal(f"`{rule}` has the wrong number of premises or terms") from None
    raise Refusal("it is neither a rule nor an axiom")


def replay(
    term_rows: list[object], step_rows: list[object], facts: Sequence[Claim] = ()
) -> tuple[list[Term], list[Theorem]]:
    require(len(term_rows) + len(step_rows) <= MAX_ROWS, f"the certificate has more than {MAX_ROWS:,} rows")
    terms: list[Term] = []
    theorems: list[Theorem] = []
    cited: list[Callable[[], Theorem]] = [cache(partial(theorem_of, fact)) for fact in facts]  # Each is read once.
    try:
        for row in term_rows:
            term = _term(row, terms)
            if term.op != "type":  # A type is checked where it is used.
                sort_of(term)
            terms.append(term)
        for row in step_rows:
            theorems.append(_theorem(row, terms, theorems, cited))
    except (Refusal, RecursionError) as reason:
        place = f"term {len(terms)}" if len(terms) < len(term_rows) else f"step {len(theorems)}"
        raise Refusal(f"{place}: {_TOO_DEEP if isinstance(reason, RecursionError) else reason}") from None
    return terms, theorems


def _required(claim: Claim, verdict: str, witness: dict[str, str]) -> tuple[tuple[Term, ...], Term]:
    length = sum(1 + len(text) for text in witness.values())
    require(length <= MAX_TEXT, f"the witness is longer than {MAX_TEXT:,} characters")
    try:
        return required_theorem(claim, verdict, {name: read_constant(text) for name, text in witness.items()})
    except InputError as error:
        raise Refusal(f"the witness cannot be read: {error}") from None
    except RecursionError:  # A `max` of many arguments means as many nested ones.
        raise Refusal(f"the claim: {_TOO_DEEP}") from None


def check(claim: Claim, certificate: object, facts: Sequence[Claim] = ()) -> str:
    """The verdict that the certificate establishes for this claim, provided that the facts are true."""
    match certificate:
        case {"format": name, "version": version} if (name, version, type(version)) != (FORMAT, VERSION, int):
            raise Refusal(f"this release reads version {VERSION} of the format {FORMAT}, and the file is another")
        case {
            "format": _,
            "version": _,
            "verdict": str(verdict),
            "witness": dict(witness),
            "terms": list(terms),
            "steps": list(steps),
        } if steps and all(isinstance(text, str) for text in witness.values()):
            for row in steps:
                match row:
                    case ["axiom", str(name)]:
                        axioms().get(name)  # Reading it is no part of the certificate's work.
            with limited(MAX_WORK):
                hypotheses, conclusion = _required(claim, verdict, witness)
                last = replay(terms, steps, facts)[1][-1]
            require(last.conclusion is conclusion, f"the steps do not show that this claim is {verdict}")
            require(last.assumptions <= set(hypotheses), "the steps assume something that the claim does not")
            return verdict
    raise Refusal("it is not a certificate: a field is missing or has the wrong type")


def carried(text: object, role: str) -> Claim:
    if not isinstance(text, str):
        raise Refusal(f"it is not a certificate: it carries no {role}")
    try:
        claims = read(text, f"its {role}").claims
    except InputError as error:
        raise Refusal(str(error)) from None
    require(len(claims) == 1, f"a certificate carries exactly one claim as its {role}")
    return claims[0]


def verify(text: str) -> tuple[Claim, str, list[Claim]]:
    """Check a saved certificate. Gives the claim that it carries, the verdict, and the facts that this rests on."""
    require(len(text) <= MAX_BYTES, f"the certificate is larger than {MAX_BYTES:,} bytes")
    try:
        certificate = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Refusal(f"it is cut short, or is not JSON: {error}") from None
    require(isinstance(certificate, dict), "it is not a certificate: it carries no claim")
    source, sources = certificate.get("claim"), certificate.get("facts", [])
    require(isinstance(sources, list), "it is not a certificate: a field is missing or has the wrong type")
    length = sum(len(text) for text in (source, *sources) if isinstance(text, str))
    require(length <= MAX_TEXT, f"its claim is longer than {MAX_TEXT:,} characters")
    claim, facts = carried(source, "claim"), [carried(fact, "fact") for fact in sources]
    return claim, check(claim, certificate, facts), facts
