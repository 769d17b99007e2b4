"""Random walks over the kernel's rules. Every theorem on the way is tested at sample points.

A move fits the pattern of its rule, and leaves the side conditions to chance.
"""

import random
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from itertools import combinations

from benchmarks.attacks.oracle import Point, Undefined, Unsure, floor, times
from proofs_checks.kernel import Refusal
from proofs_checks.kernel.certificates import axiom_claims, axioms
from proofs_checks.kernel.core import FALSE, MINUS_ONE, ONE, ZERO, compare, minus, negative
from proofs_checks.kernel.derivatives import differentiate
from proofs_checks.kernel.rules import RULES
from proofs_checks.kernel.sorts import SIGNS
from symbolic.terms import Term, apply, number, substitute, subterms, variable

# Two variables are named `n`, and differ only in their sort.
X, T, REAL_N, N, K = variable("x"), variable("t"), variable("n"), variable("n", "int"), variable("k", "int")
VARIABLES = (X, T, REAL_N, N, K)
GRID = {"int": [Fraction(n) for n in (0, 0, 1, 1, -1, -2, 2, 3)]}
GRID["real"] = [*GRID["int"], *(Fraction(text) for text in ("1/2", "-1/2", "1/4", "3/2"))]
EXPONENTS = [number(Fraction(text)) for text in ("0", "1", "2", "3", "-1", "-1", "-2", "1/2", "-1/2", "1/4", "3/2")]
SMOOTH = ("add", "mul", "pow", "pow", "exp", "log", "sin", "cos")
OPS = (*SMOOTH, "add", "mul", "sum", "abs", "floor", "ceil", "min", "max", "factorial", "binomial")
SCALAR_AXIOMS = [name for name, claim in axiom_claims().items() if claim.is_scalar]
POINTS, MOVES = 16, 60  # In one walk.
NOT_WALKED = ("independence",)  # The oracle has no laws. `test_expectations.py` enumerates finite ones.
WALKED = tuple(rule for rule in RULES if rule not in NOT_WALKED)


class Unsound(AssertionError):
    """The kernel accepted something that the oracle knows to be false."""


class Walk:
    def __init__(self, generator, tally):
        self.random, self.choose, self.tally = generator, generator.choice, tally
        self.points = [Point({v: self.choose(GRID[v.value.sort]) for v in VARIABLES}, True) for _ in range(POINTS)]
        self.pool, self.seen = [], set()

    def use(self, rule, premises, *terms):
        try:
            theorem = RULES[rule](premises, *terms)
        except (TypeError, ValueError) as error:  # As in a replay: the wrong number of premises or terms.
            raise Refusal(str(error)) from None
        if (rule, theorem) not in self.seen:
            self.seen.add((rule, theorem))
            self._test(rule, theorem)
        return theorem

    def _test(self, rule, theorem):
        formulas = [theorem.conclusion, *theorem.assumptions]
        if not all(formula.variables <= set(VARIABLES) for formula in formulas):
            return
        inside = [point for point in self.points if point.holds(*theorem.assumptions)]
        for point in inside:
            if point.holds(theorem.conclusion) is False:
                raise Unsound(f"`{rule}` gave {theorem}, which fails at {point}")
        self.tally[rule, "accepted"] += 1
        self.tally[rule, "confirmed"] += any(point.holds(theorem.conclusion) for point in inside)
        if inside and len(formulas) <= 4 and theorem.conclusion.depth <= 7:
            self.pool.append(theorem)

    def chance(self, probability):
        return self.random.random() < probability

    def numeral(self):
        return number(self.choose(GRID["real"]))

    def term(self, depth=2, leaves=VARIABLES, ops=OPS):
        if not depth or self.chance(0.2):
            return self.choose(leaves) if self.chance(0.7) else self.numeral()
        op = self.choose(ops)
        if op == "sum":
            return self.total(depth, leaves)
        args = [self.term(depth - 1, leaves, ops) for _ in range(2 if op in ("add", "mul", "min", "max") else 1)]
        if op in ("pow", "binomial"):
            args.append(self.choose(EXPONENTS) if self.chance(0.7) else self.term(0, leaves))
        return apply(op, *args)

    def total(self, depth=2, leaves=VARIABLES):
        """A sum. Its body often holds another that speaks of both indices, so that one could be captured."""
        outer = [Term("index", (), leaf.value + 1) if leaf.op == "index" else leaf for leaf in leaves]
        inner = (*outer, *[Term("index", (), 0)] * 5)
        body = self.term(depth - 1, inner, (*OPS, *["sum"] * 10))
        return apply("sum", body, self.term(0, leaves), self.term(0, leaves))

    def fact(self, depth=1, leaves=VARIABLES):
        return apply(self.choose(SIGNS), self.term(depth, leaves))

    def assumed(self, formula):
        return self.use("assume", [], formula)

    def known(self, *ops):
        """An earlier theorem whose conclusion has one of these forms, or else a new assumption."""
        fitting = [theorem for theorem in self.pool if not ops or theorem.conclusion.op in ops]
        if fitting and self.chance(0.8):
            return self.choose(fitting)
        op = self.choose(ops or SIGNS)
        return self.assumed(apply(op, self.term()) if op in SIGNS else apply(op, self.fact(), self.fact()))

    def axiom_at(self, name, values, *given):
        return self.use("instance", [axioms()[name], *given], *(term for pair in values.items() for term in pair))

    def shown(self, goal, *local):
        """The goal from the local formulas if that is easy, or else assumed. Now and then it is the wrong theorem."""
        if self.chance(0.06):
            return self.known()
        if goal.op not in SIGNS:
            return self.assumed(goal)
        facts = [self.assumed(formula) for formula in local if formula.op in SIGNS]
        for strict in [fact for fact in facts if fact.conclusion.op == ">"]:
            with suppress(Refusal):
                facts.append(self.axiom_at("integer-gap", {N: strict.conclusion.args[0]}, strict))
        for pair in combinations(facts, 2):
            with suppress(Refusal):
                return self.use("absurd", [self.use("combine", pair, FALSE, ONE, ONE)], goal)
        powers = [term for term in subterms(goal) if local and term.op == "pow" and not term.loose]
        facts += [self.axiom_at("square", {variable("a"): term}) for term in powers[:2]]
        for premises in ([], *([fact] for fact in facts)):
            with suppress(Refusal):
                return self.use("combine", premises, goal, *[ONE] * len(premises))
        return self.assumed(goal)

    def between(self, index, low, high):
        return compare(index, ">=", low), compare(high, ">=", index)

    def ranged(self, index):
        """Two ends, and a term that is at least 0 between them, with the theorem that says so."""
        low, high = self.term(0), self.term(0)
        limit = self.assumed(self.choose(self.between(index, low, high)))
        inner = self.term(2, (index, index, X))
        other = self.assumed(self.fact()) if self.chance(0.3) else self.axiom_at("square", {variable("a"): inner})
        return low, high, self.use("product", [limit, other])

    def move_assume(self):
        self.assumed(self.fact(2))

    def move_both(self):
        self.use("both", [self.known() for _ in range(self.random.randrange(4))])

    def move_part(self):
        whole = self.known("and", "and", "or")
        self.use("part", [whole], self.choose([*whole.conclusion.args, self.fact()]))

    def move_either(self):
        one = self.known()
        alternatives = [self.fact(), one.conclusion if self.chance(0.8) else self.fact()]
        self.use("either", [one], apply(self.choose(["or", "or", "and"]), *self.random.sample(alternatives, 2)))

    def move_cases(self):
        split = self.known("or") if self.chance(0.5) else self.axiom_at("trichotomy", {variable("a"): self.term()})
        covered = split.conclusion.args[: -1 if self.chance(0.2) else None]
        goal = apply("or", self.fact(), *covered)
        branches = [self.use("either", [self.assumed(case)], goal) for case in covered]
        if self.chance(0.2):
            branches = [self.assumed(case) for case in covered]
        self.use("cases", [split, *(branches[::-1] if self.chance(0.2) else branches)])

    def clash(self):
        """A fact, and `0 > 0` from it and its opposite. They may meet at 0."""
        one = self.known(">", ">=")
        other = self.assumed(apply(self.choose([">", ">="]), negative(one.conclusion.args[0])))
        return other.conclusion, self.use("combine", [one, other], FALSE, ONE, ONE)

    def move_absurd(self):
        self.use("absurd", [self.clash()[1] if self.chance(0.8) else self.known()], self.fact())

    def move_deny(self):
        formula, contradiction = self.clash()
        self.use("deny", [contradiction if self.chance(0.8) else self.known()], self.choose([formula, self.fact()]))

    def move_discharge(self):
        then = self.known()
        self.use("discharge", [then], self.choose([*sorted(then.assumptions, key=repr), self.fact()]))

    def move_detach(self):
        implication = self.known("implies", "implies", "or")
        self.use("detach", [implication, self.shown(implication.conclusion.args[0])])

    def general(self):
        """A `for` that is true, and would be false if an integer were taken for a real."""
        whole = self.use("discharge", [self.axiom_at("integer-gap", {N: K})], apply(">", K))
        square = self.axiom_at("square", {variable("a"): self.term(2, (T, T, X))})
        return self.use("generalise", *self.choose([([whole], K), ([square], T)]))

    def move_generalise(self):
        self.use("generalise", [self.known()], self.choose(VARIABLES))

    def move_specialise(self):
        self.use("specialise", [self.general()], self.term(self.choose([0, 0, 1])))

    def move_evaluate(self):
        leaves = (self.numeral(), self.numeral())
        ranged = apply("all", self.fact(1, (*leaves, Term("index", (), 0))), *leaves)
        parts = self.random.sample([self.fact(2, leaves), apply("not", self.fact(1, leaves)), ranged], 2)
        self.use("evaluate", [], apply(self.choose(["and", "or", "implies"]), *parts), number(32))

    def move_every(self):
        index = self.choose([K, K, N, T])
        low, high, each = self.ranged(index)
        if self.chance(0.3):  # The index stands inside a sum, whose own index could capture it.
            total = apply("sum", self.term(2, (index, index, Term("index", (), 0)), SMOOTH), ONE, number(2))
            each = self.use("sum_last", [self.shown(compare(number(2), ">=", ONE))], total)
        self.use("every", [each], index, low, high)

    def move_pick(self):
        body, low, high = self.total().args
        whole = compare(apply("floor", Term("index", (), 0)), "=", Term("index", (), 0))
        each = self.assumed(apply("all", self.choose([whole, apply(">=", body)]), low, high))
        each = self.choose([each, *(theorem for theorem in self.pool[-20:] if theorem.conclusion.op == "all")])
        index = self.term(self.choose([0, 0, 1]))
        self.use("pick", [each, *map(self.shown, self.between(index, *each.conclusion.args[1:]))], index)

    def move_congruence(self):
        left = self.total() if self.chance(0.4) else self.term()
        args = [self.term(0) if self.chance(0.5) else arg for arg in left.args]
        pairs = [(a, b) for a, b in zip(left.args, args, strict=True) if a is not b]
        # An equation cannot speak of an index, so a changed body gets one about `k`.
        premises = [self.shown(compare(K if a.loose else a, "=", b)) for a, b in pairs]
        op = {"min": "max", "sin": "cos", "floor": "ceil"}.get(left.op, left.op) if self.chance(0.3) else left.op
        self.use("congruence", premises, left, Term(op, tuple(args), left.value))

    def move_product(self):
        self.use("product", [self.known(">", ">=") for _ in range(self.random.randrange(4))])

    def move_combine(self):
        facts = [self.known(*SIGNS) for _ in range(self.random.randrange(3))]
        weights = [self.term(1) if self.chance(0.3) else self.numeral() for _ in facts]
        scales = [self.known(">", ">=")] if facts and self.chance(0.3) else []
        total = apply(
            "add", ZERO, *(apply("mul", w, f.conclusion.args[0]) for w, f in zip(weights, facts, strict=True))
        )
        if scales:  # Then the goal is a factor of the one fact.
            total, weights = self.term(1), [ONE]
            facts = [self.assumed(apply(self.choose(SIGNS), apply("mul", total, scales[0].conclusion.args[0])))]
        base = self.term(1)
        # Each is 0, 1 or -1 wherever it is defined, but some are not at a zero of the base.
        extras = [ZERO, ZERO, ONE, MINUS_ONE, negative(apply("pow", base, ZERO)), apply("pow", ZERO, ZERO)]
        extras += [minus(apply("mul", base, apply("pow", base, MINUS_ONE)), ONE)]
        extras += [minus(apply("pow", apply("pow", base, number(Fraction(1, 2))), number(2)), base)]
        goal = apply(self.choose(SIGNS), apply("add", total, self.choose(extras)))
        self.use("combine", [*facts, *scales], goal, *weights)

    def move_instance(self):
        general = self.known() if self.chance(0.3) else axioms()[self.choose([*SCALAR_AXIOMS, *["integer-gap"] * 4])]
        variables = general.conclusion.variables.union(*(formula.variables for formula in general.assumptions))
        values = {v: self.term(self.choose([0, 0, 1])) for v in sorted(variables, key=lambda v: v.value)}
        needed = sorted((substitute(formula, values) for formula in general.assumptions), key=repr)
        given = [self.shown(formula) for formula in needed if self.chance(0.5)]
        self.use("instance", [general, *given], *(term for pair in values.items() for term in pair))

    def move_monotone(self):
        t = self.choose([T, T, T, K])
        low, high = sorted((self.numeral(), self.numeral()), key=lambda end: end.value)
        low, high = self.choose([(low, high), (low, high), (ZERO, ONE), (self.term(0), self.term(0))])
        pole = negative(apply("pow", minus(t, self.numeral()), MINUS_ONE))
        function = self.choose([pole, t, apply("mul", X, t), *(self.term(2, (t, t, t, X), SMOOTH) for _ in range(3))])
        if self.chance(0.1):
            function = minus(apply(self.choose(["abs", "floor"]), t), function)
        slope, positive = differentiate(function, t)
        closed, inside = self.between(t, low, high), (compare(t, ">", low), compare(high, ">", t))

        def on_segment(goal, *local):
            with suppress(Refusal):
                return self.use("enclose", [], goal, number(32), t, low, high)
            return self.shown(goal, *closed, *local)

        order = self.shown(compare(high, self.choose([">", ">="]), low))
        rising = on_segment(apply(self.choose([">", ">=", ">="]), slope), *inside)
        smooth = [on_segment(apply(">", term), *(inside if self.chance(0.3) else ())) for term in positive]
        self.use("monotone", [order, rising, *(smooth if self.chance(0.8) else [])], t, function, low, high)

    def move_induction(self):
        k, low, high = self.choose([K, K, K, K, T]), self.term(0), self.term(0)
        if self.chance(0.6):
            low, high = self.choose([ZERO, ONE, MINUS_ONE]), self.choose([N, N, number(2)])
        gap = self.choose([minus(k, low), minus(high, k), minus(low, k), minus(k, self.term(0)), self.term(1, (k, X))])
        formula = apply(self.choose([">", ">=", ">="]), gap)
        after = substitute(formula, {k: apply("add", k, ONE)})
        step = self.shown(after, formula, *self.between(k, low, minus(high, ONE)))
        premises = [self.shown(compare(high, ">=", low)), self.shown(substitute(formula, {k: low})), step]
        self.use("induction", premises, k, formula, low, high)

    def move_sum_empty(self):
        total = self.total()
        self.use("sum_empty", [self.shown(compare(total.args[1], self.choose([">", ">", ">="]), total.args[2]))], total)

    def move_sum_last(self, rule="sum_last"):
        total = self.total(3)
        self.use(rule, [self.shown(compare(total.args[2], ">=", total.args[1]))], total)

    def move_sum_first(self):
        self.move_sum_last("sum_first")

    def move_sum_termwise(self):
        index = self.choose([K, K, N, T])
        low, high, each = self.ranged(index)
        _, limit, other = each.conclusion.args[0].args
        summand = self.choose([(ONE, apply("mul", limit, other)), (other, limit), (limit, other)])
        combination = apply("add", apply("mul", *summand))
        each = self.use("combine", [each], apply(">=", combination), ONE)
        if self.chance(0.2):
            each = self.assumed(apply(self.choose(SIGNS), combination))
        elif self.chance(0.2):  # Strict at each index, which says nothing of an empty sum.
            each = self.use("combine", [], apply(">", apply("add", apply("mul", ONE, ONE))))
        self.use("sum_termwise", [each], index, low, high)

    def move_enclose(self):
        """The box is around a sample point, and the goal is about as tight there as it can be."""
        term = self.term(3, (X, N)) if self.chance(0.7) else self.term(1, (X, N, ZERO), ["pow"])
        point, box = self.choose(self.points), []
        for x in sorted(term.variables, key=lambda v: v.value):
            below, above = (self.choose([0, 0, Fraction(1, 64), Fraction(1, 2), 2]) for _ in range(2))
            box += [x, number(point.values[x] - below), number(point.values[x] + above)]
        with suppress(Unsure, Undefined):
            scale = Fraction(self.choose([1, 8, 1000]))
            near = (floor(times(point.value(term), scale)) + self.choose([-1, 0, 0, 1])) / scale
            goal = compare(term, self.choose([">", ">=", "<", "<=", "="]), number(near))
            self.use("enclose", [], goal, number(self.choose([8, 12, 32])), *box)


def walk(seed, walks, rules=WALKED):
    """For each rule, how many new theorems it gave (`accepted`), and how many were `confirmed` at some point."""
    tally = Counter()
    for place in range(walks):
        walker = Walk(random.Random(f"{seed} {place}"), tally)
        for _ in range(MOVES):
            with suppress(Refusal):
                getattr(walker, f"move_{walker.choose(rules)}")()
    return tally
