"""The trusted kernel: the only code that gives a verdict.

A theorem is a set of assumptions and a conclusion. Facts are `t > 0`, `t >= 0` and `t = 0` over total functions,
and each rule and axiom holds at all values, also where the language has none. There `log` and `pow` are 0, `factorial`
and `binomial` are some integer, and a sum runs over the integers between its ends. A size below 1 counts as 1,
and a function of a matrix has some value where the language gives it none. Every term is checked to be well sorted.

Theorems come from these rules (`rules.py`) and from nowhere else:

    assume        F, assuming F
    both, part    into and out of `and`
    either, cases into and out of `or`
    absurd, deny  anything from `0 > 0`; `not F` when F gives `0 > 0`
    discharge, detach        into and out of `implies`
    generalise, specialise   into and out of "for each value of a type"
    every, pick   into and out of "for each integer from low to high"
    congruence    f(a) = f(b) from a = b
    product       the sign of a product of facts
    combine       a polynomial identity: scale*goal = sum(weight*fact) + a constant
    axiom         a line of `axioms.bounds`
    instance      a theorem at other values of its variables, with assumptions discharged by premises
    monotone      f(a) <= f(b) from the sign of the derivative between them
    induction     P(high) from P(low) and a step
    sum_empty, sum_last, sum_first, sum_termwise
    enclose       the sign of a term from integer interval arithmetic
    evaluate      a formula about explicit numbers and matrices
    independence  the expectation of a product over distinct draws is the product of the expectations

`meaning.py` reads the language into these terms, and `statements.py` says which theorem each verdict needs.
`unfolding.py` writes out the expectations of a law that a witness lists. There is no rule for probability.
`certificates.py` replays a certificate and compares.
`work.py` bounds what a check may cost, and has no say in what follows from what.
"""

from proofs_checks.kernel.certificates import check, verify
from proofs_checks.kernel.evaluation import enclose
from proofs_checks.kernel.intervals import Interval
from proofs_checks.kernel.refusal import Refusal

__all__ = ["Interval", "Refusal", "check", "enclose", "verify"]
