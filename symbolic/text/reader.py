"""From a text to a document: which statements belong to which claim, and what is in force there."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, field

from lark import Token

from symbolic.claims import Claim, Definition, Document, Position, Statement
from symbolic.errors import LimitError
from symbolic.terms import Term
from symbolic.text.grammar import Tree, parse
from symbolic.text.names import spelt_out
from symbolic.text.scope import Declaration, Scope, UndeclaredName
from symbolic.text.source import Source, file_text
from symbolic.text.tokens import Line, all_tokens, statement_lines


@dataclass(frozen=True)
class Skipped:
    """A claim that is past one of the reader's limits."""

    id: str
    title: str
    position: Position
    error: LimitError


@dataclass
class _Section:
    """A run of file-level statements, then a claim with its own. Only the last section has no claim."""

    shared: list[Line] = field(default_factory=list)
    heading: Line | None = None
    local: list[Line] = field(default_factory=list)


def read(text: str, file: str = "<text>") -> Document:
    document, skipped = read_within_limits(text, file)
    if skipped:
        raise skipped[0].error
    return document


def read_file(path: str | os.PathLike[str]) -> Document:
    return read(file_text(path), os.fspath(path))


def read_constant(text: str, file: str = "<value>") -> Term:
    """A scalar term without variables, such as `sqrt(log(2)/100)`."""
    source = Source(text, file)
    try:
        return Scope(source, {}).scalar(parse(source, all_tokens(source), "formula"))
    except UndeclaredName as error:
        message = f"expected a constant such as `1/2` or `sqrt(2)`, but found the name `{error.name[:40]}`"
        raise UndeclaredName(message, error.position, error.source_line) from None


def read_within_limits(text: str, file: str = "<text>") -> tuple[Document, tuple[Skipped, ...]]:
    """Like `read`, but a claim that is past a limit is set aside, so that it does not cost the others."""
    source = Source(text, file)
    shared: dict[str, Declaration] = {}
    runs: list[tuple[dict[str, Declaration], Scope]] = []
    declared_anywhere: set[str] = set()
    ids: dict[str, Token] = {}
    claims: list[Claim] = []
    skipped: list[Skipped] = []
    for section in _sections(source):
        if section.shared:
            run = declarations_in(source, (parse(source, line.tokens, "statement") for line in section.shared))
            shared = shared | run
            runs.append((run, Scope(source, shared)))
            declared_anywhere.update(run)
        if section.heading is None:
            continue
        keyword, name, quoted = parse(source, section.heading.tokens, "statement").children
        if ids.setdefault(str(name), name) is not name:
            raise source.error(name, f"expected a new id, but `{name}` is the claim on line {ids[str(name)].line}")
        title = str(quoted[1:-1]) if quoted else ""
        try:
            statements = [parse(source, line.tokens, "statement") for line in section.local]
            local = declarations_in(source, statements)
            declared_anywhere.update(local)
            if not any(statement.data == "show" for statement in statements):
                raise source.error(name, f"expected an indented `show` under the claim `{name}`")
            scope = Scope(source, shared | local)
            for declaration in local.values():
                scope.declared(declaration)
            claims.append(build_claim(scope, str(name), title, statements, source.position(keyword)))
        except LimitError as error:
            skipped.append(Skipped(str(name), title, source.position(keyword), error))
    definitions = _definitions(source, runs, declared_anywhere, any_skipped=bool(skipped))
    return Document(file, definitions, tuple(claims)), tuple(skipped)


def build_claim(scope: Scope, name: str, title: str, statements: Iterable[Tree], position: Position) -> Claim:
    stated: dict[str, list[Statement]] = {"assume": [], "show": []}
    for statement in statements:
        if statement.data in stated:
            stated[statement.data].append(scope.statement(*statement.children))
    variables = scope.variables(statement.formula for statement in stated["assume"] + stated["show"])
    return Claim(name, title, variables, tuple(stated["assume"]), tuple(stated["show"]), position)


def _sections(source: Source) -> list[_Section]:
    sections = [_Section()]
    for line in statement_lines(source):
        keyword = line.tokens[0]
        previous = sections[-2] if len(sections) > 1 else None
        is_under_claim = previous is not None and previous.heading is not None and line.indent > previous.heading.indent
        if keyword == "claim":
            sections[-1].heading = line
            sections.append(_Section())
        elif previous and is_under_claim and not sections[-1].shared:
            previous.local.append(line)
        elif is_under_claim:
            ended_by = sections[-1].shared[0].tokens
            parse(source, ended_by, "statement")
            message = f"expected a `claim` above this indented line: the last one ends at line {ended_by[0].line}"
            raise source.error(keyword, f"{message}, which is not indented")
        elif keyword in ("assume", "show"):
            raise source.error(keyword, f"expected `{keyword}` to be indented under a `claim`")
        else:
            sections[-1].shared.append(line)
    return sections


def declarations_in(source: Source, statements: Iterable[Tree]) -> dict[str, Declaration]:
    declarations: dict[str, Declaration] = {}
    for statement in statements:
        if statement.data not in ("var", "let"):
            continue
        names = statement.children[1]
        for name in names.children[::2] if statement.data == "var" else [names]:
            earlier = declarations.setdefault(spelt_out(str(name)), Declaration(name, statement)).name
            if earlier is not name:
                raise source.error(name, f"expected a new name, but `{earlier}` is declared on line {earlier.line}")
    return declarations


def _definitions(
    source: Source, runs: list[tuple[dict[str, Declaration], Scope]], declared_anywhere: set[str], any_skipped: bool
) -> tuple[Definition, ...]:
    """The file-level `let`s. Every file-level declaration is checked here, whether or not a claim uses it."""
    definitions = []
    for run, scope in runs:
        for declaration in run.values():
            try:
                term = scope.declared(declaration)
                if term.op == "let":
                    definitions.append(Definition(term, scope.variables([term]), source.position(declaration.name)))
            except UndeclaredName as error:
                # It may speak of a name that each claim declares for itself. It then has no meaning of its own.
                if error.name not in declared_anywhere:
                    raise
            except LimitError:
                if not any_skipped:
                    raise
    return tuple(definitions)
