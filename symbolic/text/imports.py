"""What a file offers to those that import it, and how that is found."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from lark import Token

from symbolic.claims import Claim, Informal, Position
from symbolic.errors import InputError, did_you_mean
from symbolic.text.grammar import descendants
from symbolic.text.limits import MAX_NESTING
from symbolic.text.scope import BUILT_IN, CONSTANTS, Declaration
from symbolic.text.source import Source, file_text

LIBRARY = Path(__file__).parents[2] / "bounds" / "library"

_modules: dict[str, Module] = {}


class Module:
    """The declarations and claims in force in a text, as it is read. Without `reader` it may import nothing."""

    def __init__(self, source: Source, reader: Callable[[Module], object] | None, importers: tuple[str, ...] = ()):
        self.source = source
        self.declarations: dict[str, Declaration] = {}
        self.claims: dict[str, Claim | Informal] = {}
        self.reading: Any = None  # What `reader` made of it, if it was read `at` a path.
        self._reader, self._importers = reader, importers
        self._positions: dict[str, Position] = {}
        self._bundled: set[str] = set()  # The ids that stand for claims of a bundled library.
        self._texts: dict[str, str] = {}  # Of the files that it was read from.

    def reserve(self, name: str, position: Position, at: Token) -> None:
        """An id names one claim, though that may be imported along two ways.

        A bundled library gives way, so that its gaining a lemma never breaks a file.
        """
        if name in self._bundled:
            self._bundled.remove(name)
            del self._positions[name], self.claims[name]
        earlier = self._positions.setdefault(name, position)
        if earlier != position:
            where = f"on line {earlier.line}" if earlier.file == self.source.file else f"at {earlier}"
            also = "" if position.file == self.source.file else f", and another at {position}"
            raise self.source.error(at, f"expected a new id, but `{name}` is the claim {where}{also}")

    def bring(self, quoted: Token) -> None:
        """The importer's own declarations stay. Two imported ones that differ are refused where the name is used."""
        module = self._imported(quoted)
        self._texts |= module._texts
        for name, claim in module.claims.items():
            is_bundled = name in module._bundled or (module._is_library and not self._is_library)
            if is_bundled and name in self._positions:
                continue
            self.reserve(name, claim.position, quoted)
            self.claims[name] = claim
            if is_bundled:
                self._bundled.add(name)
        for key, declaration in module.declarations.items():
            if key in module.source.redefined:
                continue
            earlier = self.declarations.setdefault(key, declaration)
            if earlier.source is not self.source and (declaration.rival or _words(earlier) != _words(declaration)):
                rival = declaration.rival or declaration.source.position(declaration.name)
                self.declarations[key] = replace(earlier, rival=rival)

    @cached_property
    def _is_library(self) -> bool:
        return os.path.dirname(self.source.file) == os.path.realpath(LIBRARY)

    def _imported(self, quoted: Token) -> Module:
        if self._reader is None:
            raise self.source.error(quoted, "expected no `import` here: this text must stand alone")
        path = self._path(quoted)
        chain = (*self._importers, os.path.realpath(self.source.file))
        if path in chain:
            circle = " -> ".join(map(os.path.basename, (*chain[chain.index(path) :], path)))
            raise self.source.error(quoted, f"expected no circle of imports, but found {circle}")
        if len(chain) > MAX_NESTING:
            raise self.source.error(quoted, f"expected imports nested at most {MAX_NESTING} deep")
        return Module.at(path, self._reader, chain)

    @staticmethod
    def at(path: str, reader: Callable[[Module], object], importers: tuple[str, ...] = ()) -> Module:
        """That of a real path. It is read again only once it, or a file that it imports, has changed."""
        if path not in _modules or not _modules[path]._is_current():
            text = file_text(path)
            module = Module(Source(text, path), reader, importers)
            module._texts[path] = text
            module.reading = reader(module)
            for key, declaration in module.declarations.items():
                if key in CONSTANTS or (key in BUILT_IN and declaration.parameters):
                    module.source.redefined.add(key)
            _modules[path] = module
        return _modules[path]

    def _path(self, quoted: Token) -> str:
        name = quoted[1:-1]
        if name.endswith(".bounds"):
            path = os.path.join(os.path.dirname(self.source.file), name)
            if not os.path.isfile(path):
                raise self.source.error(quoted, f"expected a file to import, but there is no {path!r}")
            return os.path.realpath(path)
        if not re.fullmatch(r"[\w-]+", name) or not os.path.isfile(LIBRARY / f"{name}.bounds"):
            names = sorted(path.stem for path in LIBRARY.glob("*.bounds"))
            message = f"expected a file that ends in `.bounds`, or a library ({', '.join(names)})"
            raise self.source.error(quoted, message + did_you_mean(name, names))
        return os.path.realpath(LIBRARY / f"{name}.bounds")

    def _is_current(self) -> bool:
        try:
            return all(file_text(path) == text for path, text in self._texts.items())
        except InputError:
            return False


def _words(declaration: Declaration) -> list[str]:
    """What it says of its name, without the other names that share its line."""
    parts = (declaration.parameters, *declaration.statement.children[1:])
    return [str(node) for part in parts if part for node in descendants(part) if isinstance(node, Token)]
