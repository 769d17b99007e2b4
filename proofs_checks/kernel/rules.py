"""The rules. Each takes theorems and terms, and returns a theorem or refuses."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from proofs_checks.kernel.core import FALSE, ONE, compare, minus
from proofs_checks.kernel.derivatives import differentiate
from proofs_checks.kernel.enclosures import Enclosure
from proofs_checks.kernel.evaluation import Evaluation
from proofs_checks.kernel.polynomials import constant_value
from proofs_checks.kernel.refusal import Refusal, require
from proofs_checks.kernel.sorts import (
    BOOL,
    SIGNATURES,
    SIGNS,
    fits,
    is_integer,
    is_matrix,
    is_natural,
    is_number,
    outcome_type,
    sort_of,
)
from proofs_checks.kernel.work import at_index, bind, instantiate
from symbolic.terms import BINDERS, Term, apply, index_of, type_of


class Theorem(NamedTuple):
    """At all values of the variables, the conclusion holds if the assumptions do."""

    assumptions: frozenset[Term]
    conclusion: Term


Premises = Sequence[Theorem]


def _from(premises: Iterable[Theorem], conclusion: Term) -> Theorem:
    return Theorem(frozenset().union(*(premise.assumptions for premise in premises)), _formula(conclusion))


def _states(premise: Theorem, formula: Term) -> None:
    require(premise.conclusion is formula, "a premise does not state what the rule needs")


def _discharged(premise: Theorem, *formulas: Term) -> Theorem:
    """Not yet a theorem: the caller has a reason why these formulas may be dropped."""
    return Theorem(premise.assumptions.difference(formulas), premise.conclusion)


def _fresh(premise: Theorem, variable: Term, *others: Term) -> Theorem:
    """Only the conclusion may speak of the variable, and there not through another variable's type."""
    typed = (part for x in premise.conclusion.variables for part in x.args)
    require(
        all(variable not in term.variables for term in (*others, *premise.assumptions, *typed)),
        "the variable is not fresh",
    )
    return premise


def _general(premise: Theorem, variable: Term, sort: str, low: Term, high: Term, *more: Term) -> Theorem:
    """Discharge `low <= variable <= high` and `more`. Nothing else may speak of the variable."""
    require(variable.op == "var" and variable.value.sort == sort, f"a variable of sort {sort} is needed")
    rest = _discharged(premise, compare(variable, ">=", low), compare(high, ">=", variable), *more)
    return _fresh(rest, variable, low, high)


def _parts(formula: Term, *ops: str) -> tuple[Term, ...]:
    if formula.op not in ops:
        raise Refusal(f"expected {' or '.join(f'`{op}`' for op in ops)}, and found `{formula.op}`")
    return formula.args


def _formula(term: Term) -> Term:
    require(sort_of(term) is BOOL, f"expected a formula, and found `{term.op}`")
    return term


def _numbers(*given: Term) -> None:
    require(all(map(is_number, given)), "a formula stands where a number is needed, or a matrix does")


def assume(premises: Premises, formula: Term) -> Theorem:
    [] = premises
    return Theorem(frozenset([_formula(formula)]), formula)


def both(premises: Premises) -> Theorem:
    return _from(premises, apply("and", *(premise.conclusion for premise in premises)))


def part(premises: Premises, formula: Term) -> Theorem:
    [whole] = premises
    require(formula in _parts(whole.conclusion, "and"), "the formula is not a part of the premise")
    return _from(premises, formula)


def either(premises: Premises, formula: Term) -> Theorem:
    [one] = premises
    require(one.conclusion in _parts(formula, "or"), "the premise is not one of the alternatives")
    return _from(premises, formula)


def cases(premises: Premises) -> Theorem:
    split, first, *others = premises
    alternatives = _parts(split.conclusion, "or")
    for branch in others:
        _states(branch, first.conclusion)
    branches = [_discharged(branch, case) for branch, case in zip([first, *others], alternatives, strict=True)]
    return _from([split, *branches], first.conclusion)


def absurd(premises: Premises, formula: Term) -> Theorem:
    [contradiction] = premises
    _states(contradiction, FALSE)
    return _from(premises, _formula(formula))


def deny(premises: Premises, formula: Term) -> Theorem:
    [contradiction] = premises
    _states(contradiction, FALSE)
    return _from([_discharged(contradiction, formula)], apply("not", _formula(formula)))


def discharge(premises: Premises, formula: Term) -> Theorem:
    [then] = premises
    return _from([_discharged(then, formula)], apply("implies", formula, then.conclusion))


def detach(premises: Premises) -> Theorem:
    implication, given = premises
    condition, then = _parts(implication.conclusion, "implies")
    _states(given, condition)
    return _from(premises, then)


def generalise(premises: Premises, x: Term) -> Theorem:
    [each] = premises
    _parts(x, "var")
    return _from([_fresh(each, x)], apply("for", bind(each.conclusion, x), type_of(x)))


def specialise(premises: Premises, value: Term) -> Theorem:
    [each] = premises
    body, type_ = _parts(each.conclusion, "for")
    require(fits(value, type_), "the value is not of the variable's type")
    return _from(premises, at_index(body, value))


def every(premises: Premises, index: Term, low: Term, high: Term) -> Theorem:
    [each] = premises
    _numbers(low, high)
    return _from([_general(each, index, "int", low, high)], apply("all", bind(each.conclusion, index), low, high))


def pick(premises: Premises, index: Term) -> Theorem:
    each, above, below = premises
    body, low, high = _parts(each.conclusion, "all")
    require(is_integer(index), "the index is not an integer by its syntax")
    _states(above, compare(index, ">=", low))
    _states(below, compare(high, ">=", index))
    return _from(premises, at_index(body, index))


def congruence(premises: Premises, left: Term, right: Term) -> Theorem:
    """There is a premise `a = b` for each argument that differs. Only numbers and matrices may, outside binders."""
    _parts(left, "sum", "call", *SIGNATURES)
    differing = [(a, b) for a, b in zip(left.args, _parts(right, left.op), strict=True) if a is not b]
    require(left.op not in BINDERS or left.args[0] is right.args[0], "the sums have different bodies")
    for premise, (a, b) in zip(premises, differing, strict=True):
        _states(premise, compare(a, "=", b))
    if left.op == "call" and sort_of(left) is BOOL:
        return _from(premises, apply("implies", left, right))
    require(is_number(left) or is_matrix(left), "only numbers and matrices can be equal")
    return _from(premises, compare(left, "=", right))


def product(premises: Premises) -> Theorem:
    factors = [_parts(premise.conclusion, ">", ">=")[0] for premise in premises]
    strict = all(premise.conclusion.op == ">" for premise in premises)
    return _from(premises, apply(">" if strict else ">=", apply("mul", ONE, *factors)))


def combine(premises: Premises, goal: Term, *weights: Term) -> Theorem:
    """`scale*goal = sum(weight*fact) + constant`. The premises beyond the weights are the scale's positive factors.

    The weight of an equation is any term, and that of an inequality a positive numeral.
    """
    _numbers(*weights)
    facts, scales = premises[: len(weights)], premises[len(weights) :]
    scaled = apply("mul", *_parts(goal, *SIGNS), *(_parts(scale.conclusion, ">")[0] for scale in scales))
    summands = []
    for weight, fact in zip(weights, facts, strict=True):
        summands.append(apply("mul", weight, *_parts(fact.conclusion, *SIGNS)))
        if fact.conclusion.op != "=":
            require(goal.op != "=", "an equation follows only from equations")
            require(weight.op == "num" and weight.value > 0, "the weight of an inequality must be a positive numeral")
    constant = constant_value(minus(scaled, apply("add", *summands)))
    if constant is None or constant < 0 or (constant and goal.op == "="):
        raise Refusal("the identity does not hold")
    require(goal.op != ">" or constant or any(fact.conclusion.op == ">" for fact in facts), "nothing is strict")
    return _from(premises, goal)


def instance(premises: Premises, *pairs: Term) -> Theorem:
    """`pairs` is a variable, its value, the next variable, and so on."""
    general, *given = premises
    values = dict(zip(pairs[::2], pairs[1::2], strict=True))
    for variable, value in values.items():
        _parts(variable, "var")
        type_ = instantiate(type_of(variable), values)
        require(fits(value, type_), "an integer variable needs an integer value, and any other a value of its type")
    needed = (
        {_formula(instantiate(formula, values)) for formula in general.assumptions} if values else general.assumptions
    )
    remaining = frozenset(needed).difference(premise.conclusion for premise in given)
    conclusion = instantiate(general.conclusion, values)
    return _from([Theorem(remaining, conclusion), *given], conclusion)


def monotone(premises: Premises, t: Term, function: Term, low: Term, high: Term) -> Theorem:
    """The mean value theorem. The function is smooth on the closed segment, and rises inside it."""
    order, rising, *smooth = premises
    _numbers(function, low, high)
    slope, positive = differentiate(function, t)
    require(_parts(order.conclusion, ">", ">=") == (minus(high, low),), "the first premise must order the ends")
    require(_parts(rising.conclusion, ">", ">=") == (slope,), "the second premise must give the derivative's sign")
    for premise, term in zip(smooth, positive, strict=True):
        _states(premise, apply(">", term))
    inside = _general(rising, t, "real", low, high, compare(t, ">", low), compare(high, ">", t))
    symbol = ">" if order.conclusion.op == rising.conclusion.op == ">" else ">="
    rise = compare(instantiate(function, {t: high}), symbol, instantiate(function, {t: low}))
    return _from([order, inside, *(_general(premise, t, "real", low, high) for premise in smooth)], rise)


def induction(premises: Premises, k: Term, formula: Term, low: Term, high: Term) -> Theorem:
    """The step goes from k to k + 1, for `low <= k <= high - 1`."""
    order, base, step = premises
    require(is_integer(low) and is_integer(high), "the ends are not integers by their syntax")
    _states(order, compare(high, ">=", low))
    _states(base, instantiate(formula, {k: low}))
    _states(step, instantiate(formula, {k: apply("add", k, ONE)}))
    step = _general(step, k, "int", low, minus(high, ONE), formula)
    return _from([order, base, step], instantiate(formula, {k: high}))


def sum_empty(premises: Premises, total: Term) -> Theorem:
    [backwards] = premises
    _, low, high = _parts(total, "sum")
    _states(backwards, compare(low, ">", high))
    return _from(premises, apply("=", total))


def _peel(premises: Premises, total: Term, last: bool) -> Theorem:
    [order] = premises
    body, low, high = _parts(total, "sum")
    require(is_integer(high if last else low), "the end is not an integer by its syntax")
    _states(order, compare(high, ">=", low))
    rest = apply("sum", body, low, minus(high, ONE)) if last else apply("sum", body, apply("add", low, ONE), high)
    return _from(premises, compare(total, "=", apply("add", rest, at_index(body, high if last else low))))


def sum_last(premises: Premises, total: Term) -> Theorem:
    return _peel(premises, total, last=True)


def sum_first(premises: Premises, total: Term) -> Theorem:
    return _peel(premises, total, last=False)


def sum_termwise(premises: Premises, index: Term, low: Term, high: Term) -> Theorem:
    """From `c*f(i) + d*g(i) + ... >= 0` at each index, `c*sum(f) + d*sum(g) + ... >= 0`; and the same for `=`."""
    [each] = premises
    _numbers(low, high)
    [combination] = _parts(each.conclusion, ">=", "=")
    totals = []
    for summand in _parts(combination, "add"):
        factor, body = _parts(summand, "mul")
        require(index not in factor.variables, "a factor that leaves the sum speaks of its index")
        totals.append(apply("mul", factor, apply("sum", bind(body, index), low, high)))
    return _from([_general(each, index, "int", low, high)], apply(each.conclusion.op, apply("add", *totals)))


def independence(premises: Premises, law: Term, *pairs: Term) -> Theorem:
    """`pairs` is a `lambda` on outcomes, the place of the draw that it takes, the next `lambda`, and so on.

    The premises say that each function has an expectation, that each place is in range, and that no two are the same.
    """
    base, count = _parts(law, "draws")
    bodies, places = [_parts(f, "lambda")[0] for f in pairs[::2]], pairs[1::2]
    require(all(map(is_integer, places)), "the index is not an integer by its syntax")
    needed = [apply("integrable", body, base) for body in bodies]
    needed += [limit for i in places for limit in (compare(i, ">=", ONE), compare(count, ">=", i))]
    needed += [compare(i, "!=", j) for i, j in combinations(places, 2)]
    for premise, formula in zip(premises, needed, strict=True):
        _states(premise, formula)
    draws = [apply("draw", index_of(outcome_type(law)), i) for i in places]
    joint = apply("mul", *(at_index(body, draw) for body, draw in zip(bodies, draws, strict=True)))
    apart = apply("mul", *(apply("E", body, base) for body in bodies))
    return _from(premises, apply("and", apply("integrable", joint, law), compare(apply("E", joint, law), "=", apart)))


def enclose(premises: Premises, goal: Term, bits: Term, *box: Term) -> Theorem:
    """`box` is a term, two numerals that it is assumed to lie between, the next term, and so on."""
    [] = premises
    [term] = _parts(goal, *SIGNS)
    _numbers(*box)
    sides = list(zip(box[::3], box[1::3], box[2::3], strict=True))
    require(is_natural(bits) and all(a.op == b.op == "num" for _, a, b in sides), "numerals are needed")
    enclosure = Enclosure(int(bits.value), {x: (a.value, b.value) for x, a, b in sides})
    low, high, _ = enclosure.interval(enclosure.value(term))
    require({">": low > 0, ">=": low >= 0, "=": low == high == 0}[goal.op], "the enclosure does not show the sign")
    limits = [limit for x, a, b in sides for limit in (compare(x, ">=", a), compare(b, ">=", x))]
    return Theorem(frozenset(limits), goal)


def evaluate(premises: Premises, formula: Term, bits: Term) -> Theorem:
    """A formula without variables, with explicit matrices and with quantifiers over finite ranges."""
    [] = premises
    require(is_natural(bits), "numerals are needed")
    require(Evaluation(int(bits.value), {}).truth(_formula(formula)), "the formula is false")
    return _from([], formula)


RULES: dict[str, Callable[..., Theorem]] = {
    rule.__name__: rule
    for rule in (
        *(assume, both, part, either, cases, absurd, deny, every, pick, congruence, product, combine, instance),
        *(monotone, induction, sum_empty, sum_last, sum_first, sum_termwise, enclose),
        *(discharge, detach, generalise, specialise, evaluate, independence),
    )
}
