"""This product, z3 and cvc5 on the same labelled scalar claims: one after another, on one core, with no cache.

    OPENBLAS_NUM_THREADS=1 python benchmarks/peers.py [FILE...] [--timeout S] [--cores N] [--plot OUT.png]

Each run of a claim is a process of its own, forked with the libraries loaded and the claim parsed, and killed at the
limit. Our time includes the kernel's check. A peer's point counts if the claim fails there, which is not timed.
"""

import argparse
import gc
import json
import multiprocessing
import os
import re
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from solvers.asking import ask_cvc5, ask_z3

from proofs_checks.decide import decide, prepare
from proofs_checks.refute.effort import Effort
from proofs_checks.refute.judge import Judge
from symbolic.claims import Claim
from symbolic.text import read, read_file

FOLDER = Path(__file__).parents[1] / "tests" / "corpus"
CORPUS = [FOLDER / f"{name}.bounds" for name in ("errata", "peers", "reports", "theory", "wrong")]
PEERS = {"z3": ask_z3, "cvc5": ask_cvc5}
TOOLS = ("bounds", *PEERS)
RIGHT = {"true": "proved", "false": "refuted", "undefined": "undefined", "vacuous": "vacuous"}
TRIVIAL = read("claim warm-up\n  var x : real > 0\n  show x + 1 > 0\n", "warm-up").claims[0]


class Run(NamedTuple):
    claim: str
    tool: str
    grade: str  # right, wrong or open
    seconds: float
    warm_seconds: float  # The same claim again, in a process where the tool has already answered another.


def labelled(path: Path) -> list[tuple[Claim, str]]:
    labels = dict(re.findall(r"^claim (\S+).*?# expect: (\w+)", path.read_text(encoding="utf-8"), re.S | re.M))
    return [(claim, RIGHT[labels[claim.id]]) for claim in read_file(path).claims if claim.is_scalar]


def forked(work: Callable[[], object], limit: float, before: Callable[[], object] = object) -> tuple[object, float]:
    """What the work returns, or "unknown" if it fails or runs out of time, and its seconds."""
    ours, theirs = multiprocessing.Pipe()

    def child() -> None:
        before()
        start = time.perf_counter()
        try:
            answer = work()
        except Exception:
            answer = "unknown"
        theirs.send((answer, time.perf_counter() - start))

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    result = ours.recv() if ours.poll(limit) else ("unknown", limit)
    process.kill()
    process.join()
    return result


def graded(tool: str, claim: Claim, answer: object, expected: str) -> str:
    if tool in PEERS:  # A peer tells neither proved from vacuous, nor refuted from undefined.
        if answer is None:
            return "right" if expected in ("proved", "vacuous") else "open"
        fails = isinstance(answer, dict) and Judge(claim, Effort()).outcome(answer).verdict in ("refuted", "undefined")
        return "right" if fails else "open"
    if answer == "unknown" or (answer, expected) in (("proved", "vacuous"), ("undefined", "refuted")):
        return "open"
    return "right" if answer == expected or (answer, expected) == ("refuted", "undefined") else "wrong"


def run(tool: str, claim: Claim, expected: str, limit: float) -> Run:
    ask = PEERS.get(tool, lambda it: decide(it, limit).verdict)
    answer, seconds = forked(lambda: ask(claim), limit)
    grade = graded(tool, claim, answer, expected)
    again = forked(lambda: ask(claim), limit, lambda: ask(TRIVIAL))[1] if grade == "right" and seconds < 1 else seconds
    return Run(claim.id, tool, grade, seconds, again)


def on_one_core(core: int, claims: list[tuple[Claim, str]], limit: float) -> list[Run]:
    os.sched_setaffinity(0, [core])
    gc.freeze()
    gc.set_threshold(100_000)  # As the `bounds` command does.
    return [run(tool, claim, expected, limit) for claim, expected in claims for tool in TOOLS]


def report(runs: list[Run], limit: float) -> None:
    shared = {it.claim for it in runs if it.tool in PEERS and it.grade == "right"}
    totals, medians = {}, {}
    print(f"{len(runs) // len(TOOLS)} claims; a peer decides {len(shared)}. A miss counts as {2 * limit:g} s.\n")
    print("| | Decided | Wrong | Total | Of those that a peer decides | Median on those | The same, warm |")
    print("|---" + "|---:" * 6 + "|")
    for tool in TOOLS:
        own = [it if it.grade == "right" else it._replace(seconds=2 * limit, warm_seconds=2 * limit) for it in runs]
        own = [it for it in own if it.tool == tool]
        easy = [it for it in own if it.claim in shared]
        totals[tool], medians[tool] = sum(it.seconds for it in own), statistics.median(it.seconds for it in easy)
        right, wrong = (sum(it.grade == grade for it in own) for grade in ("right", "wrong"))
        print(
            f"| {tool} | {right} | {wrong} | {totals[tool]:.0f} s | {sum(it.grade == 'right' for it in easy)} "
            f"| {1000 * medians[tool]:.0f} ms | {1000 * statistics.median(it.warm_seconds for it in easy):.0f} ms |"
        )
    print(f"\nOur total is {totals['bounds'] / min(totals[peer] for peer in PEERS):.3f} of the best peer's.")
    print(f"Our median is {medians['bounds'] / medians['z3']:.2f} of z3's.")
    missed = (it for it in runs if it.tool == "bounds" and it.grade != "right")
    print("Missed:", ", ".join(f"{it.claim}{' (a peer decides it)' * (it.claim in shared)}" for it in missed) or "none")


def draw(runs: list[Run], limit: float, out: Path) -> None:
    from matplotlib.figure import Figure

    axes = Figure(figsize=(6.4, 3.8), layout="constrained").add_subplot()
    for tool in TOOLS:
        times = sorted(it.seconds for it in runs if it.tool == tool and it.grade == "right")
        axes.step([*times, limit], [*range(1, len(times) + 1), len(times)], where="post", label=f"{tool}: {len(times)}")
    count = len(runs) // len(TOOLS)
    axes.axhline(count, color="grey", linestyle=":", label=f"all claims: {count}")
    axes.set(xscale="log", xlim=(None, limit), ylim=(0, None), xlabel="seconds for a claim", ylabel="claims decided")
    axes.legend(loc="upper left", bbox_to_anchor=(0, 0.95))
    axes.figure.savefig(out, dpi=130)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, default=CORPUS)
    parser.add_argument("--timeout", type=float, default=10.0)
    parser.add_argument("--cores", type=int, default=1, help="share the claims among so many; a run still has one")
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--json", type=Path, help="write every run here")
    options = parser.parse_args()
    claims = [it for path in options.files for it in labelled(path)]
    prepare([claim for claim, _ in claims])
    cores = sorted(os.sched_getaffinity(0))[: options.cores]
    shares = [claims[place :: len(cores)] for place in range(len(cores))]
    with ProcessPoolExecutor(len(cores), multiprocessing.get_context("fork")) as pool:
        runs = [it for share in pool.map(on_one_core, cores, shares, [options.timeout] * len(cores)) for it in share]
    report(runs, options.timeout)
    if options.json:
        options.json.write_text(json.dumps([it._asdict() for it in runs], indent=1), encoding="utf-8")
    if options.plot:
        draw(runs, options.timeout, options.plot)


if __name__ == "__main__":
    main()
