"""Terms and claims as text that reads back."""

from __future__ import annotations

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from itertools import chain, count

from symbolic.claims import Claim, Variable
from symbolic.errors import InputError
from symbolic.terms import BINDERS, Term, subterms, type_of
from symbolic.text import tables
from symbolic.text.events import as_probability
from symbolic.text.forms import called, range_of
from symbolic.text.limits import MAX_DIGITS
from symbolic.text.names import CLAIM_ID, NAME, mentions, spelt_out, unused_name, written_name
from symbolic.text.proofs import FALSE
from symbolic.text.scope import BUILT_IN

# How tightly each form binds. A leading minus covers a whole product.
_FOR, _OR, _AND, _NOT, _CHAIN, _SUM, _NEGATION, _QUOTIENT, _PRODUCT, _POWER, _ATOM = range(11)
_MOST_ZEROS = 15


def to_text(term: Term) -> str:
    """A term or a formula. A use of a `let` is printed as its name."""
    return _Printer(_declared_names(term)).text(term)


def claim_to_text(claim: Claim) -> str:
    """A file that holds the claim and the declarations that it needs, but no proof."""
    roots = (
        *(part for declared in claim.variables for part in _parts(declared)),
        *claim.hypotheses,
        *claim.conclusions,
    )
    _require_distinct_names(claim, roots)
    printer = _Printer(_declared_names(*roots))
    lines: list[str] = []
    defined: set[Term] = set()

    def define(*terms: Term) -> None:
        lets = [term for term in subterms(*terms) if term.op == "let" and term not in defined]
        defined.update(lets)
        # A definition is deeper than any that it uses.
        for term in sorted(lets, key=lambda term: term.depth):
            lines.append(f"let {term.value} = {printer.text(term.args[0])}")

    for declared in (it for it in claim.variables if not (claim.sought and it.term is claim.sought.term)):
        define(*_parts(declared))
        lines.append(f"var {printer.declaration(declared)}")
    define(*roots)
    name = "-".join(CLAIM_ID.findall(claim.id)) or "claim"
    title = "".join(char if char.isprintable() else " " for char in claim.title).replace('"', "'")
    lines.append(f"{'fact' if claim.is_fact else 'claim'} {name}" + (f' "{title}"' if title else ""))
    if claim.sought:
        lines.append(f"  find {claim.sought.direction} {written_name(claim.sought.term)}")
    lines += [f"  assume {printer.text(assumption.formula)}" for assumption in claim.assumptions]
    taken = {*(line for line in lines if line.startswith("  ")), *_declared_names(*roots)}
    existence = printer.existence(claim.conclusions[0], taken) if len(claim.goals) == 1 else None
    lines += existence or [f"  show {printer.text(goal.formula)}" for goal in claim.goals]
    return "\n".join(lines) + "\n"


def _parts(declared: Variable) -> list[Term]:
    """The terms that its declaration shows."""
    return [declared.term, *(end for each in (*declared.parameters, declared) for end in (each.low, each.high) if end)]


class _Printer:
    def __init__(self, declared_names: set[str]) -> None:
        self._declared_names = declared_names

    def declaration(self, declared: Variable, is_parameter: bool = False) -> str:
        name, type_ = written_name(declared.term), type_of(declared.term)
        for _ in declared.parameters:
            type_ = type_.args[1]
        if declared.parameters:
            name += f"({', '.join(self.declaration(parameter, True) for parameter in declared.parameters)})"
        low, high = (self.text(end) if end else None for end in (declared.low, declared.high))
        if is_parameter and declared.sort == "int" and low and high and not (declared.low_open or declared.high_open):
            return f"{name} in {low}..{high}"
        return f"{name} {self._type(type_)}{_span(low, high, declared.low_open, declared.high_open)}"

    def existence(self, goal: Term, taken: set[str]) -> list[str] | None:
        """The `obtain` and `show` lines that say the same, if there are any."""
        if goal.op != "not" or goal.args[0].op not in ("for", "all"):
            return None
        declarations, names, body = self._quantifiers(goal.args[0], (), keep_condition=True)
        keys = set(map(spelt_out, names))
        words = {spelt_out(word) for text in taken for word in NAME.findall(text)}
        if body.op != "implies" or body.args[1] is not FALSE or len(keys) < len(names) or keys & words:
            return None
        return [*(f"  obtain {text}" for text in declarations), f"  show {self.text(body.args[0], _FOR, names)}"]

    def _type(self, type_: Term) -> str:
        if type_.value == "outcome":
            return f"in {self.text(type_.args[0])}"
        if type_.value == "function":
            return f": ({' -> '.join(self._type(part).removeprefix(': ') for part in type_.args)})"
        return f": {type_.value}" + (f"[{', '.join(map(self.text, type_.args))}]" if type_.args else "")

    def _function_type(self, type_: Term) -> str:
        parameters: list[str] = []
        while type_.value == "function":
            name = unused_name("x", {*self._declared_names, *(it.split()[0] for it in parameters)})
            parameters.append(f"{name} {self._type(type_.args[0])}")
            type_ = type_.args[1]
        return f"({', '.join(parameters)}) {self._type(type_)}"

    def _quantifiers(
        self, term: Term, indices: tuple[str, ...], keep_condition: bool = False
    ) -> tuple[list[str], tuple[str, ...], Term]:
        """The declarations of a run of `for`s, the indices under them, and what stands there."""
        groups: list[tuple[list[str], str]] = []
        while term.op in ("for", "all"):
            inside, term_type = (_index_name(term, indices), *indices), term.args[1]
            if term.op == "all":
                domain = f"in {self.text(term.args[1], _SUM, indices)}..{self.text(term.args[2], _SUM, indices)}"
                term = term.args[0]
            else:
                span = range_of(term, FALSE if keep_condition else None)
                low, high = (self.text(end, _SUM, inside) if end else None for end in (span.low, span.high))
                domain, term = self._type(term.args[1]) + _span(low, high, span.low_open, span.high_open), span.body
            if term_type.value == "function":
                domain = self._function_type(term_type)
            words = set(map(spelt_out, (inside[0], *NAME.findall(domain))))
            if (
                groups
                and groups[-1][1] == domain
                and domain[0] != "("
                and words.isdisjoint(map(spelt_out, groups[-1][0]))
            ):
                groups[-1][0].append(inside[0])
            else:
                groups.append(([inside[0]], domain))
            indices = inside
        return [f"{', '.join(names)}{' ' * (domain[0] != '(')}{domain}" for names, domain in groups], indices, term

    def _for(self, term: Term, indices: tuple[str, ...]) -> str:
        declarations, inside, body = self._quantifiers(term, indices)
        names = inside[: len(inside) - len(indices)]
        # One `for` cannot declare a name twice.
        text = "for " + (", " if len(set(map(spelt_out, names))) == len(names) else ": for ").join(declarations)
        if body.op == "implies":
            text, body = f"{text} with {self.text(body.args[0], _OR, inside)}", body.args[1]
        return f"{text}: {self.text(body, _FOR, inside)}"

    def _beyond_scalars(self, term: Term, indices: tuple[str, ...]) -> tuple[str, int] | None:
        args = term.args

        def listed(terms: Iterable[Term]) -> str:
            return ", ".join(self.text(part, _OR, indices) for part in terms)

        match term.op:
            case "for" | "all":
                return self._for(term, indices), _FOR
            case "not":
                return f"not {self.text(args[0], _ATOM, indices)}", _NOT
            case "implies":
                return f"{self.text(args[0], _OR, indices)} implies {self.text(args[1], _FOR, indices)}", _FOR
            case "is":
                return f"{self.text(args[0], _SUM, indices)} is {term.value}", _CHAIN
            case "type":
                return self._type(term).removeprefix(": "), _ATOM
            case "provided" | "drawn":
                return self._form(args[0], indices)
            case "entry" | "draw":
                return f"{self.text(args[0], _ATOM, indices)}[{listed(args[1:])}]", _ATOM
            case "draws":
                return f"{self.text(args[0], _ATOM, indices)}^{listed(args[1:])}", _POWER
            case "matrix":
                width = term.value[1]
                rows = (f"[{listed(args[start : start + width])}]" for start in range(0, len(args), width))
                return f"[{listed(args) if width == 1 else ', '.join(rows)}]", _ATOM
            case "call":
                function, values = called(term)
                return f"{self.text(function, _ATOM, indices)}({listed(values)})", _ATOM
            case "lambda" if given := tables.rows_of(term):
                return tables.nested(given, lambda cell: tables.WORDS.get(cell) or self.text(cell), tables.spelt), _ATOM
            case "lambda":
                parameters: list[str] = []
                while term.op == "lambda":
                    indices = (unused_name(_index_name(term, indices), indices[: len(parameters)]), *indices)
                    parameters.append(f"{indices[0]} {self._type(term.args[1])}")
                    term = term.args[0]
                return f"function({', '.join(parameters)}) = {self.text(term, _FOR, indices)}", _FOR
            case "E" | "integrable":
                event, drawings = as_probability(term), []
                for binder in event[0] if event else [term]:
                    law, indices = self.text(binder.args[1], _OR, indices), (_index_name(binder, indices), *indices)
                    drawings.append(f"{indices[0]} ~ {law}")
                body = self.text(event[1] if event else args[0], _FOR, indices)
                return f"{'P' if event else term.op}({body}, {', '.join(drawings)})", _ATOM
        return None

    def text(self, term: Term, least: int = _FOR, indices: tuple[str, ...] = ()) -> str:
        """In brackets if it binds less tightly than `least`."""
        text, binding = self._form(term, indices)
        return text if binding >= least else f"({text})"

    def _form(self, term: Term, indices: tuple[str, ...]) -> tuple[str, int]:
        op, args = term.op, term.args
        if op == "num":
            return _number(term.value)
        if op in ("var", "let"):
            return written_name(term), _ATOM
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
        if form := self._beyond_scalars(term, indices):
            return form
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


def _declared_names(*roots: Term) -> set[str]:
    return {spelt_out(written_name(term)) for term in subterms(*roots) if term.op in ("var", "let")}


def _span(low: str | None, high: str | None, low_open: bool, high_open: bool) -> str:
    if low and high:
        return f" in {'(' if low_open else '['}{low}, {high}{')' if high_open else ']'}"
    if low or high:
        return f" {'>' if low else '<'}{'' if (low_open if low else high_open) else '='} {low or high}"
    return ""


def _index_name(binder: Term, indices: tuple[str, ...]) -> str:
    """The name that the index was written with, unless it would hide something that the body mentions."""
    taken = set(mentions(binder.args[0], indices=("", *indices)))
    if binder.op == "for" and binder.args[1].value == "function":
        taken.update(BUILT_IN)
    written = [binder.value] if isinstance(binder.value, str) and NAME.fullmatch(binder.value) else []
    candidates = chain(written, "ijk", (f"i_{number}" for number in count(1)))
    return next(name for name in candidates if spelt_out(name) not in taken)


def _require_distinct_names(claim: Claim, roots: tuple[Term, ...]) -> None:
    """A claim that was built or imported may have names that one file cannot tell apart."""
    meanings: dict[str, Term] = {}
    parameters = {parameter.term for declared in claim.variables for parameter in declared.parameters}
    parts = [term for term in subterms(*roots) if term not in parameters]
    ops = {"for" if term.op == "all" else term.op for term in parts}
    for term in parts:
        if term.op in ("var", "let", "pi") or (term.op in BINDERS and term.value in ("for", "not")):
            name = "pi" if term.op == "pi" else term.value.name if term.op == "var" else term.value
            if not NAME.fullmatch(name):
                raise InputError(f"expected a name of letters, digits and `_`, but found {name!r}")
            is_called = term.op == "var" and term.value.sort == "function" and name in BUILT_IN
            hides_op = name in ops and (is_called or name in ("for", "not"))
            if hides_op or (term.op not in BINDERS and meanings.setdefault(spelt_out(name), term) is not term):
                raise InputError(f"expected one meaning for each name, but `{name}` has two")
