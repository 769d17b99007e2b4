"""The quick run of `benchmarks/checks.py`, and what a user of the three checks sees."""

import re
import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bounds
from benchmarks.implementations.correct import CORRECT, near_descent, ours, play
from benchmarks.implementations.wrong import FIRST, FURTHER, near, remembering
from bounds import quadratic
from bounds.library import ALGORITHMS
from bounds.testing import assert_holds, check_bandit, check_estimator, check_transfer, points

WRONG = FIRST | FURTHER
CLAIMS = [claim for claim in bounds.load(ALGORITHMS).values() if isinstance(claim, bounds.Claim)]


def failure(check, code, **options):
    with pytest.raises(AssertionError) as raised:
        check(code, **options)
    return str(raised.value)


def case_in(message):
    return eval(re.search(r"case=(\{.*\})", message)[1])


@pytest.mark.parametrize("name", WRONG)
def test_a_planted_bug_is_caught_by_its_answer_and_replays(name):
    check, code = WRONG[name]
    message = failure(check, code)
    assert "It raised" not in message
    assert failure(check, code, case=case_in(message)) == message


@pytest.mark.parametrize("name", CORRECT)
def test_a_correct_implementation_passes(name):
    check, code = CORRECT[name]
    check(code, cases=8)


def test_our_algorithms_pass_at_a_far_smaller_tolerance():
    check_estimator(quadratic.fit, tolerance=1e-11, cases=10)
    check_bandit(quadratic.explore_then_commit, tolerance=1e-11, cases=7)
    check_transfer(quadratic.fit_near, tolerance=1e-11, cases=10, singular=True)


def test_a_case_shrinks_to_the_least_that_shows_the_bug():
    def wrong_from_three_dimensions(X, y, phi_max):
        return ours(X, y, phi_max) * (X.shape[1] < 3)

    message = failure(check_estimator, wrong_from_three_dimensions, tolerance=1e-5)
    assert case_in(message).items() >= {"d": 3, "n": 1, "inputs": "cube", "noise": "none", "units": (1, 1)}.items()
    assert "loss <= rival_loss" in message
    with pytest.raises(AssertionError, match="tolerance=1e-05"):
        exec(message.splitlines()[-1].strip(), {"bounds": bounds, **locals()})


def test_a_bug_of_state_replays_from_a_fresh_state():
    def by_shape():
        return remembering(lambda X, y: X.shape)

    assert "second call" in failure(check_estimator, by_shape(), case=case_in(failure(check_estimator, by_shape())))


def test_singular_centres_stall_descent_and_replay_without_the_option():
    case = case_in(failure(check_transfer, near_descent, singular=True))
    assert case["center"] in ("singular", "zero")
    assert "does not minimise" in failure(check_transfer, near_descent, case=case)


def test_a_transfer_answer_that_needs_a_rotation_is_told_so():
    assert "a rotation of it is inside" in failure(check_transfer, lambda *problem: -near(*problem))


@pytest.mark.parametrize(
    ("answer", "complaint"),
    [
        (None, "but it is None"),
        ([[1], [1, 2]], "should be a real array"),
        (np.ones(1), r"has shape \(1,\)"),
        (np.ones((1, 1), complex), "complex128"),
        (np.full((1, 1), np.nan), "NaN"),
        (np.full((1, 1), 1e200), "past 1e"),
    ],
)
def test_a_malformed_answer_is_described(answer, complaint):
    assert re.search(complaint, failure(check_estimator, lambda X, y, phi_max: answer))


def test_an_exception_is_a_failure_that_keeps_its_cause():
    with pytest.raises(AssertionError, match="It raised ZeroDivisionError") as raised:
        check_bandit(lambda *arguments: 1 / 0)
    assert isinstance(raised.value.__cause__, ZeroDivisionError)


def test_a_bandit_cannot_swallow_the_refusal_of_an_extra_pull():
    def greedy(pull, *rest):
        action = play(pull, *rest)
        with pytest.raises(Exception, match="went on"):
            pull(action)
        return action

    assert "m = 1 times, but it made 2 calls" in failure(check_bandit, greedy)


def test_a_run_that_is_cut_short_says_so():
    with pytest.warns(RuntimeWarning, match="had time for 1 of 100 cases"):
        check_estimator(lambda *problem: time.sleep(0.01) or ours(*problem), timeout=0.01)


@pytest.mark.parametrize(
    ("name", "value"), [("seed", -1), ("tolerance", 0), ("cases", 0), ("timeout", "1"), ("case", {"d": 1})]
)
def test_a_bad_option_is_named(name, value):
    with pytest.raises(bounds.InputError, match=f"`{name}`"):
        check_estimator(ours, **{name: value})


def test_what_is_tested_must_be_a_function():
    with pytest.raises(bounds.InputError, match="expected a function"):
        check_transfer(3)


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.id)
@settings(max_examples=10, derandomize=True, deadline=None, database=None)
@given(data=st.data())
def test_the_claims_behind_the_checks_hold_where_sampled(claim, data):
    assert_holds(claim, data.draw(points(claim)))
