"""Terms and claims as text that reads back."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import chain, count

from symbolic.claims import Claim, Variable
from symbolic.errors import InputError
from symbolic.terms import BINDERS, Term, subterms
from symbolic.text.limits import MAX_DIGITS
from symbolic.text.names import CLAIM_ID, NAME, spelt_out

# How tightly each form binds. A leading minus covers a whole product.
_OR, _AND, _CHAIN, _SUM, _NEGATION, _QUOTIENT, _PRODUCT, _POWER, _ATOM = range(9)
_MOST_ZEROS = 15


def to_text(term: Term) -> str:
    """A term or a formula. A use of a `let` is printed as its name."""
    return _Printer(_declared_names(term)).text(term)


def claim_to_text(claim: Claim) -> str:
    """A file that holds the claim and the declarations that it needs."""
    roots = (*(declared.term for declared in claim.variables), *claim.hypotheses, *claim.conclusions)
    _require_distinct_names(roots)
    printer = _Printer(_declared_names(*roots))
    lines: list[str] = []
    defined: set[Term] = set()

    def define(*terms: Term) -> None:
        lets = [term for term in subterms(*terms) if term.op == "let" and term not in defined]
        defined.update(lets)
        # A definition is deeper than any that it uses.
        for term in sorted(lets, key=lambda term: term.depth):
            lines.append(f"let {term.value} = {printer.text(term.args[0])}")

    for declared in claim.variables:
        define(declared.term, *declared.limits)
        lines.append(printer.declaration(declared))
    define(*roots)
    name = "-".join(CLAIM_ID.findall(claim.id)) or "claim"
    title = "".join(char if char.isprintable() else " " for char in claim.title).replace('"', "'")
    lines.append(f'claim {name} "{title}"' if title else f"claim {name}")
    lines += [f"  assume {printer.text(assumption.formula)}" for assumption in claim.assumptions]
    lines += [f"  show {printer.text(goal.formula)}" for goal in claim.goals]
    return "\n".join(lines) + "\n"


class _Printer:
    def __init__(self, declared_names: set[str]) -> None:
        self._declared_names = declared_names

    def declaration(self, declared: Variable) -> str:
        sizes = f"[{', '.join(map(self.text, declared.term.args))}]" if declared.term.args else ""
        span = ""
        if declared.low and declared.high:
            opener, closer = "(" if declared.low_open else "[", ")" if declared.high_open else "]"
            span = f" in {opener}{self.text(declared.low)}, {self.text(declared.high)}{closer}"
        elif declared.limits:
            span = f" {declared.limits[0].value[0]} {self.text(declared.limits[0].args[1])}"
        return f"var {declared.name} : {declared.sort}{sizes}{span}"

    def text(self, term: Term, least: int = _OR, indices: tuple[str, ...] = ()) -> str:
        """In brackets if it binds less tightly than `least`."""
        text, binding = self._form(term, indices)
        return text if binding >= least else f"({text})"

    def _form(self, term: Term, indices: tuple[str, ...]) -> tuple[str, int]:
        op, args = term.op, term.args
        if op == "num":
            return _number(term.value)
        if op in ("var", "let"):
            return _name(term), _ATOM
        if op == "index":
            return indices[term.value] if term.value < len(indices) else f"index_{term.value - len(indices)}", _ATOM
        if op in ("e", "pi"):
            return "exp(1)" if op == "e" and op in self._declared_names else op, _ATOM
        if op in ("or", "and"):
            binding = _OR if op == "or" else _AND
            return f" {op} ".join([self.text(part, binding + 1, indices) for part in args]), binding
        if op == "chain":
            first, *others = [self.text(side, _SUM, indices) for side in args]
            return first + "".join(f" {sign} {side}" for sign, side in zip(term.value, others, strict=True)), _CHAIN
        if op == "add":
            pieces = [self.text(args[0], _NEGATION, indices)]
            for summand in args[1:]:
                text = self.text(summand, _NEGATION, indices)
                pieces.append(f" - {text[1:]}" if text.startswith("-") else f" + {text}")
            return "".join(pieces), _SUM
        if op == "neg":
            return f"-{self.text(args[0], _QUOTIENT, indices)}", _NEGATION
        if op == "mul":
            # `a/b*c` needs no brackets, but a product that was bracketed keeps them.
            first = self.text(args[0], _POWER if args[0].op == "mul" else _QUOTIENT, indices)
            return "*".join([first, *[self.text(factor, _POWER, indices) for factor in args[1:]]]), _PRODUCT
        if op == "div":
            return f"{self.text(args[0], _QUOTIENT, indices)}/{self.text(args[1], _POWER, indices)}", _QUOTIENT
        if op == "pow":
            return f"{self.text(args[0], _ATOM, indices)}^{self.text(args[1], _POWER, indices)}", _POWER
        if op in BINDERS:
            index = _index_name(term, indices)
            parts = [self.text(args[0], _OR, (index, *indices)), index]
            parts += [self.text(end, _OR, indices) for end in args[1:]]
        else:
            parts = [self.text(arg, _OR, indices) for arg in args]
        return f"{op}({', '.join(parts)})", _ATOM


def _number(value: Fraction) -> tuple[str, int]:
    if value < 0:
        return f"-{_number(-value)[0]}", _NEGATION
    # `Decimal` prints integers of any length, which `str` refuses to do.
    places = value.denominator.bit_length() - 1
    if places > 4 * MAX_DIGITS or pow(10, places, value.denominator):
        return f"{_number(Fraction(value.numerator))[0]}/{_number(Fraction(value.denominator))[0]}", _QUOTIENT
    scaled = f"{Decimal(value.numerator * 10**places // value.denominator):f}"
    digits = scaled.rstrip("0") or "0"
    exponent = len(scaled) - len(digits) - places
    if exponent > _MOST_ZEROS or -exponent - len(digits) > _MOST_ZEROS // 2:
        return f"{digits}e{exponent}", _ATOM
    return f"{Decimal(f'{digits}e{exponent}'):f}", _ATOM


def _name(term: Term) -> str:
    return str(term.value.name if term.op == "var" else term.value)


def _declared_names(*roots: Term) -> set[str]:
    return {spelt_out(_name(term)) for term in subterms(*roots) if term.op in ("var", "let")}


def _index_name(binder: Term, indices: tuple[str, ...]) -> str:
    """The name that the index was written with, unless it would hide something that the body mentions."""
    taken = set(map(spelt_out, _mentions(binder.args[0], indices)))
    written = [binder.value] if isinstance(binder.value, str) and NAME.fullmatch(binder.value) else []
    candidates = chain(written, "ijk", (f"i_{number}" for number in count(1)))
    return next(name for name in candidates if spelt_out(name) not in taken)


def _mentions(body: Term, outer_indices: tuple[str, ...]) -> Iterator[str]:
    pending, seen = [(body, 1)], set()
    while pending:
        term, binders = visit = pending.pop()
        if visit in seen:
            continue
        seen.add(visit)
        if term.op in ("var", "let"):
            yield _name(term)
        elif term.op in ("e", "pi"):
            yield term.op
        elif term.op == "index" and 0 <= term.value - binders < len(outer_indices):
            yield outer_indices[term.value - binders]
        else:
            pending += [(arg, binders + (place == 0 and term.op in BINDERS)) for place, arg in enumerate(term.args)]


def _require_distinct_names(roots: tuple[Term, ...]) -> None:
    """A claim that was built, not read, may have names that the language cannot tell apart."""
    meanings: dict[str, Term] = {}
    for term in subterms(*roots):
        if term.op in ("var", "let", "pi"):
            name = "pi" if term.op == "pi" else _name(term)
            if not NAME.fullmatch(name):
                raise InputError(f"expected a name of letters, digits and `_`, but found {name!r}")
            if meanings.setdefault(spelt_out(name), term) is not term:
                raise InputError(f"expected one meaning for each name, but `{name}` has two")
