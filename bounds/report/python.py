"""Terms as Python source. Of a user's text, only letters and digits of names reach it."""

from __future__ import annotations

import builtins
import keyword
import re
from collections.abc import Iterable, Sequence

from bounds.points import Point
from numeric.unrolling import closed
from symbolic.terms import Term, subterms
from symbolic.text.forms import OPPOSITES, called, shape
from symbolic.text.names import spelt_out, written_name
from symbolic.text.sorts import is_whole
from symbolic.text.tables import WORDS, nested, rows_of

_NEAR = "near = lambda a, b: abs(a - b) <= TIE * (1 + abs(a))"
_ROUNDED = {
    "floor": "floor = lambda x: N(math.floor(x + TIE))",
    "ceil": "ceil = lambda x: N(math.ceil(x - TIE))",
    "near": _NEAR,
    "at_most": "at_most = lambda a, b: a <= b or near(a, b)",
}
# Each may use those before it.
HELPERS = {
    "": {
        "math": "import math",
        "span": "span = lambda a, b: map(N, range(int(a), int(b) + 1))",
        "factorial": "factorial = lambda n: N(math.factorial(int(n)))",
        "binomial": "binomial = lambda n, k: N(math.comb(int(n), int(k)))",
        "product": "from itertools import product",
        "samples": "samples = lambda D, n: {S: math.prod(D[w] for w in S) for S in product(D, repeat=int(n))}",
    },
    "fractions": {"floor": "floor = lambda x: N(math.floor(x))", "ceil": "ceil = lambda x: N(math.ceil(x))"},
    "decimal": {
        **_ROUNDED,
        "sqrt": "sqrt = lambda x: N(x).sqrt()",
        "exp": "exp = lambda x: N(x).exp()",
        "log": "log = lambda x: N(x).ln()",
        "power": "power = lambda a, b: N(a)**b if b else N(1)",
    },
    "mpmath": {
        **_ROUNDED,
        "floor": "floor = lambda x: mp.floor(x + TIE)",
        "ceil": "ceil = lambda x: mp.ceil(x - TIE)",
        "inner": "inner = lambda A, B: mp.fsum(a * b for a, b in zip(A, B))",
        "trace": "trace = lambda A: mp.fsum(A[i, i] for i in range(A.rows))",
        "eig": "eig = lambda A, i: sorted(mp.eigsy(A)[0])[-int(i)]",
        "sv": "sv = lambda A, i: sorted(mp.svd_r(A, compute_uv=False))[-int(i)]",
        "sqrtm": "def sqrtm(A):\n    w, V = mp.eigsy(A)\n    return V * mp.diag([mp.sqrt(abs(x)) for x in w]) * V.T",
        "kl": "kl = lambda p, q: mp.fsum(a * mp.log(a / b) for a, b in zip(p, q) if a)",
    },
}
_TAKEN = {*keyword.kwlist, *dir(builtins), *(name for table in HELPERS.values() for name in table)}
_TAKEN |= {"N", "TIE", "mp", "left", "right", "fails", "error", "chance", "Context", "setcontext"}
_FORMS = {
    "e": "exp(1)",
    "pi": "(+mp.pi)",
    "log2": "(log({0}) / log(2))",
    "transpose": "({0}).T",
    "inverse": "mp.inverse({0})",
    "identity": "mp.eye(int({0}))",
    "outer": "(({0}) * ({1}).T)",
    "det": "mp.det({0})",
    "norm": "mp.norm({0})",
    "fro": "mp.norm({0})",
    "l1": "mp.norm({0}, 1)",
    "linf": "mp.norm({0}, mp.inf)",
    "op": "sv({0}, 1)",
    **{name: f"mp.{name}({{0}})" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
}
_CALLED = {"abs", "min", "max", "sqrt", "exp", "log", *HELPERS[""], *HELPERS["mpmath"]}
_IRRATIONAL = {"e", "sqrt", "exp", "log", "log2"}
_BEYOND_DECIMAL = {"matrix", "vector", "uniform", *_FORMS} - _IRRATIONAL
_SUM, _PRODUCT, _POWER, _ATOM = range(4)


class Unwritable(Exception):
    """The term has no counterpart in a short program."""


def is_finite(binder: Term) -> bool:
    """Whether a `for` runs over the outcomes of a law that a witness lists."""
    return binder.args[1].value == "outcome" and _is_listed(binder.args[1].args[0])


def _is_listed(law: Term) -> bool:
    return (law.args[0] if law.op == "draws" else law).op == "var"


def _cells(x: Term, value: Term) -> Iterable[Term]:
    return value.args if x.value.sort == "law" else rows_of(value).values() or [value]


class Python:
    """`numbers` names the least module that can compute the `roots` at the point."""

    def __init__(self, point: Point, roots: Sequence[Term]) -> None:
        self._point, self._names, self._lets = point, dict[object, str](), list[str]()
        self._is_in_event = False
        values = [cell for x, value in point.items() for cell in _cells(x, value)]
        parts = list(subterms(*roots, *values))
        ops, powers = {it.op for it in parts}, [it for it in parts if it.op == "pow"]
        is_huge = any(it.op == "pow" for it in subterms(*values)) and (
            "exp" in ops or any(it.args[1].op != "num" for it in powers)
        )
        is_rational = not ops & _IRRATIONAL and all(is_whole(it.args[1]) for it in powers)
        if any(it.op == "type" and it.value in ("vector", "matrix") for it in subterms(*values)):
            ops.add("matrix")
        self.numbers = "mpmath" if is_huge or ops & _BEYOND_DECIMAL else "fractions" if is_rational else "decimal"

    def name(self, key: Term, written: str = "") -> str:
        if key not in self._names:
            self._names[key] = self._unused(written or written_name(key), ())
        return self._names[key]

    def _unused(self, written: str, indices: tuple[str, ...]) -> str:
        name = re.sub(r"[^A-Za-z0-9_]", "x", spelt_out(written)).strip("_")[:40]
        name = name if name[:1].isalpha() else f"x{name}"
        while name in _TAKEN or name in self._names.values() or name in indices:
            name += "_"
        return name

    def definitions(self) -> list[str]:
        """The assignments that the texts since the last call need."""
        lets, self._lets = self._lets, []
        return lets

    def text(self, term: Term, indices: tuple[str, ...] = (), least: int = _SUM) -> str:
        text, binding = self._piece(term, indices)
        return text if binding >= least else f"({text})"

    def _number(self, term: Term, indices: tuple[str, ...], least: int) -> str:
        """Never a Python `int`, whose quotients and powers are floats."""
        text = self.text(term, indices, least)
        is_int = re.fullmatch(r"[-+*\d ()]+", text) or term.op in ("min", "max", "abs")
        return f"N({self.text(term, indices)})" if is_int else text

    def _piece(self, term: Term, indices: tuple[str, ...]) -> tuple[str, int]:
        op, args = term.op, term.args
        if rows := rows_of(term):
            return nested(rows, self._cell, lambda it: f"{{{', '.join(f'{k}: {v}' for k, v in it.items())}}}"), _ATOM
        match op:
            case "num":
                top, bottom = term.value.as_integer_ratio()
                return (str(top), _ATOM if top >= 0 else _SUM) if bottom == 1 else (f"N({top})/{bottom}", _PRODUCT)
            case "var":
                if term not in self._point:
                    raise Unwritable
                return self.name(term), _ATOM
            case "index":
                return indices[term.value], _ATOM
            case "let" if not term.loose:
                if term not in self._names:
                    body = self.value(args[0])
                    self._lets.append(f"{self.name(term)} = {body}")
                return self.name(term), _ATOM
            case "let" | "provided":
                return self._piece(args[0], indices)
            case "add":
                first, *others = args
                signed = [(" - ", it.args[0]) if it.op == "neg" else (" + ", it) for it in others]
                rest = "".join(sign + self.text(it, indices, _PRODUCT) for sign, it in signed)
                return self.text(first, indices) + rest, _SUM
            case "neg":
                return f"-{self.text(args[0], indices, _PRODUCT)}", _SUM
            case "mul":
                return "*".join(self.text(it, indices, _PRODUCT) for it in args), _PRODUCT
            case "div":
                return f"{self._number(args[0], indices, _PRODUCT)}/{self.text(args[1], indices, _POWER)}", _PRODUCT
            case "pow":
                if self.numbers == "decimal" and not (args[1].op in ("num", "div") and args[1].depth < 3):
                    return f"power({self.text(args[0], indices)}, {self.text(args[1], indices)})", _ATOM
                exponent = self.text(args[1], indices, _ATOM)
                exponent = f"int({exponent})" if shape(args[0]) else exponent
                return f"{self._number(args[0], indices, _ATOM)}**{exponent}", _POWER
            case "call" if not rows_of(self._point.get(called(term)[0], term)):
                function, values = called(term)
                given = ", ".join(self._argument(it, indices) for it in values)
                return f"{self.text(function, indices, _ATOM)}({given})", _ATOM
            case "lambda":
                count = len(indices)
                while term.op == "lambda":
                    indices, term = (self._unused(term.value, indices), *indices), term.args[0]
                names = ", ".join(reversed(indices[: len(indices) - count]))
                return f"lambda {names}: {self._number(term, indices, _SUM)}", _SUM
            case "draws":
                return f"samples({self.text(args[0], indices)}, {self.text(args[1], indices)})", _ATOM
            case "if":
                was, self._is_in_event = self._is_in_event, True
                test, self._is_in_event = self.text(args[0], indices), was
                one, other = (self._number(it, indices, _SUM) for it in args[1:])
                return f"({one} if {test} else {other})", _ATOM
            case "E" if _is_listed(args[1]):
                outcome = self._unused(term.value, indices)
                body = self.text(args[0], (outcome, *indices), _PRODUCT)
                return f"sum(chance*{body} for {outcome}, chance in {self.text(args[1], indices)}.items())", _ATOM
            case "draw":
                return f"{self.text(args[0], indices, _ATOM)}[int({self.text(args[1], indices)}) - 1]", _ATOM
            case "entry" | "call":
                places = ", ".join(f"int({self.text(it, indices)}){' - 1' * (op == 'entry')}" for it in args[1:])
                return f"{self.text(args[0], indices, _ATOM)}[{places}]", _ATOM
            case "matrix":
                cells, width = [self.text(it, indices) for it in args], term.value[1]
                lines = (", ".join(cells[start : start + width]) for start in range(0, len(cells), width))
                return f"mp.matrix([{', '.join(it if width == 1 else f'[{it}]' for it in lines)}])", _ATOM
            case "sum" | "vector":
                inside, loop = self._loop(term, indices)
                items = f"{self.text(args[0], inside)} {loop}"
                return f"sum(({items}), N(0))" if op == "sum" else f"mp.matrix([{items}])", _ATOM
            case "E" if not term.loose:  # Written out by the moments of the uniform law.
                sizes = {x: value for x, value in self._point.items() if x.value.sort in ("int", "function")}
                return self._piece(closed(term, sizes), ())
            case "chain" | "and" | "or" | "not" | "implies" | "all" | "for":
                return self.formula(term, True, indices), _ATOM
        texts = [self.text(it, indices) for it in args] if op in _FORMS or op in _CALLED else None
        if texts is None:
            raise Unwritable
        text = _FORMS[op].format(*texts) if op in _FORMS else f"{op}({', '.join(texts)})"
        if self.numbers == "mpmath" and op in _IRRATIONAL:
            text = f"mp.log({texts[0]}, 2)" if op == "log2" else f"mp.{text}"
        return text, _ATOM

    def value(self, term: Term) -> str:
        return self._number(term, (), _SUM)

    def assignment(self, x: Term) -> str:
        """A law maps each outcome to its probability."""
        value = self._point[x]
        if x.value.sort != "law":
            return f"{self.name(x)} = {self.value(value)}"
        return f"{self.name(x)} = {{{', '.join(f'N({w}): {self.value(p)}' for w, p in enumerate(value.args, 1))}}}"

    def _argument(self, term: Term, indices: tuple[str, ...]) -> str:
        """A function's witness takes a sample as a column."""
        found, text = shape(term), self._number(term, indices, _SUM)
        is_sample = len(found) == 1 and found[0].value == "outcome" and found[0].args[0].op == "draws"
        return f"mp.matrix({text})" if is_sample else text

    def _cell(self, cell: Term) -> str:
        return WORDS[cell].title() if cell in WORDS else self.value(cell)

    def _loop(self, binder: Term, indices: tuple[str, ...]) -> tuple[tuple[str, ...], str]:
        index = self._unused(binder.value or "i", indices)
        if binder.op == "for":
            if not is_finite(binder):
                raise Unwritable
            return (index, *indices), f"for {index} in {self.text(binder.args[1].args[0], indices)}"
        ends = ["1", *(self.text(it, indices) for it in binder.args[1:])][-2:]
        return (index, *indices), f"for {index} in span({', '.join(ends)})"

    def formula(self, term: Term, holds: bool, indices: tuple[str, ...] = ()) -> str:
        """Negations move inward, so that a tie is always judged on the right side."""
        args, (both, either) = term.args, ("and", "or") if holds else ("or", "and")
        match term.op:
            case "let":
                return self.formula(args[0], holds, indices)
            case "not":
                return self.formula(args[0], not holds, indices)
            case "all" | "for":
                inside, loop = self._loop(term, indices)
                return f"{'all' if holds else 'any'}({self.formula(args[0], holds, inside)} {loop})"
            case "chain":
                sides = [self.text(it, indices) for it in args]
                steps = zip(sides, term.value, sides[1:], args, strict=False)
                word, parts = both, [self.compared(*step, holds) for step in steps]
            case "and" | "or":
                word, parts = both if term.op == "and" else either, [self.formula(it, holds, indices) for it in args]
            case "implies":
                word, parts = either, [self.formula(args[0], not holds, indices), self.formula(args[1], holds, indices)]
            case _:
                return f"{'' if holds else 'not '}{self.text(term, indices)}"
        return f"({f' {word} '.join(parts)})" if parts[1:] else parts[0]

    def compared(self, left: str, sign: str, right: str, side: Term, holds: bool) -> str:
        sign = sign if holds else OPPOSITES[sign]
        if shape(side):
            return f"{'not ' * (sign == '!=')}near(mp.norm({left} - ({right})), 0)"
        is_exact = side.op == "var" and side.value.sort == "int" and right.isdigit()
        if self._is_in_event and self.numbers != "fractions" and sign in ("<", ">"):
            # Either answer counts here, so rounding must not part a tie.
            return f"not at_most({right}, {left})" if sign == "<" else f"not at_most({left}, {right})"
        if self.numbers == "fractions" or sign in ("<", ">") or is_exact:
            return f"{left} {'==' if sign == '=' else sign} {right}"
        if sign == "!=":
            return f"abs({left} - ({right})) > TIE * abs({left})"
        function = "near" if sign == "=" else "at_most"
        return f"{function}({right}, {left})" if sign == ">=" else f"{function}({left}, {right})"
