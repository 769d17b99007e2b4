"""Clear denominators, factor, and give each factor its sign."""

from collections.abc import Iterator

from proofs_checks.search import signs
from proofs_checks.search.algebra import Atom, Poly, Rational, is_counting
from proofs_checks.search.facts import Fact, Mismatch
from proofs_checks.search.goals import Goal, Later, Move, Need, size
from proofs_checks.search.lemmas import lemma
from proofs_checks.search.moves.split import by_cases


def moves(goal: Goal) -> Iterator[Move | Later]:
    ctx = goal.ctx
    product = ctx.factored(goal.poly)
    if not product:
        return
    [(monomial, coefficient)] = product
    known: list[Fact] = []
    steady: list[tuple[Atom, Rational, int]] = []  # Factors that keep one sign at the sample points.
    varying: list[tuple[Atom, Rational]] = []
    for atom, exponent in monomial:
        is_whole = atom.kind == "sum" and atom.args[0] in (goal.poly, -goal.poly)
        is_cheap = atom.kind != "sum" or not is_counting(exponent) or exponent % 2 == 0
        sign = signs.of_monomial(ctx, ((atom, exponent),)) if is_cheap and product != atom.poly else None
        below, above = ctx.points.signs(atom.poly)
        if sign and sign.fact.strict >= goal.strict:
            known.append(sign.fact)
            coefficient *= sign.sign
        elif (below and above) or not ctx.points.count or is_whole:
            varying.append((atom, exponent))
        else:
            steady.append((atom, exponent, -1 if below else 1))
            coefficient *= -1 if below and exponent % 2 == 1 else 1
    if len(steady) == 1 and not varying and steady[0][1] % 2 == 1 and coefficient < 0:  # It is zero at every point.
        steady, coefficient = [(steady[0][0], steady[0][1], -steady[0][2])], -coefficient
    needs = [goal.need((atom.poly * sign).expanded) for atom, _, sign in steady]
    if varying:
        needs.append(goal.need((Poly.of(tuple(varying)) * (1 if coefficient > 0 else -1)).expanded))
    if varying and len(varying) + (varying[0][1] % 2 == 0) > 1:
        smallest = min(varying, key=lambda factor: len(factor[0].poly.expanded))[0].poly.expanded
        yield Later(0.3, lambda: by_cases(goal, smallest, 0.0, is_closed=not goal.strict))

    def finish(facts: list[Fact]) -> Fact:
        powers = [f for (_, e, _), fact in zip(steady, facts, strict=False) for f in _power(goal, fact, e)]
        factors = [*known, *powers, *facts[len(steady) :]]
        if not factors:
            raise Mismatch
        return ctx.combine(goal.poly, [(abs(coefficient), factors)])

    if (varying or coefficient > 0) and all(_is_plausible(need) for need in needs):
        has_denominator = any(exponent < 0 for _, exponent in monomial)
        is_lossless = len(needs) <= 1 and not has_denominator and all(fact.strict for fact in known)
        yield Move(
            "factor",
            -0.7 if len(needs) <= 1 and not has_denominator else 0.1,
            needs,
            finish,
            is_forced=is_lossless and sum(size(n.poly) for n in needs) < size(goal.poly),
        )


def _is_plausible(need: Need) -> bool:
    return need.ctx.points.allows(need.poly, need.strict)


def _power(goal: Goal, fact: Fact, exponent: Rational) -> list[Fact]:
    if is_counting(exponent) and exponent < 10:
        return [fact] * int(exponent)
    name = "power-positive" if fact.strict else "power-nonnegative"
    return lemma(goal.ctx, name, [fact], x=fact.poly, a=Poly.constant(exponent))
