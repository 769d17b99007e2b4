"""Signs that are quick to see. Normal forms and moves ask for these all the time."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from proofs_checks.kernel.enclosures import Enclosure
from proofs_checks.kernel.refusal import Refusal
from proofs_checks.kernel.sorts import is_integer
from proofs_checks.search.algebra import UNIT, Atom, Monomial, Poly, Rational, is_counting, numeral
from proofs_checks.search.facts import Fact, ready, sign_formula
from proofs_checks.search.goals import size
from proofs_checks.search.lemmas import lemma
from proofs_checks.search.steps import Step, axiom, restated
from symbolic.terms import Term, apply, at_index

if TYPE_CHECKING:
    from proofs_checks.search.context import Context, Product

SHORT_SEARCH = 24  # Steps for a side condition.
SMALL_GOAL = 25  # A larger one gets fewer steps, since each takes longer.
MAX_NESTING = 3


class Sign(NamedTuple):
    sign: int
    fact: Fact  # About `sign` times the thing in question.


class Known:
    """One context's answers. Those that are not strict may get better when the context learns more."""

    def __init__(self) -> None:
        self.atoms: dict[Atom, Sign | None] = {}
        self.monomials: dict[Monomial, Sign | None] = {}
        self.polys: dict[Poly, Fact | None] = {}
        self.searched: dict[tuple[Poly, bool], int] = {}  # How deeply nested the search was that failed.
        self.nesting: dict[Atom, int] = {}
        self.pending: dict[Atom, bool] = {}  # Being worked out; and whether anything asked meanwhile.

    def forget_failures(self) -> None:
        self.atoms = {key: sign for key, sign in self.atoms.items() if sign and sign.fact.strict}
        self.monomials = {key: sign for key, sign in self.monomials.items() if sign and sign.fact.strict}
        self.polys = {key: fact for key, fact in self.polys.items() if fact and fact.strict}
        self.searched.clear()


def of_constant_sign(atom: Atom) -> Fact:
    if atom.kind == "exp":
        return Fact(atom.poly, True, lambda: axiom("exp-positive", a=atom.term.args[0]))
    return Fact(atom.poly, True, lambda: Step("enclose", (), apply(">", atom.term), numeral(32)))


@lru_cache(maxsize=64)  # A long sum is slow to enclose, and is asked about more than once.
def closed_sign(formula: Term, most_bits: int = 1024) -> Step | None:
    """A sign formula without variables, if the kernel's enclosures show it."""
    bits = 64
    while bits <= most_bits:
        try:
            enclosure = Enclosure(bits, {})
            low, high, _ = enclosure.interval(enclosure.value(formula.args[0]))
            if low > 0 or high < 0 or low == high:
                holds = {">": low > 0, ">=": low >= 0, "=": low == 0}[formula.op]
                return Step("enclose", (), formula, numeral(bits), shows=formula) if holds else None
        except Refusal:
            if bits >= 256:
                return None
        bits *= 4
    return None


def record(ctx: Context, atom: Atom, sign: Sign) -> Sign:
    """Note the sign of an atom, which allows powers of it or of its opposite."""
    base = atom if sign.sign > 0 else ctx.table.opposite(atom)
    fact = sign.fact

    def about(poly: Poly) -> Fact:
        return Fact(poly, fact.strict, lambda: restated(sign_formula(poly, fact.strict), fact.proof()))

    ctx.licences.setdefault(base, []).append(about(base.poly))
    ctx.known.atoms[base] = Sign(1, ctx.licences[base][-1])
    ctx.known.atoms[atom] = Sign(sign.sign, about(atom.poly * sign.sign))
    return Sign(sign.sign, about(atom.poly * sign.sign))


def of_atom(ctx: Context, atom: Atom) -> Sign | None:
    known = ctx.known
    if atom in known.atoms and known.nesting.get(atom, 0) <= ctx.search.nesting:
        return known.atoms[atom]
    if (licence := ctx.licence(atom, True)) is not None:
        known.atoms[atom], known.nesting[atom] = Sign(1, licence), 0
        return known.atoms[atom]
    weak = next(filter(None, (context.known.atoms.get(atom) for context in ctx.lineage())), None)
    if weak and weak.fact.strict:
        known.atoms[atom], known.nesting[atom] = weak, 0
        return weak
    if atom in known.pending:
        known.pending[atom] = True
        return weak
    known.pending[atom] = False
    try:
        found = _from_arguments(ctx, atom)
        if not (found and found.fact.strict) and atom.kind != "sum" and _is_constrained(ctx, atom):
            direct = sign_of(ctx, atom.poly, search=atom.kind in ("var", "sin", "cos"), split=False)
            found = direct if direct and (not found or direct.fact.strict) else found
    finally:
        was_asked = known.pending.pop(atom)
    if found and (not weak or found.fact.strict):
        if was_asked:
            known.forget_failures()
        weak = record(ctx, atom, found)
    known.atoms[atom], known.nesting[atom] = weak, 0 if weak and weak.fact.strict else ctx.search.nesting
    return weak


def _is_constrained(ctx: Context, atom: Atom) -> bool:
    return atom.kind in ("sin", "cos") or any(atom in fact.poly.inside for fact in ctx.facts)


def _from_arguments(ctx: Context, atom: Atom) -> Sign | None:
    if atom.kind == "var" or all(ctx.points.signs(atom.poly)):
        return None
    if not atom.term.variables and atom.kind != "sum":
        return sign_of(ctx, atom.poly, search=False, split=False)
    first, last = atom.args[0], atom.args[-1]
    match atom.kind:
        case "sum":
            sign = sign_of(ctx, first)
            return sign and Sign(sign.sign, sign.fact)
        case "log" if (sign := sign_of(ctx, first - 1)) and ctx.shown(first, True):
            low, high = (UNIT, first) if sign.sign > 0 else (first, UNIT)
            name = "log-increasing" if sign.fact.strict else "log-monotone"
            return next((Sign(sign.sign, fact) for fact in lemma(ctx, name, [sign.fact], a=low, b=high)), None)
        case "pow" if (base := ctx.shown(first)) and (exponent := ctx.shown(last, True)):
            given = base.proof, exponent.proof
            return Sign(
                1,
                Fact(
                    atom.poly,
                    False,
                    lambda: axiom("power-nonnegative", given[0](), given[1](), x=first.term, a=last.term),
                ),
            )
        case "sin" | "cos" if not ctx.points.signs(atom.poly)[0]:
            names = (f"{atom.kind}-positive", f"{atom.kind}-nonnegative")
            return next((Sign(1, fact) for name in names for fact in lemma(ctx, name, (), atom, a=first)), None)
        case "series":
            return _of_series(ctx, atom)
        case "abs" | "min" | "max" | "floor" | "ceil" | "factorial" | "binomial":
            return _from_bounds(ctx, atom)
    return None


def own_bounds(ctx: Context, atom: Atom) -> list[Fact]:
    """What holds of an atom by its kind alone."""
    if atom.kind in ("abs", "floor", "ceil", "sin", "cos"):
        return lemma(ctx, f"{atom.kind}-bounds", (), atom, a=atom.args[0])
    if atom.kind in ("min", "max"):
        return lemma(ctx, f"{atom.kind}-bounds", (), atom, a=atom.args[0], b=atom.args[1])
    if atom.kind in ("factorial", "binomial") and all(is_integer(arg.term) for arg in atom.args):
        return lemma(ctx, f"{atom.kind}-bounds", (), atom, **dict(zip("nk", atom.args, strict=False)))
    return []


def _from_bounds(ctx: Context, atom: Atom) -> Sign | None:
    best = None
    sign = -1 if ctx.points.signs(atom.poly)[0] else 1
    for fact in own_bounds(ctx, atom):
        rest = atom.poly * sign - fact.poly
        if atom not in rest.atoms and (found := strongest(ctx, rest, search=atom.kind != "abs")):
            best = Sign(sign, ctx.combine(atom.poly * sign, [(1, [fact]), (1, [found])]))
            if best.fact.strict:
                return best
    if atom.kind == ("min" if sign > 0 else "max"):  # Both arguments must have the sign.
        found_each = [strongest(ctx, arg * sign) for arg in atom.args]
        if each := [fact for fact in found_each if fact] if all(found_each) else None:
            name = f"{atom.kind}-{'strictly-' * all(fact.strict for fact in each)}signed"
            return next((Sign(sign, f) for f in lemma(ctx, name, each, atom, a=atom.args[0], b=atom.args[1])), best)
    return best


def _of_series(ctx: Context, atom: Atom) -> Sign | None:
    body, low, high = atom.term.args
    inner, index = ctx.ranging(low, high)
    summand = at_index(body, index.term)
    sign = sign_of(inner, inner.normal(summand).poly.expanded)
    if sign is None:
        return None
    each = inner.proof_of(apply(">=", apply("add", apply("mul", numeral(sign.sign), summand))), sign.fact)
    goal = sign_formula(atom.poly * sign.sign, False)
    return Sign(
        sign.sign,
        Fact(
            atom.poly * sign.sign, False, lambda: restated(goal, Step("sum_termwise", [each()], index.term, low, high))
        ),
    )


def _of_power(ctx: Context, atom: Atom, exponent: Rational) -> Sign | None:
    is_even = is_counting(exponent) and exponent % 2 == 0
    sign = of_atom(ctx, atom)
    if exponent == 1 or (sign is None and not is_even):
        return sign
    if is_even and not (sign and sign.fact.strict):
        formula = sign_formula(atom.power(exponent), False)
        return Sign(
            1,
            Fact(
                atom.power(exponent),
                False,
                lambda: restated(formula, axiom("square", a=atom.power_term(exponent // 2))),
            ),
        )
    assert sign is not None
    base, outcome = sign.fact, 1 if is_even else sign.sign
    poly, name = atom.power(exponent) * outcome, "power-positive" if base.strict else "power-nonnegative"

    def build() -> Step:
        return restated(
            sign_formula(poly, base.strict), axiom(name, base.proof(), x=base.poly.term, a=numeral(exponent))
        )

    return Sign(outcome, Fact(poly, base.strict, build)) if base.strict or exponent > 0 else None


def of_monomial(ctx: Context, monomial: Monomial) -> Sign | None:
    cache = ctx.known.monomials
    if monomial not in cache:
        if len(monomial) == 1:
            found = _of_power(ctx, *monomial[0])
        else:
            total, facts = 1, []
            for factor in monomial:
                if (sign := of_monomial(ctx, (factor,))) is None:
                    break
                total *= sign.sign
                facts.append(sign.fact)
            is_whole = len(facts) == len(monomial)
            found = Sign(total, ctx.combine(Poly.of(monomial, total), [(1, facts)], check=False)) if is_whole else None
        if not (found and found.fact.strict) and (ctx.known.pending or ctx.search.nesting > 1):
            return found
        cache = ctx.known.monomials
        cache[monomial] = found
    return cache[monomial]


def _termwise(ctx: Context, poly: Poly) -> tuple[list[Product], Rational] | None:
    """Products and a constant that add up to `poly`, if each of its terms is non-negative."""
    closed = [atom for atom in poly.atoms if not atom.term.variables]
    groups = poly.by_factors(set(poly.atoms).difference(closed)) if closed else None
    products: list[Product] = []
    constant = 0
    if not groups and any(ctx.points.has_sign(monomial, -c) for monomial, c in poly):
        return None
    for monomial, value in [(m, factor.value) for m, factor in groups.items()] if groups else poly:
        c: Rational = value
        factors = []
        if groups and c is None:
            irrational = _closed(groups[monomial], 1) or _closed(groups[monomial], -1)
            if irrational is None:
                return None
            c, factors = irrational.sign, [irrational.fact]
        if monomial:
            sign = of_monomial(ctx, monomial)
            if sign is None:
                return None
            c *= sign.sign
            factors.append(sign.fact)
        if c < 0:
            return None
        if factors:
            products.append((c, factors))
        else:
            constant = c
    return products, constant


def _closed(poly: Poly, sign: int) -> Sign | None:
    signed = poly * sign
    step = _closed_step(sign_formula(signed, True))
    return Sign(sign, Fact(signed, True, ready(step))) if step else None


_closed_step = lru_cache(maxsize=5000)(closed_sign)


def _with_facts(ctx: Context, poly: Poly, strict: bool, depth: int) -> tuple[list[Product], Rational] | None:
    """As `_termwise`, after taking away multiples of at most `depth` facts."""
    found = _termwise(ctx, poly)
    if found and (not strict or found[1] > 0 or any(all(f.strict for f in facts) for _, facts in found[0])):
        return found
    if not depth:
        return None
    # Some fact must have any given term that is negative somewhere, so it may as well come first.
    wanting = next(((m, c) for m, c in poly if m and ctx.points.has_sign(m, -c)), None)
    for fact in ctx.facts:
        if wanting and fact.poly.terms.get(wanting[0], 0) * wanting[1] <= 0:
            continue
        ratios = {poly.terms[m] / c for m, c in fact.poly if m and m in poly.terms}
        for ratio in sorted(ratios):
            rest = poly - fact.poly * ratio
            if ratio > 0 and len(rest) <= len(poly) + 1:
                deeper = _with_facts(ctx, rest, strict and not fact.strict, depth - 1 if len(rest) <= 2 else 0)
                if deeper:
                    return [(ratio, [fact]), *deeper[0]], deeper[1]
    return None


def evident(ctx: Context, poly: Poly, strict: bool) -> Fact | None:
    if ctx.absurdity:
        return ctx.from_absurdity(poly, ctx.absurdity)
    for context in ctx.lineage():
        if (fact := context.known.polys.get(poly)) and fact.strict >= strict:
            return fact
    fact = None
    found = _with_facts(ctx, poly.expanded, strict, 3) if poly.expanded or not strict else None
    if found:
        fact = ctx.known.polys[poly] = ctx.combine(poly, found[0], constant=found[1], check=False)
    return fact


def shown(ctx: Context, poly: Poly, strict: bool) -> Fact | None:
    if not ctx.points.allows(poly, strict):
        return None
    fact = evident(ctx, poly, strict)
    nesting = ctx.search.nesting
    if fact or ctx.points.count < ctx.least_points or nesting >= MAX_NESTING or _has_failed(ctx, poly, strict):
        return fact
    ctx.known.searched[poly, strict] = nesting
    fact = ctx.search.solve(ctx, poly, strict, (SHORT_SEARCH >> nesting) * min(1, SMALL_GOAL / size(poly)))
    if fact:
        ctx.known.polys[poly] = fact
    return fact


def _has_failed(ctx: Context, poly: Poly, strict: bool) -> bool:
    """Whether as long a search failed here, or in a context that knows as much of its variables."""
    for context in ctx.lineage():
        if context.known.searched.get((poly, strict), MAX_NESTING) <= ctx.search.nesting:
            return True
        if context.touched & poly.term.variables:
            break
    return False


def strongest(ctx: Context, poly: Poly, search: bool = True) -> Fact | None:
    """`poly > 0` if that can be had, and otherwise `poly >= 0`."""
    if not ctx.points.allows(poly):
        return None
    if (weak := evident(ctx, poly, False)) or not search:
        return weak and (
            weak if weak.strict else (shown if search and len(poly) == 1 else evident)(ctx, poly, True) or weak
        )
    return shown(ctx, poly, True) or shown(ctx, poly, False)


def sign_of(ctx: Context, poly: Poly, search: bool = True, split: bool = True) -> Sign | None:
    """With `split`, a single term gets its sign from those of its atoms."""
    if split and len(poly) == 1:
        [(monomial, c)] = poly
        if sign := of_monomial(ctx, monomial):
            total = sign.sign if c > 0 else -sign.sign
            return Sign(total, ctx.combine(poly * total, [(abs(c), [sign.fact])], check=False))
        search = search and len(monomial) > 1
    for sign_tried in (1, -1):
        if fact := strongest(ctx, poly * sign_tried, search):
            return Sign(sign_tried, fact)
    return None


def is_termwise(ctx: Context, fact: Fact) -> bool:
    """Whether a fact says no more than the signs of its atoms do."""
    outer, ctx.search.nesting = ctx.search.nesting, MAX_NESTING
    try:
        return _with_facts(ctx, fact.poly, fact.strict, 0) is not None
    finally:
        ctx.search.nesting = outer
