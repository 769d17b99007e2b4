"""`have`, `use`, `fact` and `import`, from the command line."""

import json
from pathlib import Path

import pytest

import bounds
from proofs_checks import guided
from proofs_checks.search.reduction import library

ROOT_BOUND = "var x, y : real\nclaim root-bound\n  var a : real >= 0\n  show 2*sqrt(a) <= 1 + a\n"
WAVES = """var x : real
var n : int >= 1
let waves(t) = sum(sin(k*t)/k, k, 1, n)
"""
FACT = 'fact fejer "Fejer"\n  show waves(x) <= 2\n'


@pytest.fixture
def check(command):
    """The exit code, and the claims by id."""

    def run(text, *more, timeout="2"):
        done = command("check", "f.bounds", *more, "--json", "--timeout", timeout, "--jobs", "1", text=text)
        assert done.err == ""
        return done.code, {claim["id"]: claim for claim in json.loads(done.out)["claims"]}

    return run


def verdicts(claim):
    return [claim["verdict"], *(line["verdict"] for line in claim["lines"])]


def test_lines_that_hold(check):
    proof = "  use root-bound(a = x^2)\n  have each: for t : real >= 1: t^2 >= t\n  use each(t = 1 + x^2)\n"
    code, claims = check(f"{ROOT_BOUND}claim c\n{proof}  show 2*sqrt(x^2) <= (1 + x^2)^2\n")
    assert (code, "lines" in claims["root-bound"]) == (0, False)
    assert claims["c"]["lines"] == [
        {"kind": kind, "name": name, "line": line, "verdict": "proved", "uses": uses, "rests_on": []}
        for kind, name, line, uses in [
            ("use", "root-bound", 6, ["root-bound"]),
            ("have", "each", 7, []),
            ("use", "each", 8, []),
        ]
    ]


def test_a_wrong_use_is_refuted_and_the_claim_proved_without_it(command):
    text = f"{ROOT_BOUND}claim c\n  use root-bound(a = x - 1)\n  show x^2 >= 0\n"
    run = command("check", "f.bounds", "--timeout", "2", text=text)
    assert run.code == 1
    assert run.out.splitlines()[:4] == [
        "f.bounds:5: proved: c",
        "f.bounds:6: refuted: use root-bound, in c",
        "    link      x - 1 >= 0",
        "    at        x = 0",
    ]
    assert run.out.endswith("2 claims: 2 proved; 1 proof line: 1 refuted\n")


def test_a_use_must_meet_the_lemmas_types(check):
    text = "var d : int >= 1\nclaim traces\n  var A : psd[d]\n  show trace(A) >= 0\n"
    _, claims = check(f"{text}claim c\n  var S : symmetric[d]\n  use traces(A = S)\n  show trace(S) >= 0\n")
    assert verdicts(claims["c"]) == ["refuted", "refuted"]
    [line] = claims["c"]["lines"]
    assert (line["failure"]["link"], line["witness"]) == ("eig(S, d) >= 0", {"d": "1", "S": [["-1"]]})


def test_a_false_have_is_assumed_below_but_proves_nothing(check):
    proof = "  have first: waves(x) <= 1\n  have second: waves(x) <= 3/2\n"
    code, claims = check(f"{WAVES}claim c\n{proof}  show waves(x) <= 2\n")
    assert (code, verdicts(claims["c"])) == (1, ["unknown", "refuted", "proved"])
    assert claims["c"]["stuck"].endswith("<= 1 (line 5)")
    assert float(claims["c"]["lines"][0]["failure"]["left"]) > 1


def test_a_witness_has_the_bound_variables_as_they_were_written(check):
    proof = "  have a: for i in 1..n: i >= 1\n  have b: for i in 1..n with i >= 3: i^2 <= 3*i\n    have c: i <= 3\n"
    _, claims = check(f"var n : int >= 1\nclaim c\n{proof}  show n >= 1\n")
    assert verdicts(claims["c"]) == ["proved", "proved", "refuted", "refuted"]
    inner = claims["c"]["lines"][2]
    assert inner["failure"]["link"] == "i <= 3"
    assert 3 < int(inner["witness"]["i"]) <= int(inner["witness"]["n"])


def test_a_false_lemma_proves_none_of_its_dependents(check):
    code, claims = check(
        f"{WAVES}claim false\n  show waves(x) <= 1\n"
        "claim next\n  use false\n  show waves(x) <= 2\n"
        "claim last\n  use next\n  show waves(x) <= 3\n"
        "claim anyway\n  use false\n  show n + x^2 >= 1\n"
    )
    assert (code, [it["verdict"] for it in claims.values()]) == (1, ["refuted", "unknown", "unknown", "proved"])
    assert claims["next"]["waits_on"] == claims["anyway"]["lines"][0]["waits_on"] == {"false": "refuted"}
    assert claims["last"]["waits_on"] == {"next": "unknown"}


def test_nothing_is_proved_from_a_refuted_fact_even_if_it_is_imported(check):
    Path("source.bounds").write_text(WAVES + FACT.replace("<= 2", "<= 1"))
    code, claims = check('import "source.bounds"\nclaim c\n  use fejer\n  show waves(x) <= 2\n')
    assert (code, list(claims), claims["c"]["waits_on"]) == (3, ["c"], {"fejer": "refuted"})


def test_a_diamond_of_imports_rests_on_its_fact_and_stands_alone(check, command):
    Path("top.bounds").write_text(WAVES + FACT)
    for side, value in (("left", "x"), ("right", "-x")):
        Path(f"{side}.bounds").write_text(
            f'import "top.bounds"\nclaim {side}\n  use fejer(x = {value})\n  show waves({value}) <= 3\n'
        )
    imports = 'import "left.bounds"\nimport "right.bounds"\n'
    text = f"{imports}claim c\n  use left\n  use right\n  show waves(x) + waves(-x) <= 6\n"
    code, claims = check(text, "top.bounds", "--save", "saved")
    assert (code, list(claims)) == (0, ["c", "fejer"])
    assert (claims["fejer"]["verdict"], claims["fejer"]["fact"]) == ("unknown", True)
    assert [it["rests_on"] for it in (claims["c"], *claims["c"]["lines"])] == [["fejer"]] * 3

    for path in Path().glob("*.bounds"):
        path.unlink()
    run = command("verify", "saved")
    assert (run.code, run.out.splitlines()[0]) == (0, "saved/c.json: accepted: c is proved, and rests on fejer")
    saved = Path("saved/c.json")
    saved.write_text(json.dumps({**json.loads(saved.read_text()), "facts": []}))
    assert command("verify", "saved").code == 1


def test_a_fact_in_the_report_and_in_python(command):
    text = f"{WAVES}{FACT}claim c\n  use fejer\n  show waves(x) <= 3\n"
    out = command("check", "f.bounds", "--timeout", "1", text=text).out
    assert 'f.bounds:4: taken on trust: fejer "Fejer"\n' in out
    assert "f.bounds:6: proved: c\n    rests on  fejer\n" in out
    assert "2 claims: 1 proved, 1 taken on trust" in out
    result = bounds.load("f.bounds")["c"].check(timeout=1)
    assert (result.verdict, result.rests_on, result.lines[0].uses) == ("proved", ("fejer",), ("fejer",))


def test_a_library_lemma_counts_only_with_its_certificate(check, command, monkeypatch):
    text = "var d : int >= 1\nvar A, B : matrix[d, d]\nclaim c\n  show fro(A*B) <= fro(A)*fro(B)\n"
    assert check(text, "--save", "saved", timeout="30")[1]["c"]["rests_on"] == []
    assert command("verify", "saved").out.startswith("saved/c.json: accepted: c is proved\n")
    monkeypatch.setattr(library, "stored_certificate", lambda _: None)
    code, claims = check(text, "--no-cache", timeout="10")
    assert code == 3
    assert "has no certificate" in claims["c"]["tried"]


def test_a_line_is_proved_only_if_the_kernel_derives_it(check, monkeypatch):
    follow = guided.follow

    def confused(*arguments, **options):
        progress = follow(*arguments, **options)
        if progress.open:
            progress.theorems |= dict.fromkeys(progress.open, *progress.theorems.values())
        return progress

    monkeypatch.setattr(guided, "follow", confused)
    _, claims = check("var x : real\nclaim c\n  have a: x^2 >= 0\n  have b: x^2 >= 1\n  show x = x\n")
    assert claims["c"]["lines"][1]["verdict"] == "refuted"


@pytest.mark.parametrize(
    ("statements", "stuck"),
    [
        ("show for t : real: 0 <= f(t)^2 <= f(t)", "f(t)^2 <= f(t) (line 7)"),
        ("show for t : real: f(t)/f(t) = 1", "that f(t)/f(t) has a value (line 7)"),
        ("use root-bound(a = f(x))\n  show f(x) = f(x)", "f(x) >= 0 (line 7)"),
    ],
)
def test_stuck_is_in_the_users_words(check, statements, stuck):
    code, claims = check(f"{ROOT_BOUND}claim c\n  var f(t : real) : real\n  {statements}\n")
    assert (code, claims["c"].get("lines", [claims["c"]])[0]["stuck"]) == (3, stuck)


def test_eval_of_a_formula_and_of_a_template(command):
    text = "var x : real\nlet small = x^2 <= 1\nlet twice = 2*y\nclaim c\n  var y : real\n  show twice = y + y\n"
    run = command("eval", "f.bounds", "small", "x=1/2", text=text)
    assert (run.code, run.out.split()) == (0, ["x^2", "<=", "1", "left", "0.25", "right", "1", "slack", "0.75"])
    with pytest.raises(bounds.InputError, match="formula"):
        bounds.load("f.bounds")["small"].evaluate(x=1)
    run = command("eval", "f.bounds", "twice", "y=1")
    assert (run.code, "only where it is used" in run.err) == (2, True)


def test_a_notebook_shows_labels(tmp_path):
    (tmp_path / "f.bounds").write_text('var EN "\\mathbb{E}[N]" : real >= 0\nclaim c\n  show EN >= 0\n')
    assert r"\mathbb{E}[N]" in bounds.load(tmp_path / "f.bounds")["c"]._repr_latex_()
