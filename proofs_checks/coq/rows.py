"""A certificate's rows, and the kernel's axioms, as data for the checker in Coq."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

from proofs_checks.kernel.rules import Theorem
from symbolic.terms import Term, variable

_UNARY = "exp sin cos abs floor ceil factorial sqrt log2 tan sinh cosh tanh"
_BINARY = ("add", "mul", "div", "pow", "min", "max", "binomial")
CONSTRUCTORS = {"log": "Ln"} | {op: op.capitalize() for op in (*_UNARY.split(), *_BINARY)}
_SIGNS = {">": "Positive", ">=": "Nonnegative", "=": "Zero"}
SCALAR_OPS = frozenset((*CONSTRUCTORS, *_SIGNS, "num", "real", "int", "and", "or", "index", "pi", "sum", "not", "all"))
SCALAR_RULES = frozenset(
    (
        *("assume", "both", "part", "either", "cases", "absurd", "deny", "every", "pick", "congruence", "product"),
        *("combine", "instance", "monotone", "induction", "sum_empty", "sum_last", "sum_first", "sum_termwise"),
        "enclose",
    )
)
_LIMB_BITS = 60
_BLOCK = 100


class Numbering(dict[Term, int]):
    """Numbers the variables as they are met. The checker knows an integer variable by its odd number."""

    def __missing__(self, term: Term) -> int:
        self[term] = 2 * (len(self) + 1) + (term.value.sort == "int")
        return self[term]


def _ints(values: Iterable[int]) -> str:
    return f"[{';'.join(map(str, values))}]"


def _limbs(value: int) -> str:
    return _ints(value >> shift & (1 << _LIMB_BITS) - 1 for shift in range(0, value.bit_length(), _LIMB_BITS))


def _term_row(row: Sequence[Any], numbering: Numbering) -> str:
    op, *args = row
    match op:
        case "num":
            top, _, bottom = args[0].partition("/")
            value = Fraction(int(top, 16), int(bottom or "1", 16))
            return f"{'minus_num' if value < 0 else 'num'} {_limbs(abs(value.numerator))} {_limbs(value.denominator)}"
        case "real" | "int":
            return f"var {numbering[variable(args[0], op)]}"
        case "and" | "or":
            return f"{'conjunction' if op == 'and' else 'disjunction'} {_ints(args)}"
        case ">" | ">=" | "=":
            return f"signs {_SIGNS[op]} {args[0]}"
        case "index" | "pi" | "sum" | "not" | "all":
            return " ".join([{"sum": "total", "not": "negation", "all": "each"}.get(op, op), *map(str, args)])
    return f"bin {CONSTRUCTORS[op]} {_ints(args)}" if op in _BINARY else f"un {CONSTRUCTORS[op]} {args[0]}"


def certificate_data(certificate: Mapping[str, Any], numbering: Numbering, axioms: Sequence[str]) -> str:
    """The checker's table has the axioms, and then the certificate's facts."""

    def step_row(rule: str, *args: Any) -> str:
        if rule in ("axiom", "fact"):
            return f"axiom {axioms.index(args[0]) if rule == 'axiom' else len(axioms) + args[0]}"
        return f"step {rule.capitalize()} {' '.join(map(_ints, args))}"

    terms = [_term_row(row, numbering) for row in certificate["terms"]]
    steps = [step_row(*row) for row in certificate["steps"]]
    return f"Certificate {_blocks(terms)} {_blocks(steps)}"


def _blocks(rows: Sequence[str]) -> str:
    blocks = (";\n".join(rows[start : start + _BLOCK]) for start in range(0, len(rows), _BLOCK))
    return "[[\n" + "\n]; [\n".join(blocks) + "\n]]"


def theorem_data(theorem: Theorem, numbering: Numbering) -> str:
    def data(term: Term) -> str:
        op, args = term.op, [data(arg) for arg in term.args]
        match op:
            case "num":
                return f"(Num (Qmake ({term.value.numerator}) {term.value.denominator}))"
            case "var":
                return f"(Var {numbering[term]})"
            case "pi":
                return "Pi"
            case "index":
                return f"(Index {term.value})"
            case "sum" | "all" | "not":
                return f"({op.capitalize()} {' '.join(args)})"
            case "and" | "or":
                last = "Top" if op == "and" else "Bottom"
                return reduce(lambda rest, part: f"({op.capitalize()} {part} {rest})", reversed(args), last)
            case ">" | ">=" | "=":
                return f"(Sign {_SIGNS[op]} {args[0]})"
        if op in _BINARY:
            return reduce(lambda left, right: f"(Bin {CONSTRUCTORS[op]} {left} {right})", args)
        return f"(Un {CONSTRUCTORS[op]} {args[0]})"

    return f"Sequent [{'; '.join(sorted(map(data, theorem.assumptions)))}] {data(theorem.conclusion)}"
