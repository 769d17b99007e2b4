"""The long run of the readers' fuzzing. See docs/soundness.md."""

import argparse
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.fuzzing.campaign import fuzz
from benchmarks.fuzzing.readers import READERS


def main():
    parser = argparse.ArgumentParser(description="Exits 1 if an input gives neither a result nor a clear error.")
    parser.add_argument("readers", nargs="*", metavar="|".join(READERS))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--inputs", type=int, default=10_000, help="for each reader")
    parser.add_argument("--seconds", type=float, default=5, help="the CPU time that one input may take")
    parser.add_argument("--keep", type=Path, help="a folder for the inputs that show a fault")
    options, faults = parser.parse_args(), 0
    for name in options.readers or READERS:
        with TemporaryDirectory() as folder:
            tally = fuzz(name, options.seed, options.inputs, Path(folder), seconds=options.seconds)
        counts = ", ".join(f"{tally.counts[kind]:,} {kind}" for kind in ("read", "refused", "faults"))
        print(f"{name}: {counts}; the slowest took {tally.slowest:.2f} s", flush=True)
        faults += tally.counts["faults"]
        for number, (place, given) in enumerate(tally.faults.items()):
            print(f"  {number}: {place}\n     {ascii(given)[:300]}")
            if options.keep:
                data = given if isinstance(given, bytes) else given.encode("utf-8", "surrogatepass")
                (options.keep / f"{name}-{number}").write_bytes(data)
    print(f"{time.process_time():.0f} s of CPU")
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
