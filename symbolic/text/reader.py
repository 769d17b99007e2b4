"""From a text to a document: which statements belong to which claim, and what is in force there."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from symbolic.claims import Claim, Definition, Document, Informal, Position
from symbolic.errors import LimitError
from symbolic.terms import Term
from symbolic.text.blocks import build_claim, build_informal, declarations_in, nested
from symbolic.text.definitions import Definitions
from symbolic.text.grammar import UNDER_A_CLAIM, parse
from symbolic.text.imports import LIBRARY, Module
from symbolic.text.proofs import USES
from symbolic.text.scope import Scope, UndeclaredName
from symbolic.text.source import Source, file_text
from symbolic.text.tables import is_table, read_rows, table
from symbolic.text.tokens import Line, all_tokens, statement_lines


@dataclass(frozen=True)
class Skipped:
    """A claim or a file-level declaration that is past one of the reader's limits."""

    id: str
    title: str
    position: Position
    error: LimitError
    is_claim: bool = True


@dataclass
class _Section:
    """A run of file-level statements, then a claim with its own. Only the last section has no claim."""

    shared: list[Line] = field(default_factory=list)
    heading: Line | None = None
    local: list[Line] = field(default_factory=list)


def read(text: str, file: str = "<text>", *, imports: bool = False) -> Document:
    """It opens no file unless `imports` allows that."""
    return _whole(*read_within_limits(text, file, imports=imports))


def read_file(path: str | os.PathLike[str]) -> Document:
    return _whole(*read_file_within_limits(path))


def _whole(document: Document, skipped: tuple[Skipped, ...]) -> Document:
    if skipped:
        raise skipped[0].error
    return document


def read_constant(text: str, file: str = "<value>") -> Term:
    """A number or a matrix without variables, such as `sqrt(log(2)/100)` or `[1, 1/2]`, or a function."""
    source = Source(text, file)
    scope = Scope(source, {})
    try:
        tokens = all_tokens(source)
        if tokens[:2] == ["function", "("]:
            _, _, declarations, _, _, body = parse(source, tokens, "function").children
            parameters, inside = scope.declare(declarations, scope.top, scope.placeholder)
            return scope.function_of([it.term for it in parameters], scope.value(body, inside), body, inside)
        tree = parse(source, tokens, "formula")
        return table(read_rows(tree, scope, scope.top)) if is_table(tree) else scope.term(tree, scope.top)
    except UndeclaredName as error:
        if error.message.startswith("expected a function"):
            raise
        message = f"expected a constant such as `1/2` or `sqrt(2)`, but found the name `{error.name[:40]}`"
        raise UndeclaredName(message, error.position, error.source_line) from None


def read_term(text: str, path: str | os.PathLike[str], origin: str) -> Definition:
    """A scalar in the names that are in force at the end of a file. Messages say that it stands in `origin`."""
    module = Module(Source(file_text(path), os.fspath(path)), _read)
    _read(module)
    source = Source(text, origin)
    scope = Scope(source, module.declarations)
    tree = parse(source, all_tokens(source), "formula")
    term = scope.fitted(scope.term(tree, scope.top), Term("type", (), "real"), "here", tree, scope.top)
    return Definition(Term("let", (term,), "target"), scope.variables([term]), Position(origin, 1))


def read_within_limits(
    text: str, file: str = "<text>", *, imports: bool = True, build: Callable[..., Claim] = build_claim
) -> tuple[Document, tuple[Skipped, ...]]:
    """For a user's file. A claim or a `let` that is past a limit is set aside, so that it does not cost the others.

    `build` makes each of the text's own claims, and none that it imports.
    """
    return _read(Module(Source(text, file), _read if imports else None), build)


def read_file_within_limits(path: str | os.PathLike[str]) -> tuple[Document, tuple[Skipped, ...]]:
    """The bundled files import one another, so each is read once: for that, and for this."""
    file = os.fspath(path)
    if file != os.path.realpath(file) or LIBRARY not in Path(file).parents:
        return read_within_limits(file_text(file), file)
    document, skipped = Module.at(file, _read).reading
    return document, skipped


def _read(module: Module, build: Callable[..., Claim] = build_claim) -> tuple[Document, tuple[Skipped, ...]]:
    source = module.source
    lets = Definitions()
    declared_anywhere: set[str] = set()
    claims: list[Claim] = []
    informal: list[Informal] = []
    skipped: dict[str, Skipped] = {}
    for section in _sections(source):
        if section.shared:
            statements = [parse(source, line.tokens, "statement") for line in section.shared]
            for statement in statements:
                if statement.data == "import":
                    module.bring(statement.children[1])
            run = declarations_in(source, statements)
            module.declarations.update(run)
            lets.add(run.values(), source, module.declarations)
        if section.heading is None:
            continue
        keyword, name, quoted = parse(source, section.heading.tokens, "statement").children
        title, position = str(quoted[1:-1]) if quoted else "", source.position(keyword)
        module.reserve(str(name), position, name)
        try:
            lines = [(line.indent, parse(source, line.tokens, "statement")) for line in section.local]
            blocks = nested(source, lines)
            declared_anywhere.update(declarations_in(source, (block.statement for block in blocks)))
            for _, line in lines:
                for cited in line.children[1::2] if line.data == "needs" else line.children[1:2] * (line.data in USES):
                    if cited in skipped:
                        raise skipped[cited].error
            heading = Claim(str(name), title, (), (), (), position, is_fact=keyword == "fact")
            kinds = {block.statement.data for block in blocks}
            if "informal" in kinds:
                informal.append(build_informal(heading, source, blocks, module.claims))
            elif "show" in kinds:
                claims.append(build(heading, source, blocks, module.declarations, module.claims))
            else:
                raise source.error(name, f"expected an indented `show` under the {keyword} `{name}`")
            module.claims[str(name)] = informal[-1] if "informal" in kinds else claims[-1]
        except LimitError as error:
            skipped[str(name)] = Skipped(str(name), title, position, error)
    definitions, templates = lets.finished(declared_anywhere.union(module.declarations))
    unread = (Skipped(str(it.name), "", source.position(it.name), error, False) for it, error in lets.past_limits)
    return Document(source.file, definitions, tuple(claims), templates, tuple(informal)), (*skipped.values(), *unread)


def _sections(source: Source) -> list[_Section]:
    sections = [_Section()]
    for line in statement_lines(source):
        keyword = line.tokens[0]
        previous = sections[-2] if len(sections) > 1 else None
        is_under_claim = previous is not None and previous.heading is not None and line.indent > previous.heading.indent
        if keyword in ("claim", "fact"):
            sections[-1].heading = line
            sections.append(_Section())
        elif previous and is_under_claim and not sections[-1].shared:
            previous.local.append(line)
        elif is_under_claim:
            ended_by = sections[-1].shared[0].tokens
            parse(source, ended_by, "statement")
            message = f"expected a `claim` above this indented line: the last one ends at line {ended_by[0].line}"
            raise source.error(keyword, f"{message}, which is not indented")
        elif keyword in UNDER_A_CLAIM:
            raise source.error(keyword, f"expected `{keyword}` to be indented under a `claim`")
        else:
            sections[-1].shared.append(line)
    return sections
