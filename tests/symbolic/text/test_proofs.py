"""`have`, `use`, `obtain` and `import`."""

from pathlib import Path

import pytest

from symbolic.errors import InputError
from symbolic.terms import Term, variable
from symbolic.text import claim_to_text, read, read_file, to_text

SAMPLE = Path(__file__).with_name("proofs.bounds")
CLAIMS = {claim.id: claim for claim in read_file(SAMPLE).claims}
HEAD = f"""import "{SAMPLE}"
var n : int >= 1
var unused : int in [1, 0]
var G : law
var u : vector[n]
var M : matrix[n, 2]
var g(w in G), h(w in G, k : int) : real
claim it
  show norm(u) + fro(M) > E(g(w) + h(w, 1), w ~ G)
"""


def steps(lines):
    return read(HEAD + "".join(f"  {line}\n" for line in lines.split("; ")), imports=True).claims[0].steps


def values(use):
    return {repr(name): to_text(value) for name, value in use.values}


def test_a_proof_is_a_tree_over_fresh_variables():
    claim = CLAIMS["chain-drift"]
    step, polar, kept = claim.steps
    (goal,) = claim.goals
    assert [line.position.line for line in step.steps] == [38, 39]
    assert values(step.steps[0]) == {"d": "m", "x": "before", "y": "p(t)"}
    assert (polar.lemma, polar.obtained[0]) == (CLAIMS["polar"], variable("R", "orthogonal", (variable("m", "int"),)))
    assert polar.obtained[0] in kept.formula.variables
    assert goal.steps[0].lemma is step
    assert goal.steps[0].values[0] == (step.bound[0], goal.bound[0])
    fresh = [*step.bound, *polar.obtained, *goal.bound, *(given.bound[0] for given in claim.assumptions[1:])]
    names = [term.value.name for term in (*fresh, *(declared.term for declared in claim.variables))]
    assert len(set(names)) == len(names)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("use cauchy(x = u, y = M*[1, 2])", {"d": "n", "x": "u", "y": "M*[1, 2]"}),
        ("let x = [1, 2]; use cauchy(y = x)", {"d": "2", "x": "x", "y": "x"}),
        ("use mean-bound(z = g, lo = 0)", {"D": "G", "lo": "0", "z": "g"}),
        (
            "let z(v) = h(v, 2); use mean-bound(D = G, lo = 0)",
            {"D": "G", "lo": "0", "z": "function(x_1 in G) = h(x_1, 2)"},
        ),
        (
            "use mean-bound(z(v) = h(v, lo), D = G) for lo : int",
            {"D": "G", "lo": "lo", "z": "function(v in G) = h(v, lo)"},
        ),
        ("have two: for i, j in 1..n: i + j > 0; use two(i = n)", {"i": "n"}),
        ("have two: for i, j in 1..n: i + j > 0; use two(j = 1) for i in 1..2", {"i": "i_1", "j": "1"}),
        ("have two: for i, j in 1..n: i + j > 0; use two", {}),
    ],
)
def test_values(lines, expected):
    assert values(steps(lines)[-1]) == expected


def test_a_second_use_obtains_anew():
    first, second, have = steps("use polar(A = M); use polar(A = transpose(M)); have it: fro(R) > c")
    assert [to_text(term.args[0]) for term in (first.obtained[0], second.obtained[0])] == ["2", "n"]
    assert set(second.obtained) <= have.formula.variables
    assert have.formula.variables.isdisjoint(first.obtained)


def test_what_is_obtained_prints_back_so():
    assert claim_to_text(CLAIMS["polar"]).splitlines()[-3:] == [
        "  obtain R : orthogonal[m]",
        "  obtain c : real in [0, fro(A)]",
        "  show fro(A - A*R) <= 2*c and c >= 0",
    ]
    assert read(claim_to_text(CLAIMS["polar"])).claims[0].is_fact


def test_lines_that_are_merely_not_aligned_are_no_proof():
    (claim,) = read("claim it\n  show a > 0\n    let a = 1\n    show a > 1").claims
    assert [goal.steps for goal in claim.goals] == [(), ()]


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("have no: unused > 0", "no `assume` or `show` mentions `unused`"),
        ("use cauchy(x = unused*u, y = u)", "mentions `unused`"),
        ("use cauchy(x = u, y = u) for k in 1..unused", "mentions `unused`"),
        ("use it", "an earlier claim"),
        ("use cauchi", "did you mean `cauchy`"),
        ("have a: n > 0;   have b: n > 0; use b", "an earlier claim"),
        ("have a: n > 0;   use a", "an earlier claim"),
        ("have a: n > 0; have a: n > 1", "the `have` on line 10"),
        ("have a: n > 0;   assume n > 1", "no `assume` in a proof"),
        ("have a: for i : int: i > 0; have b: i > 0", "not declared"),
        ("use cauchy(x = u)", "a value for `y`"),
        ("use cauchy(x = u, y = u, q = 1)", "a variable of `cauchy`"),
        ("use cauchy(x = u, x = u)", "found two"),
        ("use cauchy(x = u, y = [1, 2])", r"a vector\[n\] for `y`, but found a vector\[2\]"),
        ("use cauchy(x = u, y = u, d = n + 1)", "expected a size"),
        ("use cauchy(x(t) = u, y = u)", "no function"),
        ("use mean-bound(D = G, lo = 0, z = 1)", "expected a function"),
        ("use mean-bound(D = G, lo = 0, z(w) = u)", "a scalar as the value of `z`"),
        ("use mean-bound(D = 1, lo = 0, z(w) = 1)", "a law"),
        ("use mean-bound(D = uniform(0, k), lo = 0, z(w) = w) for k : real", "bound variable"),
        ("use polar(A = k*M) for k : real", "expected no `for`"),
        ("obtain y : real; assume y > 0", "only in what is shown"),
        ('import "x"', "no `import` under a claim"),
        ("fact other;   show 1 > 0;   have a: 1 > 0", "no proof under a `fact`"),
    ],
)
def test_a_bad_proof(lines, words):
    with pytest.raises(InputError, match=words):
        steps(lines)


@pytest.fixture
def opened(tmp_path):
    def write_and_read(**files):
        for name, text in files.items():
            (tmp_path / f"{name}.bounds").write_text(
                text.replace("; ", "\n").replace("<", '"').replace("@", '.bounds"')
            )
        return read_file(tmp_path / "main.bounds")

    return write_and_read


def test_a_diamond_and_a_replaced_declaration(opened):
    base = "var n : int >= 1; let half = n/2; fact base;   show half > 0"
    main = "import <b@; import <c@; var n : real; claim it;   use base(n = 1);   show half > 1"
    (claim,) = opened(a=base, b="import <a@", c="import <a@", main=main).claims
    assert [declared.term for declared in claim.variables] == [variable("n")]
    assert claim.steps[0].lemma.variables[0].sort == "int"


def test_an_import_is_cached_by_content_through_other_files(opened):
    def lemma(**files):
        return opened(**files).claims[0].steps[0].lemma

    first = lemma(
        a="let k = 1", b="import <a@; fact b;   show k > 0", main="import <b@; claim it;   use b;   show 1 > 0"
    )
    assert lemma() is first
    assert to_text(lemma(a="let k = 2").conclusions[0].args[0].args[0]) == "2"


def test_an_import_changes_no_name_of_the_importer(opened):
    library = "var e, x : int; var sqrt(t : real) : real; let turn = 2*pi"
    main = "var x, pi : real; import <a@; claim it;   show e = x = sqrt(x) = turn"
    e, x, root, turn = opened(a=library, main=main).claims[0].conclusions[0].args
    assert (e, x, root.op, turn.variables) == (Term("e"), variable("x"), "sqrt", set())


def test_a_library_is_found_by_name():
    assert read('import "scalars"', imports=True).claims == ()


@pytest.mark.parametrize(
    "start",
    [
        'import "scalars"; fact root;   show 1 > 0',
        'fact root;   show 1 > 0; import "scalars"',
        'import "scalars"; import <a@; import "matrices"',
        "import <b@; import <a@; import <b@",
    ],
)
def test_a_library_gives_way_to_a_claim_with_the_same_id(opened, start):
    main = f"{start}; claim it;   use root;   show 2 > 0"
    [use] = opened(a="fact root;   show 1 > 0", b='import "scalars"', main=main).claims[-1].steps
    assert use.lemma.is_fact


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"main": "import <a@", "a": "import <main@"}, "main.bounds -> a.bounds -> main.bounds"),
        ({"main": "import <gone@"}, "there is no"),
        ({"main": 'import "../library/scalars"'}, "or a library"),
        ({"main": "import <a@", "a": "let x = typo"}, r"a\.bounds:1:9"),
        ({"main": "import <a@; claim it;   show 1 > 0", "a": "claim it;   show 2 > 0"}, "a new id"),
        ({"main": 'import "scalars"; fact root;   show 1 > 0; fact root;   show 2 > 0'}, "a new id"),
        ({"main": "import <a@; import <b@; let y = x", "a": "var x : real", "b": "var x : int"}, "one meaning for `x`"),
        ({"main": "import <a@; let y = k", "a": "var e : real; let k = e"}, "cannot be imported"),
    ],
)
def test_a_bad_import(opened, files, words):
    with pytest.raises(InputError, match=words):
        opened(**files)


def test_plain_reading_imports_nothing():
    with pytest.raises(InputError, match="must stand alone"):
        read(HEAD)
