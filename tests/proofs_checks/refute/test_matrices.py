"""The matrix refuter finds the labelled failures, with plain witnesses that the kernel accepts."""

import csv
import math
import re
from pathlib import Path

import pytest

from bounds.library import PAPER
from proofs_checks.kernel import check
from proofs_checks.refute.matrices import MatrixRefuter
from proofs_checks.refuting import refuter_for
from symbolic.text import read, read_file, to_text

ROOT = Path(__file__).parents[3]
FILES = [ROOT / "tests/corpus" / name for name in ("matrix.bounds", "matrix-slips.bounds")]
KEY = csv.DictReader((ROOT / "tests/corpus/paper-key.csv").read_text(encoding="utf-8").splitlines())
LABELS = {"proved": "true", "refuted": "false", "undefined": "undefined"}
OF_THE_PAPER = {row["claim"]: LABELS.get(row["verdict"]) for row in KEY}
VERDICTS = {"false": "refuted", "undefined": "undefined"}
# These take a second or more each, and `bounds check` on their file measures them.
SLOW = {"perturbed-eigenvector", "entrywise-operator", "triangular-truncation", "dimension-free-l1", "hardy"}
SLOW |= {"least-squares", "frobenius-log", "reverse-pinsker"}
PRELUDE = "var d : int >= 2\nvar A : symmetric[d]\nvar x : vector[d]\nvar p, q : distribution[d]\nclaim c\n"


def labelled(*labels):
    for path in (*FILES, *PAPER):
        blocks = re.findall(r"^claim (\S+)(.*?)(?=^claim|\Z)", path.read_text(encoding="utf-8"), re.S | re.M)
        expected = {name: found[1] for name, block in blocks if (found := re.search(r"# expect: (\w+)", block))}
        expected = OF_THE_PAPER if path in PAPER else expected
        for claim in read_file(path).claims:
            if claim.is_scalar or claim.sought or (path in PAPER and not isinstance(refuter_for(claim), MatrixRefuter)):
                continue
            if expected.get(claim.id) in labels and claim.id not in SLOW:
                yield pytest.param(claim, VERDICTS.get(expected[claim.id]), id=claim.id)


def first_found(claim):
    refuter = MatrixRefuter(claim)
    return next(filter(None, (refuter.run(limit, math.inf) for limit in range(10_000, 3_000_001, 10_000))), None)


def claim_of(*lines):
    return read(PRELUDE + "".join(f"  {line}\n" for line in lines), "<test>").claims[0]


@pytest.mark.parametrize(("claim", "verdict"), list(labelled("false", "undefined")))
def test_it_is_found(claim, verdict):
    assert check(claim, first_found(claim).certificate) == verdict


@pytest.mark.parametrize(("claim", "verdict"), list(labelled("true"))[::3])
def test_a_true_claim_has_admissible_points_and_no_counterexample(claim, verdict):
    refuter = MatrixRefuter(claim)
    assert refuter.run(60_000, math.inf) is verdict
    assert refuter.admissible
    assert refuter.uncertified is None


def test_a_vacuous_claim_has_no_admissible_point():
    refuter = MatrixRefuter(claim_of("assume norm(x) > l1(x)", "show norm(x) < 0"))
    assert refuter.run(100_000, math.inf) is None
    assert not refuter.admissible


def test_the_witness_is_the_smallest_and_plain():
    witness = first_found(claim_of("show l1(x) <= 6.5*linf(x)")).witness
    assert {name: to_text(value) for name, value in witness.items()} == {"d": "7", "x": "[1, 1, 1, 1, 1, 1, 1]"}


def test_eigenvalues_that_are_variables_are_solved_for():
    assumptions = ("var a, b : real", "var y : vector[d]", "assume A*x = a*x and A*y = b*y and norm(x) = 1 = norm(y)")
    claim = claim_of(*assumptions, "assume A[1, 2] != 0 and abs(a - b) <= 1/10", "show inner(x, y)^2 >= 1/2")
    assert check(claim, first_found(claim).certificate) == "refuted"


def test_it_resumes_after_running_out_of_time():
    refuter = MatrixRefuter(claim_of("show trace(A) <= op(A)"))
    assert refuter.run(10**6, -math.inf) is None
    assert refuter.run(10**6, math.inf).verdict == "refuted"


def test_a_false_point_is_preferred_to_an_undefined_one():
    assert MatrixRefuter(claim_of("show op(inverse(A)) <= 100")).run(10**6, math.inf).verdict == "refuted"


@pytest.mark.parametrize(
    ("goal", "term", "reason"),
    [
        ("op(inverse(A)) > 0", "inverse(A)", "singular"),
        ("trace(sqrtm(A)) >= 0", "sqrtm(A)", "not psd"),
        ("eig(A*outer(x, x), 1) <= op(A)*norm(x)^2", "eig(A*outer(x, x), 1)", "not symmetric"),
        ("eig(A, 3) <= op(A)", "eig(A, 3)", "from 1 to 2"),
        ("kl(p, q) >= 0", "kl(p, q)", "q is 0"),
        ("1/(eig(A, 1) - eig(A, 2)) > 0", "1/(eig(A, 1) - eig(A, 2))", "division by zero"),
        ("for i in 1..d: x[i + 1] <= linf(x)", "x[2 + 1]", "from 1 to 2"),
    ],
)
def test_an_undefined_term_is_named(goal, term, reason):
    failure = first_found(claim_of(f"show {goal}")).failure
    assert to_text(failure.term) == term
    assert reason in failure.reason


def test_the_false_link_is_named():
    failure = first_found(claim_of("show linf(x) <= norm(x)", "show 0 <= norm(x) <= linf(x)")).failure
    assert (to_text(failure.link), failure.position.line) == ("norm(x) <= linf(x)", 7)
    assert to_text(first_found(claim_of("show not norm(x) > 1")).failure.link) == "norm(x) <= 1"
    failure = first_found(claim_of("show for i in 1..d with i > 1: x[i] <= 1")).failure
    assert to_text(failure.link) == "x[2] <= 1"
