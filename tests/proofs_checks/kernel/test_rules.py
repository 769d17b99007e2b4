"""Each rule on its own: a good use, and that use with one premise, term or side condition broken."""

from functools import cache

import pytest

from proofs_checks.kernel import Refusal
from proofs_checks.kernel.derivatives import differentiate
from proofs_checks.kernel.meaning import meaning
from proofs_checks.kernel.rules import RULES, Theorem
from symbolic.terms import Term, apply, bind, type_of
from symbolic.text import read

DECLARATIONS = """
var a, b, t, x, y : real
var i, k, m, n : int
var A, B : matrix[n, n]
var M : matrix[m, m]
var u, v : vector[n]
var f(s : real) : real
var g(j : int) : int
var h(j : int, l : int) : real
var w in uniform(0, a)
var Good(s : real) : bool
var Bad(s : real) : bool
var Feasible(X : matrix[n, n]) : bool
var D, L : law
var o in D
var z(o in D) : real
"""


@cache
def core(text):
    """A core term or formula."""
    if isinstance(text, Term):
        return text
    is_formula = any(sign in text for sign in "<=>")
    [shown] = read(f"{DECLARATIONS}claim c\n  show {text}{'' if is_formula else f' = {text}'}").claims[0].conclusions
    return meaning(shown if is_formula else shown.args[0])


def theorem(sequent):
    """From `assumption; assumption |- conclusion`, or from a list of them that ends with the conclusion."""
    parts = sequent.replace("|-", ";").split(";") if isinstance(sequent, str) else sequent
    *assumptions, conclusion = map(core, parts)
    return Theorem(frozenset(assumptions), conclusion)


def for_all(formula, low, high):
    return apply("all", bind(core(formula), core("i")), core(low), core(high))


def implies(condition, then):
    return apply("implies", core(condition), core(then))


def function(*parts):
    """Of the variables that come first, with the last as its body."""
    *variables, body = map(core, parts)
    for x in reversed(variables):
        body = apply("lambda", bind(body, x), type_of(x))
    return body


def predicate(text):
    return core(f"{text} and 0 > 0").args[0]


def integrable(expectation):
    return apply("integrable", *core(expectation).args)


def slope(function, sign=">=", variable="t"):
    return apply(sign, differentiate(core(function), core(variable))[0])


FALSE = "0 > 0"
SPLIT = "a > 0 |- x > 0 or y > 0"
POSITIVE = [for_all("i > 0", "m", "n")]
INSIDE = ["t > a", "t < b", "t >= a", "t <= b"]
LOG = ["t", "log(t)", "a", "b"]
LOG_RISES = [*INSIDE, slope("log(t)", ">")]
LOG_SMOOTH = "t >= a; t <= b; a > 0 |- t > 0"
ORDER, BASE, STEP = "n >= 1", "2^1 > 0", "k >= 1; k <= n - 1; 2^k > 0 |- 2^(k + 1) > 0"
CLIMB = ["k", "2^k > 0", "1", "n"]
TERMWISE = "i >= 1; i <= n |- x*i^2 + y*i >= 0"
F, G, H = core("f(x)").args[0], core("g(i)").args[0], core("h(i, k)").args[0].args[0]
[W] = [x for x in core("w").variables if x.value.name == "w"]
GOODS, FEASIBLES = [predicate(f"Good({x})") for x in "xy"], [predicate(f"Feasible({x})") for x in "AB"]
OUTCOME = core("z(o)").args[1]
D, L, SAMPLE, PAIR = (core(f"E(1, s ~ {law})").args[1] for law in ("D", "L", "D^n", "D^2"))
Z, SQUARE = function(OUTCOME, "z(o)"), function(OUTCOME, "z(o)^2")
EXIST = [[integrable("E(z(o), o ~ D)")], [integrable("E(z(o)^2, o ~ D)")]]
APART, DRAWS = [*EXIST, "i >= 1", "n >= i", "k >= 1", "n >= k", "i != k"], [SAMPLE, Z, "i", SQUARE, "k"]
JOINT = "E(z(S[i])*z(S[k])^2, S ~ D^n)"
FACTORS = apply("and", integrable(JOINT), core(f"{JOINT} = E(z(o), o ~ D)*E(z(o)^2, o ~ D)"))

# The rule, its premises, its terms, and what it gives.
GOOD = [
    ("assume", [], ["x > 0"], "x > 0 |- x > 0"),
    ("both", ["a > 0 |- x > 0", "b > 0 |- y > 0"], [], "a > 0; b > 0 |- x > 0 and y > 0"),
    ("part", ["a > 0 |- x > 0 and y > 0"], ["y > 0"], "a > 0 |- y > 0"),
    ("either", ["a > 0 |- y > 0"], ["x > 0 or y > 0"], SPLIT),
    ("cases", [SPLIT, "x > 0 |- t > 0", "y > 0; b > 0 |- t > 0"], [], "a > 0; b > 0 |- t > 0"),
    ("cases", [SPLIT, "y > 0 |- t > 0", "x > 0 |- t > 0"], [], "a > 0; x > 0; y > 0 |- t > 0"),
    ("absurd", ["a > 0 |- 0 > 0"], ["x > 1"], "a > 0 |- x > 1"),
    ("deny", ["a > 0; x > 0 |- 0 > 0"], ["x > 0"], ["a > 0", apply("not", core("x > 0"))]),
    ("every", ["i >= m; i <= n; m > 0 |- i > 0"], ["i", "m", "n"], ["m > 0", *POSITIVE]),
    ("pick", [POSITIVE, "a > 0 |- k >= m", "b > 0 |- k <= n"], ["k"], "a > 0; b > 0 |- k > 0"),
    ("congruence", ["a > 0 |- x = y"], ["max(a, x)", "max(a, y)"], "a > 0 |- max(a, x) = max(a, y)"),
    ("congruence", ["m = n"], ["sum(i, i, 1, m)", "sum(k, k, 1, n)"], "sum(i, i, 1, m) = sum(i, i, 1, n)"),
    ("product", ["a > 0 |- x > 0", "y > 0"], [], "a > 0 |- 1*x*y > 0"),
    ("product", ["x > 0", "y >= 0"], [], "1*x*y >= 0"),
    ("combine", ["a > 0 |- x >= 1", "y > 0"], ["2*x + y > 2", "2", "1"], "a > 0 |- 2*x + y > 2"),
    ("combine", ["x = y"], ["x^2 = y^2", "x + y"], "x^2 = y^2"),
    ("combine", ["x*y >= 0", "b > 0 |- y > 0"], ["x >= 0", "1"], "b > 0 |- x >= 0"),
    ("instance", ["x > y |- x >= y", "a > 0 |- y > x"], ["x", "y", "y", "x"], "a > 0 |- y >= x"),
    ("instance", ["n > 0 |- n >= 1", "k > 0"], ["n", "floor(x)"], "floor(x) > 0 |- floor(x) >= 1"),
    ("instance", ["sum(i*n, i, 1, n) >= 0"], ["n", "i"], "sum(k*i, k, 1, i) >= 0"),
    ("monotone", ["b > a", LOG_RISES, LOG_SMOOTH], LOG, "a > 0 |- log(b) > log(a)"),
    ("monotone", ["b >= a", LOG_RISES, LOG_SMOOTH], LOG, "a > 0 |- log(b) >= log(a)"),
    ("monotone", ["b > a", [slope("t^3")]], ["t", "t^3", "a", "b"], "b^3 >= a^3"),
    ("induction", [ORDER, "a > 0 |- " + BASE, "b > 0; " + STEP], CLIMB, "a > 0; b > 0 |- 2^n > 0"),
    ("induction", [ORDER, "k >= 1; 2^k > 0 |- " + BASE, STEP], CLIMB, "k >= 1; 2^k > 0 |- 2^n > 0"),
    ("sum_empty", ["a > 0 |- m > n"], ["sum(i, i, m, n)"], "a > 0 |- sum(i, i, m, n) = 0"),
    ("sum_last", ["n >= m"], ["sum(i^2, i, m, n)"], "sum(i^2, i, m, n) = sum(i^2, i, m, n - 1) + n^2"),
    ("sum_first", ["n >= m"], ["sum(i^2, i, m, n)"], "sum(i^2, i, m, n) = sum(i^2, i, m + 1, n) + m^2"),
    (
        "sum_first",
        ["n >= m"],
        ["sum(sum(i*k, k, 1, i), i, m, n)"],
        "sum(sum(i*k, k, 1, i), i, m, n) = sum(sum(i*k, k, 1, i), i, m + 1, n) + sum(m*k, k, 1, m)",
    ),
    ("sum_termwise", [TERMWISE], ["i", "1", "n"], "x*sum(i^2, i, 1, n) + y*sum(i, i, 1, n) >= 0"),
    ("enclose", [], ["pi > 3.14", "32"], "pi > 3.14"),
    ("enclose", [], ["exp(x*y) > 2", "32", "x*y", "1", "2"], "x*y >= 1; x*y <= 2 |- exp(x*y) > 2"),
    ("enclose", [], ["pi > 4", "32", "pi", "6", "5"], "pi >= 6; pi <= 5 |- pi > 4"),
    ("enclose", [], ["x > 0", "32", "x", "-1", "1", "x", "2", "3"], "x >= -1; x <= 1; x >= 2; x <= 3 |- x > 0"),
    ("discharge", ["a > 0; x > 0 |- y > 0"], ["x > 0"], ["a > 0", implies("x > 0", "y > 0")]),
    ("detach", [["a > 0", implies("x > 0", "y > 0")], "b > 0 |- x > 0"], [], "a > 0; b > 0 |- y > 0"),
    ("generalise", ["a > 0 |- x^2 + a > 0"], ["x"], "a > 0 |- for y : real: y^2 + a > 0"),
    ("generalise", ["sum(k*i, i, 1, 2) > 0"], ["k"], "for j : int: sum(j*i, i, 1, 2) > 0"),
    ("generalise", ["inner(u, A*u) >= 0"], ["u"], "for z : vector[n]: inner(z, A*z) >= 0"),
    ("specialise", ["a > 0 |- for x : real: for y : real: x > y"], ["y"], "a > 0 |- for t : real: y > t"),
    ("specialise", ["for z : vector[n]: norm(z) > 0"], ["A*u"], "norm(A*u) > 0"),
    ("evaluate", [], ["for j in 1..2: [[1, 2], [2, 1]][j, j] = 1", "32"], "for j in 1..2: [[1, 2], [2, 1]][j, j] = 1"),
    ("congruence", ["A = B"], ["inverse(A)", "inverse(B)"], "inverse(A) = inverse(B)"),
    ("congruence", ["x = y"], ["f(x)", "f(y)"], "f(x) = f(y)"),
    ("combine", [], ["inner(u, A*v) = inner(transpose(A)*u, v)"], "inner(u, A*v) = inner(transpose(A)*u, v)"),
    ("instance", ["n >= 1 |- det(A) > 0"], ["A", "M", "n", "m"], "m >= 1 |- det(M) > 0"),
    ("instance", ["trace(A) > 0"], ["n", "1", "A", "[[x]]"], "trace([[x]]) > 0"),
    ("instance", ["f(f(x)) > 0"], [F, function("t", "t*x"), "x", "y"], "(y*x)*x > 0"),
    ("instance", ["g(n) > 0"], [G, function("i", "i^2")], "n^2 > 0"),
    (  # No binder of the theorem or of the function captures what is put under it.
        "instance",
        ["sum(sum(h(k, i), k, 1, i), i, 1, n) > 0"],
        [H, function("m", "n", "sum(m^n*i*j, j, 1, n)")],
        "sum(sum(sum(k^l*i*j, j, 1, l), k, 1, l), l, 1, n) > 0",
    ),
    ("congruence", ["x = y"], GOODS, [implies(*GOODS)]),
    ("congruence", ["A = B"], FEASIBLES, [implies(*FEASIBLES)]),
    ("independence", APART, DRAWS, [FACTORS]),
    (
        "instance",
        ["E(z(o), o ~ D) > 0"],
        [D, core("E(1, s ~ uniform(0, a))").args[1], Z.args[0].args[0], function(W, "w^2")],
        "E(s^2, s ~ uniform(0, a)) > 0",
    ),
]

# The rule, its premises, its terms, and a part of the reason for refusing.
BROKEN = [
    ("assume", [], ["x"], "expected"),
    ("both", ["x > 0"], ["y > 0"], "number"),
    ("part", ["x > 0 or y > 0"], ["y > 0"], "expected `and`"),
    ("part", ["x > 0 and y >= 0"], ["y > 0"], "not a part"),
    ("either", ["y > 0"], ["x > 0 and y > 0"], "expected `or`"),
    ("either", ["y >= 0"], ["x > 0 or y > 0"], "not one of"),
    ("cases", [SPLIT, "x > 0 |- t > 0"], [], "number"),
    ("cases", [SPLIT, "x > 0 |- t > 0", "y > 0 |- t >= 0"], [], "does not state"),
    ("cases", ["x > 0", "t > 0"], [], "expected `or`"),
    ("absurd", ["0 >= 0"], ["x > 1"], "does not state"),
    ("absurd", [FALSE], ["x"], "expected"),
    ("deny", ["x > 0 |- 1 > 0"], ["x > 0"], "does not state"),
    ("deny", [FALSE], ["x"], "expected"),
    ("every", ["i > 0 |- i > 0"], ["i", "m", "n"], "not fresh"),
    ("every", ["i >= m + 1 |- i > m"], ["i", "m", "n"], "not fresh"),
    ("every", ["i >= 2*i |- i <= 0"], ["i", "2*i", "n"], "not fresh"),
    ("every", ["x^2 >= 0"], ["x", "m", "n"], "sort int"),
    ("every", ["i^2 >= 0"], ["i^2", "m", "n"], "sort int"),
    ("every", ["i^2 >= 0"], ["i", "m > 0", "n"], "a formula stands"),
    ("pick", [POSITIVE, "x >= m", "x <= n"], ["x"], "not an integer"),
    ("pick", [POSITIVE, "k >= m - 1", "k <= n"], ["k"], "does not state"),
    ("pick", [POSITIVE, "k >= m", "k <= n + 1"], ["k"], "does not state"),
    ("pick", ["k > 0", "k >= m", "k <= n"], ["k"], "expected `all`"),
    ("congruence", [], ["exp(x)", "exp(y)"], "number"),
    ("congruence", ["x >= y"], ["exp(x)", "exp(y)"], "does not state"),
    ("congruence", [], ["sin(x)", "cos(x)"], "expected `sin`"),
    ("congruence", [], ["x", "y"], "expected"),
    ("congruence", [], ["1", "2"], "expected"),
    ("congruence", ["x = y"], ["sum(x, i, 1, n)", "sum(y, i, 1, n)"], "different bodies"),
    ("product", ["x > 0", "x > 0 or y > 0"], [], "expected"),
    ("product", ["x > 0", "y = 0"], [], "expected"),
    ("combine", ["x >= 1"], ["x >= 2", "1"], "identity"),
    ("combine", ["x >= 0"], ["x > 0", "1"], "nothing is strict"),
    ("combine", ["x >= 0", "y > 0"], ["x > 0", "1", "0"], "positive numeral"),
    ("combine", ["x >= 0"], ["-x >= 0", "-1"], "positive numeral"),
    ("combine", ["x >= 0"], ["x*y >= 0", "y"], "positive numeral"),
    ("combine", ["x >= 0"], ["x = 0", "1"], "only from equations"),
    ("combine", [], ["1 = 0"], "identity"),
    ("combine", [], ["x >= 0", "1"], "number"),
    ("combine", ["x*y >= 0", "y >= 0"], ["x >= 0", "1"], "expected `>`"),
    ("combine", ["y > 0"], [FALSE], "nothing is strict"),
    ("combine", ["x = 0"], ["x = 0", "y > 0"], "a formula stands"),
    ("combine", [], ["x/x = 1"], "identity"),
    ("combine", [], ["sqrt(x^2) = x"], "identity"),
    ("combine", [], ["0^0 = 0"], "identity"),
    ("combine", [], ["0^x = 0"], "identity"),
    ("combine", [], ["x = 0 or x = 1"], "expected"),
    *(
        ("instance", ["n > 0 |- n >= 1"], ["n", value], "integer value")
        for value in ("x", "1/2", "k/2", "2^k", "k^-1", "sqrt(k)", "max(k, x)", "abs(x)", "pi", "sum(1/i, i, 1, k)")
    ),
    ("instance", ["exp(x) > 0"], ["exp(x)", "-1"], "expected `var`"),
    ("instance", ["exp(x) > 0"], ["x", "y > 0"], "of its type"),
    ("instance", ["exp(x) > 0"], ["x"], "number"),
    ("monotone", ["a > b", LOG_RISES, LOG_SMOOTH], LOG, "order the ends"),
    ("monotone", ["b = a", LOG_RISES, LOG_SMOOTH], LOG, "expected"),
    ("monotone", ["b > a", "t > 0", LOG_SMOOTH], LOG, "derivative's sign"),
    ("monotone", ["b > a", LOG_RISES], LOG, "number"),
    ("monotone", ["b > a", LOG_RISES, "t >= 0"], LOG, "does not state"),
    ("monotone", ["b > a", LOG_RISES, "t > a |- t > 0"], LOG, "not fresh"),  # A pole at an end.
    ("monotone", ["b > a", ["t > 1", *LOG_RISES], LOG_SMOOTH], LOG, "not fresh"),
    ("monotone", ["b > a", [slope("-1/t")]], ["t", "-1/t", "a", "b"], "number"),  # A pole inside.
    ("monotone", ["b > a", [slope("x^t")]], ["t", "x^t", "a", "b"], "number"),  # A base of any sign.
    ("monotone", ["t > a", [slope("t^3")]], ["t", "t^3", "a", "t"], "not fresh"),
    ("monotone", ["b > a", [slope("k^3", variable="k")]], ["k", "k^3", "a", "b"], "sort real"),
    ("monotone", ["b > a", "0 >= 0"], ["t", "x > 0", "a", "b"], "a formula stands"),
    *(
        ("monotone", ["b > a", "0 >= 0"], ["t", function, "a", "b"], "no derivative")
        for function in ("floor(t)", "abs(t)", "min(t, 0)", "factorial(t)", "sum(1, i, 1, t)", "sum(t, i, 1, 2)")
    ),
    ("induction", ["n >= 0", BASE, STEP], CLIMB, "does not state"),
    ("induction", [ORDER, "2^0 > 0", STEP], CLIMB, "does not state"),
    ("induction", [ORDER, BASE, "2^k > 0 |- 2^(k + 2) > 0"], CLIMB, "does not state"),
    ("induction", [ORDER, BASE, "k >= 2; " + STEP], CLIMB, "not fresh"),
    ("induction", [ORDER, BASE, "2^(k + 1) > 0; " + STEP], CLIMB, "not fresh"),
    ("induction", ["k >= 1", BASE, "2^(k + 1) > 0"], [*CLIMB[:3], "k"], "not fresh"),
    ("induction", ["x >= 1", BASE, "2^(k + 1) > 0"], [*CLIMB[:3], "x"], "not integers"),
    ("induction", ["n >= x", "2^x > 0", "2^(k + 1) > 0"], [*CLIMB[:2], "x", "n"], "not integers"),
    ("induction", [ORDER, BASE, "2^(x + 1) > 0"], ["x", "2^x > 0", "1", "n"], "sort int"),
    ("sum_empty", ["m >= n"], ["sum(i, i, m, n)"], "does not state"),
    ("sum_empty", ["m > n"], ["max(m, n)"], "expected `sum`"),
    ("sum_last", ["n >= m - 1"], ["sum(i, i, m, n)"], "does not state"),
    ("sum_last", ["x >= m"], ["sum(i, i, m, x)"], "not an integer"),
    ("sum_first", ["m >= n"], ["sum(i, i, m, n)"], "does not state"),
    ("sum_first", ["n >= x"], ["sum(i, i, x, n)"], "not an integer"),
    ("sum_termwise", ["x*i^2 + y*i > 0"], ["i", "1", "n"], "expected"),  # The sums may be empty.
    ("sum_termwise", ["i*i^2 + y*i >= 0"], ["i", "1", "n"], "speaks of its index"),
    ("sum_termwise", ["x*i^2 + 1 >= 0"], ["i", "1", "n"], "expected `mul`"),
    ("sum_termwise", [TERMWISE], ["i", "0", "n"], "not fresh"),
    ("sum_termwise", ["x*t + y*t >= 0"], ["t", "1", "n"], "sort int"),
    ("sum_termwise", ["x*i + y*i >= 0"], ["i", "1", "i"], "not fresh"),
    ("sum_termwise", ["x*i + y*i >= 0"], ["i", "1", "n > 0"], "a formula stands"),
    ("enclose", [], ["1 > 0", "32", "x > 0", "1", "2"], "a formula stands"),
    ("enclose", [], ["0^x = 0", "32", "x", "0", "1"], "may not be positive"),
    ("enclose", [], ["(x^2)^(1/2) >= 0", "32", "x^2", "-1", "1"], "may be negative"),
    ("enclose", [], ["(-8)^(1/3) < 0", "32"], "may not be positive"),
    ("enclose", [], ["pi > 3.1416", "32"], "does not show"),
    ("enclose", [], ["1 > 1", "32"], "does not show"),
    ("enclose", [], ["exp(-1000) = 0", "8"], "does not show"),
    ("enclose", [], ["x > 0", "32", "x", "0", "1"], "does not show"),
    ("enclose", [], ["x^2 >= 0", "32"], "no interval"),
    ("enclose", [], ["x > 0", "32", "x", "y", "2"], "numerals"),
    ("enclose", [], ["x > 0", "32", "x", "1"], "number"),
    ("enclose", [], ["1/x^2 >= 0", "32", "x", "-1", "1"], "may be zero"),
    ("enclose", [], ["sum(1, i, 1, n) >= 0", "32", "n", "1", "2"], "may not be an integer"),
    ("enclose", [], ["1 > 0", "7"], "precision"),
    ("enclose", [], ["1 > 0", "100000"], "precision"),
    ("enclose", [], ["1 > 0", "65/2"], "numerals"),
    ("enclose", ["x > 0"], ["1 > 0", "32"], "number"),
    ("discharge", ["y > 0"], ["x"], "wrong arguments"),
    ("detach", [[implies("x > 0", "y > 0")], "x >= 0"], [], "does not state"),
    ("detach", [[implies("x > 0", "y > 0")], "y > 0"], [], "does not state"),
    ("detach", ["x > 0 or y > 0", "x > 0"], [], "expected `implies`"),
    ("generalise", ["x > 0 |- x > 0"], ["x"], "not fresh"),
    ("generalise", ["exp(x) > 0"], ["exp(x)"], "expected `var`"),
    ("generalise", ["det(A) > 0"], ["n"], "not fresh"),  # It is in the type of a variable.
    ("generalise", ["det(A) > 0 |- n > 0"], ["n"], "not fresh"),
    ("generalise", ["w >= 0"], ["a"], "not fresh"),
    ("generalise", ["for z : vector[n]: norm(z) >= 0"], ["n"], "wrong arguments"),  # No size is bound.
    ("generalise", ["trace(identity(n)) > 0"], ["n"], "wrong arguments"),
    ("every", ["det(A) > 0"], ["n", "1", "2"], "not fresh"),
    ("sum_termwise", ["1*det(A) + 1*x >= 0"], ["n", "1", "2"], "not fresh"),
    ("specialise", ["for j : int: j^2 >= j"], ["x"], "type"),
    ("specialise", ["for j : int: j^2 >= j"], ["f(x)"], "type"),
    ("specialise", ["for x : real: x^2 >= 0"], ["[x]"], "type"),
    ("specialise", ["for z : vector[m]: norm(z) >= 0"], ["u"], "type"),
    ("specialise", [POSITIVE], ["k"], "expected `for`"),  # Its range may be empty.
    ("evaluate", [], ["det([[1, 2], [2, 4]]) > 0", "32"], "false"),
    ("evaluate", [], ["for x : real: x > 0", "32"], "cannot be evaluated"),
    ("evaluate", [], ["trace(identity(n)) > 0", "32"], "no interval"),
    ("evaluate", [], ["x", "32"], "expected a formula"),
    ("evaluate", [], ["1 > 0", "x"], "numerals"),
    ("congruence", ["m = n"], ["identity(m)", "identity(n)"], "wrong arguments"),
    ("congruence", ["x = y"], ["vector(x, i, n)", "vector(y, i, n)"], "different bodies"),
    ("congruence", ["fro(A) = fro(B)"], ["det(A)", "det(B)"], "does not state"),
    ("congruence", ["x = y"], ["x > 0", "y > 0"], "only numbers and matrices"),
    ("combine", [], ["A*B = B*A"], "identity"),
    ("combine", ["x = 0"], ["x = 0", "A"], "a matrix does"),
    *(("instance", ["det(A) > 0"], ["n", size], "wrong arguments") for size in ("0", "-1", "m + 1", "g(m)")),
    ("instance", ["det(A) > 0"], ["A", "M"], "of its type"),
    ("instance", ["det(A) > 0"], ["A", "B", "n", "m"], "of its type"),
    ("instance", ["det(A) > 0 |- n > 0"], ["n", "0"], "wrong arguments"),
    ("instance", ["g(n) > 0"], [G, function("i", "i/2")], "of its type"),
    ("instance", ["f(x) > 0"], [F, function("i", "i")], "of its type"),
    ("instance", ["f(x) > 0"], [F, G], "of its type"),
    ("instance", ["w >= 0"], [W, "-1"], "of its type"),
    ("monotone", ["b > a", "0 >= 0"], ["t", "f(t)", "a", "b"], "no derivative"),
    ("monotone", ["y > x", "0 >= 0"], ["a", "w", "x", "y"], "no derivative"),
    ("sum_empty", ["m > k"], ["sum(A, i, m, k)"], "wrong arguments"),
    ("sum_last", ["k >= m"], ["sum(A, i, m, k)"], "wrong arguments"),
    ("congruence", [], GOODS, "number"),
    ("congruence", ["x >= y"], GOODS, "does not state"),
    ("congruence", [], [GOODS[0], predicate("Bad(x)")], "number"),
    ("congruence", ["0 = 0"], [GOODS[0], predicate("Bad(x)")], "does not state"),
    ("congruence", ["det(A) = det(B)"], FEASIBLES, "does not state"),
    ("congruence", ["n = 2"], [SAMPLE, PAIR], "only numbers and matrices"),
    ("congruence", [], ["E(z(o), o ~ D)", "E(z(o)^2, o ~ D)"], "expected"),
    *(("independence", [*APART[:at], "0 = 0", *APART[at + 1 :]], DRAWS, "does not state") for at in range(len(APART))),
    ("independence", APART[:-1], DRAWS, "number"),
    ("independence", APART[2:], DRAWS, "does not state"),
    ("independence", [*APART[:4], *APART[2:4], "i != k"], [*DRAWS[:4], "i"], "does not state"),  # One draw, twice.
    ("independence", [*APART[:4], "x >= 1", "n >= x", "i != x"], [*DRAWS[:4], "x"], "not an integer"),
    ("independence", APART, [PAIR, *DRAWS[1:]], "does not state"),
    ("independence", APART, [apply("draws", L, core("n")), *DRAWS[1:]], "does not state"),
    ("independence", APART, [D, *DRAWS[1:]], "expected `draws`"),
    ("independence", APART, [SAMPLE, "z(o)", *DRAWS[2:]], "expected `lambda`"),
    ("independence", APART, [SAMPLE, function("x", "x"), *DRAWS[2:]], "does not state"),
    ("independence", APART[:4], DRAWS[:4], "number"),
    ("independence", [], [SAMPLE], "wrong arguments"),
    (
        "independence",
        [[integrable("E(z(o)*A, o ~ D)")], *APART[2:4]],
        [SAMPLE, function(OUTCOME, "z(o)*A"), "i"],
        "wrong arguments",
    ),
    ("instance", ["E(z(o), o ~ D) > 0"], [D, L, Z.args[0].args[0], SQUARE], "of its type"),  # It is on the old law.
    ("instance", ["E(z(o), o ~ D) > 0"], [Z.args[0].args[0], function("x", "x")], "of its type"),
    ("instance", ["E(z(o), o ~ D) > 0"], [D, "x"], "of its type"),
    ("instance", ["z(o) > 0"], [D, L, OUTCOME, OUTCOME], "of its type"),
    *(("instance", [f"{JOINT} > 0"], ["n", size], "wrong arguments") for size in ("0", "m + 1")),
    ("generalise", ["E(x, o ~ D) = x"], [D], "wrong arguments"),
    ("generalise", ["E(s, s ~ uniform(0, a)) > 0"], ["a"], "wrong arguments"),
    ("monotone", ["b > a", "0 >= 0"], ["t", "E(t*z(o), o ~ D)", "a", "b"], "no derivative"),
    ("enclose", [], ["E(1, o ~ D) > 0", "32"], "cannot be evaluated"),
]


def use(rule, premises, terms):
    return RULES[rule]([theorem(premise) for premise in premises], *map(core, terms))


@pytest.mark.parametrize(("rule", "premises", "terms", "result"), GOOD, ids=[row[0] for row in GOOD])
def test_a_good_use(rule, premises, terms, result):
    assert use(rule, premises, terms) == theorem(result)


@pytest.mark.parametrize(("rule", "premises", "terms", "reason"), BROKEN, ids=[row[0] for row in BROKEN])
def test_a_broken_use(rule, premises, terms, reason):
    # A wrong number of premises or terms fails in unpacking, which the replay reports as a refusal.
    expected = {"expected_exception": (TypeError, ValueError), "match": "unpack|argument"}
    with pytest.raises(**expected) if reason == "number" else pytest.raises(Refusal, match=reason):
        use(rule, premises, terms)


@pytest.mark.parametrize(("rule", "premises", "terms"), [row[:3] for row in GOOD if row[1]])
def test_no_premise_loses_an_assumption_that_is_not_the_rules_to_discharge(rule, premises, terms):
    extra = core("pi < 3")
    for place in range(len(premises)):
        given = [theorem(premise) for premise in premises]
        given[place] = Theorem(given[place].assumptions | {extra}, given[place].conclusion)
        assert extra in RULES[rule](given, *map(core, terms)).assumptions


def test_no_rule_is_left_out():
    assert {row[0] for row in GOOD} == {row[0] for row in BROKEN} == set(RULES)
