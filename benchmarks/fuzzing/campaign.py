"""Feed one reader, and sort what it does into results, clear errors and faults."""

import random
import signal
import time
import traceback
from collections import Counter
from dataclasses import dataclass, field

from benchmarks.fuzzing.readers import READERS
from proofs_checks.kernel import Refusal
from symbolic.errors import InputError


class TooSlow(BaseException):
    pass


@dataclass
class Tally:
    """`faults` has the shortest input for each kind of exception and its place."""

    counts: Counter = field(default_factory=Counter)
    faults: dict = field(default_factory=dict)
    slowest: float = 0.0


def _interrupt(*_):
    raise TooSlow


def fuzz(name, seed, count, folder, *, most=3000, seconds=0):
    """With `seconds`, an input that takes more CPU time than that is a fault too."""
    reader, tally = READERS[name](random.Random(f"{name} {seed}"), most), Tally()
    signal.signal(signal.SIGPROF, _interrupt)
    for _ in range(count):
        given, start = reader.input(), time.process_time()
        try:
            try:
                signal.setitimer(signal.ITIMER_PROF, seconds)
                reader.read(given, folder)
            except (InputError, Refusal) as error:
                tally.counts["refused" if str(error).strip() else "faults"] += 1
            else:
                tally.counts["read"] += 1
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)
        except (Exception, TooSlow) as error:
            frames = [(it.filename, it.lineno) for it in traceback.extract_tb(error.__traceback__)]
            file, line = (
                Counter(reversed(frames)).most_common(1)[0][0]
                if isinstance(error, RecursionError)
                else frames[-1 - isinstance(error, TooSlow)]
            )
            place = f"{type(error).__name__} at {file}:{line}"
            tally.counts["faults"] += 1
            tally.faults[place] = min(given, tally.faults.get(place, given), key=len)
        tally.slowest = max(tally.slowest, time.process_time() - start)
    return tally
