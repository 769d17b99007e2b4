"""N claims against 10 N, through the real command: the CPU time, and the peak memory of it and of its worker."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

# Each claim has a variable and constants of its own, so that no cache can answer for another.
KINDS = (
    "var {x} : real\nclaim c{k}\n  show {x}^2 + {k}^2 >= 2*{k}*{x}\n",
    "claim c{k}\n  var {x} : real > 0\n  show log({k}*{x}) <= {k}*{x} - 1\n",
    "claim c{k}\n  var {x} : real >= 0\n  show sqrt({x} + {k}) <= sqrt({x}) + sqrt({k})\n",
    "var {x} : real > 0\nlet w{k} = {x}/({x} + {k})\nclaim c{k}\n  show w{k} < 1\n",
    "claim c{k}\n  var {x} : real\n  show {x}^2 >= {k}*{x}\n",
)
# The command, and then what it and its workers used.
MEASURED = """
import json, resource, sys
from bounds.cli import script
try:
    script()
finally:
    used = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    print(json.dumps([[it.ru_utime + it.ru_stime, it.ru_maxrss] for it in used]), file=sys.stderr)
"""
MAXRSS_A_MEGABYTE = 1e6 if sys.platform == "darwin" else 1e6 / 1024


def measure(count, command):
    with TemporaryDirectory() as folder:
        text = "".join(KINDS[k % len(KINDS)].format(k=k + 2, x=f"x{k}") for k in range(count))
        (file := Path(folder, "many.bounds")).write_text(text)
        arguments = [sys.executable, "-c", MEASURED, *command, file, "--json", "--jobs", "1"]
        done = subprocess.run(arguments, env={**os.environ, "BOUNDS_CACHE": folder}, capture_output=True, text=True)
    decided = sum(claim["verdict"] != "unknown" for claim in json.loads(done.stdout)["claims"])
    (seconds, memory), (worker_seconds, worker_memory) = json.loads(done.stderr.splitlines()[-1])
    return decided, seconds, worker_seconds, memory / MAXRSS_A_MEGABYTE, worker_memory / MAXRSS_A_MEGABYTE


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[5, 500, 5000])
    parser.add_argument("--audit", action="store_true", help="run `audit --no-repair` in place of `check`")
    options = parser.parse_args()
    print(
        "| Claims | Decided | CPU s | Of that, the command's | Its peak MB | The worker's | ms a claim | kB a claim |"
    )
    print("|---:" * 8 + "|")
    for count in options.counts:
        decided, own, worker, *peaks = measure(count, ["audit", "--no-repair"] if options.audit else ["check"])
        cells = [own + worker, own, *peaks, 1000 * (own + worker) / count, 1000 * sum(peaks) / count]
        print(f"| {count:,} | {decided:,} | {' | '.join(f'{cell:,.1f}' for cell in cells)} |", flush=True)


if __name__ == "__main__":
    main()
