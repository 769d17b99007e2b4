"""One change to a claim, as plain data: making it, and saying what it changes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from numeric.solving import ONE
from proofs_checks.lines import mapped
from proofs_checks.repair.forms import as_power, flipped, is_constant, with_all, with_coefficient, with_exponent
from symbolic.claims import Claim, Statement, links
from symbolic.errors import InputError
from symbolic.terms import Term, apply, rewrite
from symbolic.text import claim_to_text, read, read_constant

Path = tuple[int, ...]

FORMULAS = ("chain", "and", "or", "not", "implies", "for", "all")
_ORDERS = ("<", "<=", ">=", ">")


@dataclass(frozen=True)
class Edit:
    """`path` leads to a term: the place of an `assume` or a `show` among them all, then of an argument, and so on.

    | kind       | does to that term                                                                          |
    |------------|--------------------------------------------------------------------------------------------|
    | constant   | makes `new` its coefficient; or, given `old`, puts `new` for each such constant in it      |
    | exponent   | makes `new` its exponent; or, given `old`, puts `new` for each such exponent in it         |
    | sign       | negates it; or, if it is a chain, gives it the relations that `new` lists, as in `<= <`    |
    | hypothesis | has no path, and assumes `new`                                                             |

    A change within a `let` is made wherever that is used.
    """

    kind: str
    path: Path = ()
    new: str = ""
    old: str = ""

    def __post_init__(self) -> None:
        if isinstance(self.path, list):  # As it comes back from JSON.
            object.__setattr__(self, "path", tuple(self.path))


def edited(claim: Claim, edit: Edit) -> Claim:
    """Raises ValueError if the edit does not fit the claim."""
    if not all(isinstance(text, str) for text in (edit.kind, edit.new, edit.old)):
        raise ValueError("the kind of an edit, and its old and new values, are texts")
    try:
        if edit.kind == "hypothesis":
            return assuming(claim, _formula(claim, edit.new))
        if edit.kind in ("constant", "exponent"):
            return at_site(claim, edit, _constant(edit.new))
        if edit.kind == "sign":
            return _put(claim, edit.path, _with_sign(trail(claim, edit.path)[-1], edit))
    except InputError as error:
        raise ValueError(f"the edit does not fit the claim: {error}") from None
    raise ValueError(f"there is no kind of edit {edit.kind!r}")


def described(claim: Claim, edit: Edit) -> tuple[Term | None, Term, str | None]:
    """What stood there, what stands there now, and the name of the `let` that it is in, if any."""
    repaired = edited(claim, edit)
    if edit.kind == "hypothesis":
        return None, repaired.assumptions[-1].formula, None
    before, after = trail(claim, edit.path), trail(repaired, edit.path)
    if not edit.path:
        changes = [(old, new) for old, new in zip(before[0].args, after[0].args, strict=True) if old is not new]
        return _conjunction([old for old, _ in changes]), _conjunction([new for _, new in changes]), None
    top = _innermost_let(before) + 1
    within, depth = before[top if top > 1 else 0], len(edit.path)
    while depth > top and not _is_telling(before[depth], after[depth], within):
        depth -= 1
    return before[depth], after[depth], str(before[top - 1].value) if top > 1 else None


def statements(claim: Claim) -> Term:
    """The term at which paths start."""
    return apply("and", *(line.formula for line in (*claim.assumptions, *claim.goals)))


def trail(claim: Claim, path: Path) -> list[Term]:
    if not isinstance(path, tuple):
        raise ValueError("the path of an edit is a list of whole numbers")
    terms = [statements(claim)]
    for place in path:
        if type(place) is not int or not 0 <= place < len(terms[-1].args):
            raise ValueError(f"the claim has no term at {list(path)}")
        terms.append(terms[-1].args[place])
    return terms


def assuming(claim: Claim, formula: Term) -> Claim:
    added = Statement(formula, claim.position, (claim.position,) * len(links(formula)))
    return replace(claim, assumptions=(*claim.assumptions, added))


def at_site(claim: Claim, site: Edit, value: Term) -> Claim:
    """With any term as the constant or the exponent that `site` changes."""
    term = trail(claim, site.path)[-1]
    if site.old:
        return _put(claim, site.path, with_all(term, _constant(site.old), value, exponents=site.kind == "exponent"))
    _require_a_value(term)
    return _put(claim, site.path, (with_coefficient if site.kind == "constant" else with_exponent)(term, value))


def _require_a_value(term: Term) -> None:
    if term.op in FORMULAS or term.op == "type":
        raise ValueError("the edit is for a term, but its path leads to something else")


def _constant(text: str) -> Term:
    if not is_constant(value := read_constant(text)):
        raise ValueError(f"expected a number, but found {text!r}")
    return value


def _formula(claim: Claim, text: str) -> Term:
    """It is read as one more line of the claim, so that it can speak of the claim's variables and `let`s."""
    if not text.isprintable():
        raise ValueError("a hypothesis is one line of text")
    return read(f"{claim_to_text(claim)}  assume {text}\n").claims[0].assumptions[-1].formula


def _with_sign(term: Term, edit: Edit) -> Term:
    if not edit.new:
        _require_a_value(term)
        return flipped(term)
    symbols = tuple(edit.new.split())
    fits = term.op == "chain" and len(symbols) == len(term.value)
    if not fits or any(
        a != b and not (a in _ORDERS and b in _ORDERS) for a, b in zip(term.value, symbols, strict=True)
    ):
        raise ValueError(f"the relations {edit.new!r} do not fit the formula")
    return Term("chain", term.args, symbols)


def _innermost_let(terms: Sequence[Term]) -> int:
    return max((depth for depth, term in enumerate(terms[:-1]) if term.op == "let"), default=0)


def _put(claim: Claim, path: Path, new: Term) -> Claim:
    terms = trail(claim, path)
    if new is terms[-1]:
        raise ValueError("the edit changes nothing")
    top = _innermost_let(terms)
    for term, place in reversed([*zip(terms, path, strict=False)][top:]):
        new = Term(term.op, (*term.args[:place], new, *term.args[place + 1 :]), term.value)
    if top:
        return mapped(claim, lambda root: rewrite(root, lambda term, _: new if term is terms[top] else None))
    lines = [replace(it, formula=x) for it, x in zip((*claim.assumptions, *claim.goals), new.args, strict=True)]
    count = len(claim.assumptions)
    return replace(claim, assumptions=tuple(lines[:count]), goals=tuple(lines[count:]))


def _is_telling(old: Term, new: Term, within: Term) -> bool:
    """Whether a reader can find it, and can put the new one in its place as it is printed."""

    @cache
    def count(term: Term) -> int:
        return 1 if term is old else 0 if term.op == "let" else sum(map(count, term.args))

    is_bare = old.op in ("num", "var", "let") or (is_constant(old) and as_power(old)[1] is ONE)
    return not (is_bare or old.loose or "neg" in (old.op, new.op)) and count(within) == 1


def _conjunction(formulas: list[Term]) -> Term:
    return apply("and", *formulas) if formulas[1:] else formulas[0]
