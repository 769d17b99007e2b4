"""The exit codes."""

from collections.abc import Sequence

from bounds.results import Result

ALL_PROVED, SOME_FAIL, BAD_INPUT, SOME_UNKNOWN = range(4)


def exit_code(results: Sequence[Result]) -> int:
    verdicts = {result.verdict for result in results if not (result.fact and result.verdict == "unknown")}
    verdicts = verdicts.union(line.verdict for result in results for line in result.lines or ()) - {"proved"}
    return ALL_PROVED if not verdicts else SOME_UNKNOWN if verdicts == {"unknown"} else SOME_FAIL
