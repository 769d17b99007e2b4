"""A table reads back as it prints, and means the value at the nearest argument that it lists."""

import pytest

from proofs_checks.kernel.evaluation import enclose
from symbolic.errors import InputError
from symbolic.terms import apply, instantiate, number, variable
from symbolic.text import read, read_constant, to_text

CUBE = "table(0 = table(1 = table(5 = 1, 6 = 2), 2 = table(5 = 3, 6 = 4)), 1 = table(1 = table(5 = 5, 6 = 6), 2 = table(5 = 7, 6 = 8)))"  # noqa: E501


def value(text, *arguments):
    call = function = variable("f", "function")
    for argument in arguments:
        call = apply("call", call, number(argument))
    return enclose(instantiate(call, {function: read_constant(text)}), 64)


@pytest.mark.parametrize("text", ["table(-1 = 1/3, 0 = -2)", "table(1 = [1, 2])", "table(1 = true, 2 = false)", CUBE])
def test_it_reads_back(text):
    assert to_text(read_constant(text)) == text


def test_its_values():
    assert [value("table(-1 = 7, 0 = 0.5, 1 = 9)", t) for t in range(-2, 3)] == [7, 7, 0.5, 9, 9]
    assert [value(CUBE, i, j, k) for i in (0, 1) for j in (1, 2) for k in (5, 6)] == list(range(1, 9))
    assert value("table(1 = [[1, 2], [3, 4]], 2 = [[5, 6], [7, 8]])", 2) == [[5, 6], [7, 8]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("table(1, 2)", "ARGUMENT = VALUE"),
        ("table(1 = 2 = 3)", "ARGUMENT = VALUE"),
        ("table(1 = 2, 3 = 4)", "consecutive"),
        ("table(1 = 2, 1 = 4)", "consecutive"),
        ("table(0.5 = 2)", "consecutive"),
        ("table(1 = 2, 2 = [1, 2])", "same shape"),
        ("table(1 = true, 2 = 1)", "same shape"),
        ("table(1 = table(1 = 1), 2 = table(2 = 1))", "same shape"),
        ("table(1 = identity(2))", "written out"),
        ("table(1 = x)", "constant"),
        ("1 + table(1 = 2)", "function"),
    ],
)
def test_it_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read_constant(text)


def test_a_claim_cannot_hold_one():
    with pytest.raises(InputError, match="function"):
        read("claim c\n  show table(1 = 2) > 0\n")
