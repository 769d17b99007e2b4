"""The long run of the soundness tests. See docs/soundness.md."""

import argparse
import json
import sys
import time

from benchmarks.attacks import campaigns
from benchmarks.attacks.walks import walk


def report(title, tally, *more):
    """Print the counts, and return how many of them are faults."""
    rows = [
        *more,
        ("tried", tally.counts["tried"]),
        ("attached to false claims", tally.counts["false"]),
        ("refused", tally.counts["refused"]),
        ("  of those, by a step", tally.counts["refused by a step"]),
        ("accepted for a true claim", tally.counts["accepted"]),
        ("accepted for a false claim", len(tally.wrongly_accepted)),
        ("crashes", len(tally.crashes)),
    ]
    print(title, *(f"  {name:<28}{count:>9,}" for name, count in rows), sep="\n", flush=True)
    faults = [*tally.wrongly_accepted, *tally.crashes]
    for claim, certificate, *error in faults[:3]:
        print("FAULT", claim, *map(repr, error), json.dumps(certificate), sep="\n  ")
    return len(faults)


def main():
    parser = argparse.ArgumentParser(description="Try to make the kernel accept something false. Exits 1 if it does.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--corruptions", type=int, default=100_000)
    parser.add_argument("--walks", type=int, default=400)
    options = parser.parse_args()

    rules = walk(options.seed, options.walks)
    print("Walks over the rules")
    for outcome in ("accepted", "confirmed"):
        print(f"  {'theorems ' + outcome:<28}{sum(n for (_, it), n in rules.items() if it == outcome):>9,}")
    stock = campaigns.Stock(options.seed)
    faults = report("Certificates of neighbours", campaigns.neighbours(stock), ("honest ones", len(stock.honest)))
    blind = campaigns.blind_proofs(stock, 5)
    runs = [(f"runs on {truth} claims", blind.counts[f"{truth} runs"]) for truth in ("false", "true")]
    faults += report("The prover without sample points", blind, *runs)
    faults += report("Corrupted certificates", campaigns.corruptions(stock, options.seed, options.corruptions))
    print(f"{time.process_time():.0f} s of CPU")
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
