"""From any formula down to signs, and the order in which the ways to show a sign are tried."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial

from proofs_checks.kernel.core import FALSE, ONE, compare, minus, negative
from proofs_checks.kernel.polynomials import Polynomial, polynomial
from proofs_checks.kernel.sorts import SIGNS, is_integer, sort_of
from proofs_checks.search.algebra import TooLarge
from proofs_checks.search.reduction import abstraction, logic, polys, rescaling, sums, words
from proofs_checks.search.reduction.lemmas import Known, fresh_for, is_matrix_equation, limits
from proofs_checks.search.reduction.matching import Trigger, triggers_in
from proofs_checks.search.reduction.products import Products
from proofs_checks.search.reduction.saturation import Saturation
from proofs_checks.search.reduction.scope import MAX_NESTING, Scope
from proofs_checks.search.steps import Proof, Step, antisymmetry, assumed, once
from symbolic.terms import Term, apply, at_index, rewrite, substitute, subterms, variable

GENERATIONS = 6
PRODUCTS = 2500
SIDE_STEPS = 25
MOST_SPLITS = 3
FEW_FACTS = 14


class Unproved(Exception):
    def __init__(self, formula: Term) -> None:
        self.formula = formula


def quickly(scope: Scope, formula: Term) -> Proof | None:
    try:
        return prove(scope, formula)
    except (Unproved, TooLarge):
        return None


def introduced(scope: Scope, formula: Term, x: Term | None = None) -> tuple[Scope, Term, Callable[[Step], Step]]:
    """For `for`, `all` and `implies`: where the body is to be shown, the body, and the way back."""
    if formula.op == "implies":
        condition, then = formula.args
        return scope.assuming(condition), then, lambda step: Step("discharge", [step], condition)
    x = x or fresh_for(formula, scope.effort)
    body = at_index(formula.args[0], x)
    if formula.op == "for":
        return scope, body, lambda step: Step("generalise", [step], x)
    return scope.assuming(*limits(formula, x)), body, lambda step: Step("every", [step], x, *formula.args[1:])


def prove(scope: Scope, formula: Term, splits: int = MOST_SPLITS) -> Proof:
    """The search is short while a side condition is being proved."""
    if formula in scope.known:
        return scope.known[formula].proof
    if FALSE in scope.known:
        return logic.from_absurdity(scope.known[FALSE].proof, formula)
    if formula.op == "and":
        proofs = []
        for place, part in enumerate(formula.args):
            proofs.append(once(prove(scope, part, splits)))
            if place < len(formula.args) - 1 and not is_matrix_equation(part):
                scope = scope.knowing(Known(part, proofs[-1]))
        return once(lambda: Step("both", [proof() for proof in proofs]))
    proof = _evident(scope, formula) or next(filter(None, _attempts(scope, formula, splits)), None)
    if proof is None:
        raise Unproved(formula)
    return proof


def _attempt(scope: Scope, formula: Term, splits: int, share: float = 0.6) -> Proof | None:
    with scope.effort.share(share), suppress(Unproved, TooLarge):
        return prove(scope, formula, splits)
    return None


def _evident(scope: Scope, formula: Term) -> Proof | None:
    """By normal forms alone."""
    if formula.op not in SIGNS or (
        scope.is_scalar and polys.is_scalar(formula) and "sum" in map(_op, triggers_in(formula))
    ):
        return None
    if is_matrix_equation(formula):
        matrix = formula.args[0].args[0]
        return None if words.spelt(scope.normal, matrix) else words.vanishing(scope.normal, matrix).proof
    poly = scope.normal.of(formula.args[0])
    value = polys.value_of(poly)
    if value is not None and {">": value > 0, ">=": value >= 0, "=": value == 0}[formula.op]:
        return scope.normal.derived(formula).proof
    for known in reversed(scope.signs if value is None else ()):
        if known.formula.op in (formula.op, ">" if formula.op == ">=" else "") and scope.poly(known) == poly:
            return scope.normal.derived(formula, [(polys.constant(1), known)]).proof
    return None


def _op(term: Term) -> str:
    return term.op


def _attempts(scope: Scope, formula: Term, splits: int) -> Iterator[Proof | None]:
    effort, is_scalar = scope.effort, polys.is_scalar(formula)
    is_side = effort.nesting > 0
    if is_scalar and scope.is_scalar and not is_side:
        proof = None
        with effort.share(0.85):
            proof = abstraction.directly(scope, formula, effort.steps)
        yield proof
    if formula.op in ("for", "all", "implies"):
        inner, body, back = introduced(scope, formula)
        proof = prove(inner, body, splits)
        yield once(lambda: back(proof()))
    elif formula.op == "not":
        absurdity = prove(scope.assuming(formula.args[0]), FALSE, splits)
        yield once(lambda: Step("deny", [absurdity()], formula.args[0]))
    elif formula.op in (">", ">="):
        yield from _inequality(scope, formula, splits)
    else:
        yield _from_universal(scope, formula)
        if formula.op == "or":
            yield from _one_of(scope, formula, splits)
        elif formula.op == "=":
            yield from _equation(scope, formula, splits)
        yield from _by_alternatives(scope, formula, splits)


def _from_universal(scope: Scope, formula: Term) -> Proof | None:
    for lemma in (*scope.universals, *scope.effort.shelf.alternatives):
        for pattern in lemma.gist:
            for trigger in Trigger(lemma.variables).matched(pattern, formula):
                known = None if trigger.unset else lemma.at(scope, trigger.values)
                if part := known and next((it for it in known.parts() if it.formula is formula), None):
                    return part.proof
    return None


def _equation(scope: Scope, formula: Term, splits: int) -> Iterator[Proof | None]:
    [term] = formula.args
    if polys.is_scalar(formula):
        yield abstraction.directly(scope, formula, SIDE_STEPS if scope.effort.nesting else scope.effort.steps / 2)
    if is_matrix_equation(formula):
        if scope.effort.nesting:
            return
        if scope.normal.rules.unoriented or scope.universals:
            yield _against_any(scope, term.args[0], splits)
    yield from _by_induction(scope, formula, splits)
    below = _attempt(scope, apply(">=", negative(term)), splits)
    above = below and _attempt(scope, apply(">=", term), splits)
    if above and below:
        yield once(lambda: antisymmetry(formula, above(), below()))


def _against_any(scope: Scope, matrix: Term, splits: int) -> Proof | None:
    """A matrix is 0 if its inner product with every other is."""
    other = variable(scope.effort.name("W"), "matrix", sort_of(matrix).args)
    proof = _attempt(scope, apply("=", apply("inner", other, matrix)), splits, 0.4)
    return proof and once(lambda: Step("instance", [proof()], other, matrix))


def _one_of(scope: Scope, formula: Term, splits: int) -> Iterator[Proof | None]:
    def as_whole(proof: Proof | None) -> Proof | None:
        return proof and once(lambda: Step("either", [proof()], formula))

    for case in formula.args:
        yield as_whole(_evident(scope, case))
    for case in formula.args:
        yield as_whole(scope.side(case))
    if polys.is_scalar(formula):
        yield abstraction.directly(scope, formula, SIDE_STEPS if scope.effort.nesting else scope.effort.steps / 2)
    yield from _by_alternatives(scope, formula, splits)
    if scope.effort.nesting:
        return
    first, *others = formula.args

    # Where none of the others holds, the first must.
    if others and (
        otherwise := _attempt(
            scope.assuming(logic.opposite(others[-1])),
            first if len(others) == 1 else apply("or", *formula.args[:-1]),
            splits,
        )
    ):
        yield once(
            lambda: logic.by_cases(
                others[-1], Step("either", [assumed(others[-1])], formula), _widened(otherwise(), formula)
            )
        )


def _widened(step: Step, formula: Term) -> Step:
    if step.formula in formula.args:
        return Step("either", [step], formula)
    return Step("cases", [step, *(Step("either", [assumed(case)], formula) for case in step.formula.args)])


def _atoms_in(scope: Scope, formula: Term) -> set[Term]:
    terms = [term for term in polys.closed_subterms(formula) if term.op in SIGNS]
    return {
        it
        for term in terms
        for atom in polys.atoms(scope.normal.of(term.args[0]))
        for it in (atom, *polys.opaque_parts(atom))
    }


def _by_alternatives(scope: Scope, formula: Term, splits: int) -> Iterator[Proof | None]:
    """Cases on an `or` that speaks of the same atoms."""
    own = _atoms_in(scope, formula)
    for known in scope.alternatives if splits else ():
        theirs = _atoms_in(scope, known.formula)
        is_near = theirs <= own if scope.effort.nesting else theirs & own or not own
        if is_near and not any(_evident(scope, case) or case in scope.known for case in known.formula.args):
            rest = scope.without(known)
            with suppress(Unproved):
                branches = [prove(rest.assuming(case), formula, splits - 1) for case in known.formula.args]
                yield once(
                    lambda known=known, branches=branches: Step("cases", [known.proof(), *(it() for it in branches)])
                )  # type: ignore[misc]
            return


def _by_conditions(scope: Scope, formula: Term, splits: int) -> Iterator[Proof | None]:
    """Cases on the condition of something that is known only under it."""
    for lemma in (lemma for lemma in scope.universals if not lemma.variables) if splits else ():
        unmet = [condition for condition in lemma.conditions if not scope.side(condition)]
        if len(unmet) == 1 and not scope.side(logic.opposite(unmet[0])):
            met = scope.assuming(*unmet)
            known = lemma.at(met, {})
            if_true = known and _attempt(met.knowing(known), formula, splits - 1)
            if_false = if_true and _attempt(scope.assuming(logic.opposite(*unmet)), formula, splits - 1, 0.9)
            if if_true and if_false:
                yield once(partial(_by_cases, *unmet, if_true, if_false))


def _by_cases(formula: Term, if_true: Proof, if_false: Proof) -> Step:
    return logic.by_cases(formula, if_true(), if_false())


def _undecided(scope: Scope, formula: Term) -> Term | None:
    """An `abs`, `min` or `max` whose bounds point the wrong way for the goal."""
    for monomial, c in polys.ordered(scope.normal.of(formula.args[0])):
        for atom, power in polys.factors(monomial):
            if atom.op in ("abs", "max", "min") and power % 2 and (c > 0) == (atom.op == "min"):
                return atom
    return None


def _by_pieces(scope: Scope, formula: Term, atom: Term, splits: int) -> Proof | None:
    first, second = (*atom.args, polys.term_of({}))[:2]
    condition = compare(first, ">=", second)
    names = {
        "abs": ("abs-same", "abs-opposite"),
        "max": ("max-first", "max-second"),
        "min": ("min-second", "min-first"),
    }
    branches = []
    for case, name in zip((condition, logic.opposite(condition)), names[atom.op], strict=True):
        inner = scope.assuming(case)
        value = inner.normal.lemma(name, a=first, b=second)
        branch = value and _attempt(inner.defining(atom, value), formula, splits - 1)
        if branch is None:
            return None
        branches.append(branch)
    return once(lambda: logic.by_cases(condition, branches[0](), branches[1]()))


def _inequality(scope: Scope, formula: Term, splits: int) -> Iterator[Proof | None]:
    effort = scope.effort
    nesting, is_scalar = effort.nesting, polys.is_scalar(formula)
    yield Products(scope, scope.signs).proof(formula, PRODUCTS // 10)
    if is_scalar and formula.variables and nesting:
        yield abstraction.directly(scope, formula, SIDE_STEPS) if nesting < MAX_NESTING else None
        return
    if nesting > MAX_NESTING or (nesting and polys.value_of(scope.normal.of(formula.args[0])) is not None):
        return
    undecided = _undecided(scope, formula) if splits and not nesting else None
    if undecided and undecided.op == "abs":
        yield _by_pieces(scope, formula, undecided, splits)
    saturation, tried = Saturation(scope, formula), list[set[Known]]()
    for generation in range(GENERATIONS if not nesting else MAX_NESTING + 1 - nesting):
        if (generation == 1 and not nesting) or not saturation.frontier:
            saturation.with_background()
        is_new = saturation.advance()
        if is_new or not generation:
            products = Products(scope, [*scope.signs, *saturation.facts])
            most = PRODUCTS // (1 + 4 * nesting) // (1 if generation > 1 else 3)
            yield products.proof(formula, most)
            if not nesting and generation < 4:
                yield from rescaling.attempts(scope, products, formula, most // 2)
        if generation in (0, 2) and not nesting:
            for facts in abstraction.selections(scope, formula, saturation.general_facts()):
                if set(facts) not in tried and len(facts) <= FEW_FACTS:
                    tried.append(set(facts))
                    yield abstraction.abstractly(scope, formula, facts, 30)
        if generation == 1 and not nesting:
            if undecided and undecided.op != "abs":
                yield _by_pieces(scope, formula, undecided, splits)
            yield from _term_by_term(scope, formula, saturation.facts, splits)
            yield from _by_induction(scope, formula, splits)
    if nesting:
        return
    yield from _by_alternatives(scope, formula, splits)
    yield from _by_conditions(scope, formula, splits)
    for facts in abstraction.selections(scope, formula, saturation.general_facts()):
        proof = None
        with effort.share(0.5):
            proof = abstraction.abstractly(scope, formula, facts, effort.steps)
        yield proof


def _by_entries(scope: Scope, formula: Term, found: Sequence[Known]) -> Polynomial:
    """The goal, with each atom that is known to equal some sums replaced by them."""
    poly = scope.normal.of(formula.args[0])
    for known in (known for known in (*scope.signs, *found) if known.formula.op == "="):
        equation = scope.poly(known)
        opaque = [atom for atom in polys.atoms(equation) if not polys.is_scalar(atom)]
        others = [atom for atom in opaque if atom.op != "sum"]
        if len(others) == 1 < len(opaque) and (c := equation.get(frozenset([(others[0], 1)]))):
            value = polys.difference(polys.single(others[0]), polys.scaled(1 / Fraction(c), equation))
            poly = polynomial(rewrite(polys.term_of(poly), partial(_replacing, others[0], polys.term_of(value))))
    return poly


def _replacing(old: Term, new: Term, term: Term, _: int) -> Term | None:
    return new if term is old else None if term.op in ("add", "mul", "pow") else term


def _term_by_term(scope: Scope, formula: Term, found: Sequence[Known], splits: int) -> Iterator[Proof | None]:
    """Compare the sums over one range term by term. The rest of the goal stands aside, or is shared out."""
    poly = _by_entries(scope, formula, found)
    totals = [atom for atom in polys.atoms(poly) if atom.op == "sum"]
    for low, high in dict.fromkeys(total.args[1:] for total in totals):
        inner = scope.ranging(low, high)
        assert inner.index
        terms, rest = [], dict(poly)
        for monomial, c in poly.items():
            own = [atom for atom, _ in polys.factors(monomial) if atom in totals and atom.args[1:] == (low, high)]
            if own:
                factor = polys.term_of({polys.divided(monomial, frozenset([(own[0], 1)])) or frozenset(): c})
                terms.append(apply("mul", factor, at_index(own[0].args[0], inner.index)))
                del rest[monomial]
        count = apply("add", high, negative(low), polys.term_of(polys.constant(1)))
        units = [
            atom
            for atom, it in scope.normal.values.items()
            if atom.op == "sum" and atom.args[1:] == (low, high) and it.poly == polys.constant(1)
        ]
        shares = [apply("add", *terms)]
        if rest:
            shares += [
                apply("add", *terms, apply("mul", polys.term_of(rest), at_index(it.args[0], inner.index)))
                for it in units
            ]
            if is_integer(count):
                shares.append(apply("add", apply("mul", count, apply("add", *terms)), polys.term_of(rest)))
        for share in shares:
            each = apply(">=", share)
            whole = sums.summed(inner, Known(each, partial(assumed, each)))
            # Only a comparison that would finish the goal is worth proving.
            if whole and Products(scope, [*scope.signs, *found, whole]).proof(formula, PRODUCTS // 5):
                proof = _attempt(inner, each, splits)
                if whole := proof and sums.summed(inner, Known(each, proof)):
                    yield Products(scope, [*scope.signs, *found, whole]).proof(formula, PRODUCTS // 5)


def _starts(scope: Scope, n: Term, formula: Term) -> Iterator[Term]:
    """Integers that n is known to be at least, the greatest first where that can be told."""
    polynomials = [polys.difference(polys.single(n), scope.poly(it)) for it in scope.signs if it.formula.op == ">="]
    ends = [polys.term_of(poly) for poly in polynomials if len(poly) <= 2]
    yield from (end for end in dict.fromkeys(reversed(ends)) if n not in end.variables and is_integer(end))


def _by_induction(scope: Scope, formula: Term, splits: int) -> Iterator[Proof | None]:
    """On a variable that is the end of a sum, or the argument of a function that a `for` speaks of."""
    if scope.effort.nesting or splits < MOST_SPLITS - 1:
        return
    terms = subterms(formula)
    counts = [
        t.args[2 if t.op == "sum" else 1]
        for t in terms
        if t.op in ("sum", "iterate") or (t.op == "call" and scope.universals)
    ]
    sizes = {size for x in formula.variables for size in x.args if size.op == "var"}
    for n in dict.fromkeys(
        x for count in counts for x in subterms(count) if x.op == "var" and is_integer(x) and x not in sizes
    ):
        for low in list(_starts(scope, n, formula))[:2]:
            k = variable(scope.effort.name("k"), "int")
            statement, before = substitute(formula, {n: k}), minus(n, ONE)
            order = scope.side(compare(n, ">=", low))
            base = order and _attempt(scope, substitute(statement, {k: low}), splits - 2, 0.3)
            inner = scope.assuming(compare(k, ">=", low), compare(before, ">=", k), statement)
            step = base and _attempt(inner, substitute(statement, {k: apply("add", k, ONE)}), splits - 2)
            if order and base and step:
                yield once(partial(_induced, [order, base, step], k, statement, low, n))


def _induced(premises: Sequence[Proof], *terms: Term) -> Step:
    return Step("induction", [premise() for premise in premises], *terms)
