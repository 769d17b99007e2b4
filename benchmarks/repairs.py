"""How many false claims of the corpus get a proved repair. See docs/repairs.md."""

import statistics
import time
from pathlib import Path

from bounds.checking import check_claims
from symbolic.text import read_file

CORPUS = Path(__file__).parents[1] / "tests" / "corpus"
STRIDES = {"slips": 5, "wrong": 3, "errata": 1, "matrix-slips": 6}


def main():
    for name, stride in STRIDES.items():
        repaired, seconds = 0, []
        for claim in read_file(CORPUS / f"{name}.bounds").claims[::stride]:
            start = time.perf_counter()
            [result] = check_claims([claim], repair=True)
            if result.failure:
                repaired += bool(result.repairs)
                seconds.append(time.perf_counter() - start)
        print(f"{name}: {repaired} of {len(seconds)}, in a median of {statistics.median(seconds):.1f} s", flush=True)


if __name__ == "__main__":
    main()
