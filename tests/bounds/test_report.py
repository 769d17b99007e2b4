"""What the report says about results that are hard to get on demand."""

from bounds import Result
from bounds.report.text import report


def result(name, verdict, **evidence):
    return Result(id=name, title="", file="f", line=1, verdict=verdict, seconds=0, **evidence)


def test_stuck_subgoals_and_warnings_are_shown_and_a_shared_reason_once():
    results = [
        result("a", "proved"),
        result("b", "unknown", tried="nothing"),
        result("c", "proved", warning="may be vacuous"),
        result("d", "unknown", stuck="x >= 0", tried="much"),
        result("e", "unknown", tried="nothing"),
    ]
    assert [line.text for line in report(results)] == [
        "f:1: unknown: d",
        "    stuck at  x >= 0",
        "    tried     much",
        "",
        "f:1: unknown: b",
        "f:1: unknown: e",
        "    tried     nothing (for each of these 2)",
        "",
        "f:1: proved: c",
        "    warning   may be vacuous",
        "",
        "f:1: proved: a",
        "",
        "5 claims: 2 proved, 3 unknown",
    ]
