"""A bundled file of claims, each read when it is first wanted: most runs want few, and start sooner for it."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import TypeVar

from symbolic.claims import Claim
from symbolic.text.reader import read

Value = TypeVar("Value")

_CLAIM = re.compile(r"^claim (\S+).*\n(?: .*\n)+", re.MULTILINE)


class OnDemand(Mapping[str, Value]):
    def __init__(self, names: Iterable[str], make: Callable[[str], Value]) -> None:
        self._names, self._make = dict.fromkeys(names), cache(make)

    def __getitem__(self, name: str) -> Value:
        if name not in self._names:
            raise KeyError(name)
        return self._make(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def catalogue(path: Path) -> Mapping[str, Claim]:
    """No claim may cite another, or have a blank line in it. A test compares each with the whole file's reading."""
    text = path.read_text(encoding="utf-8")
    found = {match[1]: match for match in _CLAIM.finditer(text)}

    def alone(name: str) -> Claim:
        above = _CLAIM.sub(lambda other: "\n" * other[0].count("\n"), text[: found[name].start()])
        [claim] = read(above + found[name][0], str(path)).claims
        return claim

    return OnDemand(found, alone)
