"""How many planted bugs the checks catch, and how many correct implementations they pass. See docs/checks.md."""

import argparse
import time

from benchmarks.implementations.blind import BLIND
from benchmarks.implementations.correct import CORRECT
from benchmarks.implementations.wrong import FIRST, FURTHER

GROUPS = {"correct": CORRECT, "first": FIRST, "further": FURTHER, "blind": BLIND}


def passes(check, code, seed):
    try:
        check(code, seed=seed, timeout=3600)  # Every case is tried, whatever the load.
    except AssertionError:
        return False
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="+", choices=GROUPS)
    parser.add_argument("--seeds", type=int, default=20)
    options = parser.parse_args()
    for group in options.groups:
        right = 0
        for name, (check, code) in GROUPS[group].items():
            count, slowest = 0, 0.0
            for seed in range(options.seeds):
                start = time.process_time()
                count += passes(check, code, seed) == (group == "correct")
                slowest = max(slowest, time.process_time() - start)
            right += count == options.seeds
            print(f"{count:3} of {options.seeds}  slowest {slowest:4.1f} s of CPU  {name}", flush=True)
        print(f"{group}: {right} of {len(GROUPS[group])} {'pass' if group == 'correct' else 'caught'} on every seed\n")


if __name__ == "__main__":
    main()
