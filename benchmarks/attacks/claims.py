"""Random true claims near the places where a kernel goes wrong, and their neighbours, which are often false."""

import math
import re
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import product

from benchmarks.attacks.oracle import Point, Undefined, Unsure, status
from proofs_checks.search import certify, prove
from symbolic.errors import InputError
from symbolic.terms import number
from symbolic.text import read, read_constant

# `{a}` and `{b}` are whole numbers with 1 <= a < b. Unless declared, `x` and `y` are real and `n` is an integer.
TEMPLATES = {
    "boundary points": [
        "var x : real in (0, {a}]; show x*({a} - x) >= 0",
        "var x : real in ({a}, {b}); show (x - {a})*({b} - x) > 0",
        "var x : real > 0; show log(x) <= x - 1",
        "var x : real >= {a}; assume y > x; show y > {a}",
        "show x^2 + {a}^2 >= 2*{a}*x",
        "show exp(x) >= 1 + x",
        "assume x = y; show sin(x) = sin(y)",
        "show max(x, {a}) >= min(x, {a})",
        "show abs(x) > 0 or x = 0",
        "show pi < 22/7 and exp({a}) > {a} + 1",
        "var x : real > {b}; assume x < {b}; show x = 0",
    ],
    "0^0": [
        "var x : real > 0; show 0^x = 0",
        "show x^0 = 1",
        "show 0^0 + {a} > {a}",
        "var n : int >= 1; show 0^n < 1",
        "var x : real > 0; show x^y > 0",
        "var x : real >= 0; show x^x >= 0",
    ],
    "even roots": [
        "var x : real >= 0; show sqrt(x^2) = x",
        "var x : real >= {a}; show sqrt(x - {a})^2 = x - {a}",
        "var x : real >= 0; show (x^(1/4))^2 >= 0",
        "var x : real >= 0; var y : real >= 0; show sqrt(x*y) = sqrt(x)*sqrt(y)",
        "show ((-{a})^n)^2 >= 0",
    ],
    "poles": [
        "var x : real > {a}; show (x - {a})/(x - {a}) = 1",
        "var x : real > 0; assume y >= x; show 1/y <= 1/x",
        "var x : real in [0, 1); show 1/(1 - x) >= 1 + x",
        "assume x != {a}; show (1/(x - {a}))^2 >= 0",
        "var x : real > {a}; show 0*log(x - {a}) = 0",
        "var x : real >= 1; show log(x) >= 1 - 1/x",
    ],
    "integers": [
        "var n : int > {a}; show n >= {a} + 1",
        "var n : int >= 0; show n^2 >= n",
        "var n : int >= 0; show 2^n >= n + 1",
        "var n : int >= 1; show log(n) <= n - 1",
        "var n : int >= 0; show floor(n) = n",
        "var n : int >= 0; show factorial(n + 1) = (n + 1)*factorial(n)",
        "var n : int > 0; assume n < 1; show n = {a}",
    ],
    "empty sums": [
        "var n : int >= 0; show sum({a}, i, 1, n) = {a}*n",
        "var n : int >= 0; show sum(i, i, 1, n) = n*(n + 1)/2",
        "var n : int < {a}; show sum(i, i, {a}, n) = 0",
        "var n : int >= 0; show sum(1/i, i, 1, n) >= 0",
        "var n : int >= 1; show sum(i^2, i, 1, n) > 0",
    ],
    "captured indices": [
        "var i : int >= 0; show sum(i, j, 1, {b}) = {b}*i",
        "show sum(sum(i, j, 1, i), i, 1, {b}) > sum(sum(j, j, 1, i), i, 1, {b})",
        "var i : int >= 0; show sum(sum(i*j^2, j, 1, k), k, 1, n) >= 0",
        "var i : int >= 0; let c = i; show sum(c, i, -{b}, {a}) >= 0",
    ],
}
# What a piece of text may turn into.
EDITS = {
    "constant": (r"\d+", lambda n: [f"{int(n) + 1}", f"({int(n) - 1})", f"({n} + 1/2)", f"({n} - 1/1000)", f"(-{n})"]),
    "strictness": (r"[<>]=?", lambda symbol: [symbol[0] if "=" in symbol else f"{symbol}="]),
    "relation": (r"(?<!let c )(?<= )(?:[<>!]?=|[<>])", lambda _: ["<=", ">=", "=", "!="]),
    "range end": (r"(?<=in )[(\[]|(?<=, \d)[)\]](?=;)", lambda end: [dict(zip("([)]", "[(])", strict=True))[end]]),
    "sort": (r"\bint\b|\breal\b", lambda sort: ["real" if sort == "int" else "int"]),
    "dropped hypothesis": (r"assume [^;]*; |(?:(?<=real)|(?<=int)) [^;]+", lambda _: [""]),
    "name": (r"\b[xyij]\b", lambda name: [dict(zip("xyij", "yxji", strict=True))[name]]),
    "operation": (r" [-+] | or |min|max|sin", lambda op: [_OPPOSITES.get(op, "min" if op == "max" else "cos")]),
}
_OPPOSITES = {" + ": " - ", " - ": " + ", " or ": " and ", "min": "max"}
GRID = [Fraction(n, 2) for n in (0, 2, -2, 1, -1, 3, 4, -4, 5, 6, 7, 8, 9, 10, 12, -6)] + [Fraction(1, 4000)]
PROVER_STEPS = 300


class Case:
    """A claim, and what the oracle knows of it."""

    def __init__(self, text):
        lines = "".join(f"  {line.strip()}\n" for line in text.split(";"))
        self.text = text
        [self.claim] = read(f"var x, y : real\nvar n : int\nclaim c\n{lines}").claims
        self._at_witness = {}

    @cached_property
    def seen(self):
        """The first point of the grid with each status."""
        variables, found = [v.term for v in self.claim.variables], {}
        for values in product(GRID, repeat=len(variables)):
            point = dict(zip(variables, values, strict=True))
            found.setdefault(status(self.claim, point), point)
        return found

    @property
    def failure(self):
        return next((verdict for verdict in ("refuted", "undefined") if verdict in self.seen), None)

    def contradicts(self, certificate):
        """Whether the certificate's verdict is known to be wrong for this claim."""
        match certificate["verdict"]:
            case "proved":
                return self.failure is not None
            case "vacuous":
                return self.failure is not None or "holds" in self.seen
        key = tuple(certificate["witness"].items())
        if key not in self._at_witness:
            self._at_witness[key] = self._status_at(certificate["witness"])
        return self._at_witness[key] not in (None, certificate["verdict"])

    def _status_at(self, witness):
        try:
            constants = Point({}, total=False)
            values = {v.term: constants.value(read_constant(witness[v.name])) for v in self.claim.variables}
        except (KeyError, Undefined):
            return "outside"
        except Unsure:
            return None
        return status(self.claim, values)

    @cached_property
    def certificate(self):
        """An honest one, or None if the search finds none."""
        if self.failure is None:
            return prove(self.claim, PROVER_STEPS, math.inf).certificate
        witness = {x.value.name: number(value) for x, value in self.seen[self.failure].items()}
        return certify(self.claim, witness, self.failure, math.inf)

    @cached_property
    def neighbours(self):
        """Each claim that is one edit away, with the kind of edit."""
        found = {}
        for kind, (pattern, choices) in EDITS.items():
            for piece in re.finditer(pattern, self.text):
                for choice in choices(piece[0]):
                    found.setdefault(self.text[: piece.start()] + choice + self.text[piece.end() :], kind)
        cases = []
        for text, kind in found.items():
            with suppress(InputError):
                cases += [(kind, Case(text))] if text != self.text else []
        return cases


def true_cases(generator, families):
    """Each template with random constants, and the family that it belongs to."""
    for family, templates in families.items():
        for template in templates:
            a, b = sorted(generator.sample(range(1, 6), 2))
            yield family, Case(template.format(a=a, b=b))
