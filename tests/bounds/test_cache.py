"""The cache saves the search, and never the kernel's check."""

import gzip
import json

import pytest

TEXT = """
var x : real > 0
claim right
  show log(x) <= x - 1
claim wrong
  show log(x) <= x - 2
claim guided
  use right(x = y) for y : real > 1
  have slip: x^2 >= x
  have each: for y : real with y > 2: y^2 > 2*y
    have inner: y > 0
  use each(y = 3 + x)
  show log(x) < x
"""


def results(command, *options, text=None):
    claims = json.loads(command("check", "f.bounds", "--json", *options, text=text).out)["claims"]
    cached = [claim["id"] for claim in claims if claim.pop("cached", False)]
    return [{**claim, "seconds": 0} for claim in claims], cached


def entries(folder):
    return {path: json.loads(gzip.decompress(path.read_bytes())) for path in folder.iterdir()}


def test_a_second_run_searches_nothing_and_says_the_same(command):
    first, none = results(command, text=TEXT)
    assert none == []
    assert results(command) == (first, ["right", "wrong", "guided"])
    assert results(command, "--no-cache") == (first, [])


def test_moved_claims_are_found_and_edited_ones_are_not(command):
    results(command, text=TEXT)
    claims, cached = results(command, text="\n\n" + TEXT.replace("x - 2", "x - 3"))
    assert cached == ["right", "guided"]
    assert claims[2]["lines"][1]["failure"]["line"] == 11


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda _: b"", lambda _: gzip.compress(b"[1]")])
def test_a_damaged_cache_is_ignored_and_mended(command, cache_folder, damage):
    first, _ = results(command, text=TEXT)
    for path in cache_folder.iterdir():
        path.write_bytes(damage(path.read_bytes()))
    assert results(command) == (first, [])
    assert len(results(command)[1]) == 3


def test_another_claims_record_is_refused(command, cache_folder):
    first, _ = results(command, text=TEXT)
    paths = sorted(cache_folder.iterdir())
    contents = [path.read_bytes() for path in paths]
    for path, content in zip(paths, contents[1:] + contents[:1], strict=True):
        path.write_bytes(content)
    assert results(command) == (first, [])


def test_a_refuted_line_cannot_be_passed_off_as_proved(command, cache_folder):
    first, _ = results(command, text=TEXT)
    for path, entry in entries(cache_folder).items():
        [(_, record)] = entry["record"]
        if record["open"]:
            record["shown"][0] = record["open"].pop()[0]
            path.write_bytes(gzip.compress(json.dumps(entry).encode()))
    assert results(command) == (first, ["right", "wrong"])


def test_an_unknown_is_searched_again_with_another_time_limit(command):
    text = "var n : int >= 1\nvar x : real\nclaim waves\n  show sum(sin(k*x)/k, k, 1, n) <= 2\n"
    assert results(command, "--timeout", "0.3", text=text)[1] == []
    assert results(command, "--timeout", "0.3")[1] == ["waves"]
    assert results(command, "--timeout", "0.4")[1] == []


def test_a_cache_that_cannot_be_written_costs_nothing(command):
    claims, _ = results(command, "--cache", "f.bounds/under-a-file", text=TEXT)
    assert [claim["verdict"] for claim in claims] == ["proved", "refuted", "proved"]
