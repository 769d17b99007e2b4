"""The cost of starting the command, and of hypotheses that have nothing to do with a claim."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from proofs_checks.decide import decide, prepare
from symbolic.text import claim_to_text, read, read_file

FOLDER = Path(__file__).parents[1] / "tests" / "corpus"
BOUNDS = Path(sys.executable).with_name("bounds")
FORMULAS = (
    ["x^2 + 1 >= 2*x"],
    ["log(1 + x) <= x", "--where", "x > -1"],
    ["x^2 >= x"],
    [r"2x \leq 1 + x^2"],
)
REPEATS, UNRELATED = 15, 40
# Each has a variable of its own, and half of them speak of the one before too.
HYPOTHESES = ("exp(h_{k}) >= {k}", "h_{k} > h_{j} + 1", "h_{k}^2 + 1 <= {k}", "h_{k}*h_{j} <= {k}")


def wall(command):
    start = time.perf_counter()
    subprocess.run(command, capture_output=True, env={**os.environ, "PYTHONDONTWRITEBYTECODE": ""})
    return time.perf_counter() - start


def starting():
    for formula in FORMULAS:
        pairs = [
            (wall([BOUNDS, "try", *formula]), wall([sys.executable, "-c", "import sympy"])) for _ in range(REPEATS)
        ]
        ours, theirs = map(statistics.median, zip(*pairs, strict=True))
        print(f"bounds try {formula[0]}: {ours:.2f} s, {ours / theirs:.2f} of importing SymPy")


def padded(claim):
    hypotheses = (HYPOTHESES[k % len(HYPOTHESES)].format(k=k, j=k - 1) for k in range(UNRELATED))
    more = "".join(f"  var h_{k} : real\n  assume {hypothesis}\n" for k, hypothesis in enumerate(hypotheses))
    return read(claim_to_text(claim).replace("  show ", f"{more}  show ", 1)).claims[0]


def timed(claim):
    start = time.process_time()
    verdict = decide(claim, 10).verdict
    return time.process_time() - start, verdict


def as_a_command(claims, name):
    """How much longer `bounds check` takes on a file with just this claim."""
    [claim] = (it for it in claims if it.id == name)
    with TemporaryDirectory() as folder:
        files = [Path(folder, f"{kind}.bounds") for kind in ("padded", "plain")]
        for file, version in zip(files, (padded(claim), claim), strict=True):
            file.write_text(claim_to_text(version), encoding="utf-8")
        pairs = [[wall([BOUNDS, "check", file, "--no-cache", "--no-repair"]) for file in files] for _ in range(REPEATS)]
    return statistics.median(slower / plain for slower, plain in pairs)


def unrelated(*names):
    claims = [claim for name in names for claim in read_file(FOLDER / f"{name}.bounds").claims]
    prepare(claims)
    ratios, lost = [], []
    for claim in claims:
        if (first := timed(claim))[1] != "unknown":
            runs = [(timed(claim), timed(padded(claim))) for _ in range(3 if first[0] < 0.3 else 1)]
            (plain, _), (slower, verdict) = map(min, zip(*runs, strict=True))
            ratios.append((slower / plain, claim.id, plain, slower - plain))
            lost += [claim.id] * (verdict != first[1])
    worst, name, seconds, _ = max(ratios)
    slowed = [plain for ratio, _, plain, _ in ratios if ratio >= 3]
    print(
        f"{UNRELATED} unrelated hypotheses on {len(ratios)} claims of {', '.join(names)}: "
        f"{statistics.median(ratio for ratio, *_ in ratios):.2f} times at the median, "
        f"or {1000 * statistics.median(more for *_, more in ratios):.0f} ms more; "
        f"{len(slowed)} at 3 or more, which took up to {1000 * max(slowed, default=0):.0f} ms; "
        f"at most {worst:.1f} ({name}, {1000 * seconds:.0f} ms), or {as_a_command(claims, name):.2f} as a command. "
        f"Verdicts that changed: {', '.join(lost) or 'none'}"
    )


if __name__ == "__main__":
    starting()
    unrelated("theory", "wrong")
    unrelated("matrix")
