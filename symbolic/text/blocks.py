"""From the lines of one claim to what it says."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from lark import Token

from symbolic.claims import Claim, Statement, Variable
from symbolic.errors import LimitError
from symbolic.terms import apply
from symbolic.text.expressions import Place
from symbolic.text.grammar import Node, Tree, descendants
from symbolic.text.labels import safe_label
from symbolic.text.limits import MAX_NESTING
from symbolic.text.names import spelt_out
from symbolic.text.proofs import FALSE, Block, Proof, obtained_by
from symbolic.text.scope import Declaration, Scope
from symbolic.text.source import Source


def nested(source: Source, lines: Sequence[tuple[int, Tree]], depth: int = 0) -> list[Block]:
    """Statements, from their indents and trees. Only a proof nests: other lines need not be aligned."""
    blocks, start = [], 0
    while start < len(lines):
        (indent, statement), end = lines[start], start + 1
        if depth > MAX_NESTING:
            message = f"proofs are nested deeper than the limit of {MAX_NESTING}"
            raise source.error(statement.children[0], message, LimitError)
        if statement.data == "import" or (depth and statement.data not in ("let", "have", "use")):
            where = "in a proof" if depth else "under a claim"
            raise source.error(statement.children[0], f"expected no `{statement.data}` {where}; indent it less")
        while statement.data in ("have", "show") and end < len(lines) and lines[end][0] > indent:
            end += 1
        below = lines[start + 1 : end]
        if statement.data == "show" and not any(line.data in ("have", "use") for _, line in below):
            below = []
        blocks.append(Block(statement, nested(source, below, depth + 1)))
        start += 1 + len(below)
    return blocks


def declarations_in(source: Source, statements: Iterable[Tree]) -> dict[str, Declaration]:
    declarations: dict[str, Declaration] = {}
    for statement in statements:
        for declaration in _declarations(source, statement):
            name = declaration.name
            earlier = declarations.setdefault(spelt_out(str(name)), declaration).name
            if earlier is not name:
                raise source.error(name, f"expected a new name, but `{earlier}` is declared on line {earlier.line}")
    return declarations


def _declarations(source: Source, statement: Tree) -> Iterator[Declaration]:
    if statement.data == "let":
        _, name, parameters, label, _, _ = statement.children
        yield Declaration(name, statement, source, parameters, _label(source, label))
    elif statement.data == "var":
        for head in statement.children[1].children[0].children[::2]:
            name, _, parameters, _, label = head.children
            yield Declaration(name, statement.children[1], source, parameters, _label(source, label))


def _label(source: Source, quoted: Token | None) -> str:
    if quoted is None:
        return ""
    try:
        return safe_label(quoted[1:-1])
    except ValueError as error:
        raise source.error(quoted, str(error)) from None


def build_claim(
    heading: Claim,
    source: Source,
    blocks: Sequence[Block],
    shared: Mapping[str, Declaration],
    lemmas: Mapping[str, Claim],
) -> Claim:
    """The heading, filled in. `lemmas` are the claims that its proof may use."""
    statements = [block.statement for block in blocks]
    of_goal, goal_names = _lets_about_obtained(statements, "obtain", lemmas)
    of_proof, _ = _lets_about_obtained(statements, "use", lemmas)
    local = declarations_in(source, (line for line in statements if line not in of_goal and line not in of_proof))
    scope = Scope(source, {**shared, **local})
    for declaration in local.values():
        if not (declaration.is_let and declaration.parameters):
            scope.declared(declaration)
    for line in statements:
        if heading.is_fact and (line.data in ("have", "use") or any(b.below for b in blocks if b.statement is line)):
            raise source.error(line.children[0], "expected no proof under a `fact`; make it a `claim`")
        if line.data in ("assume", "var") or (line.data == "let" and line not in of_goal and line not in of_proof):
            for name in _names(line):
                if spelt_out(str(name)) in goal_names:
                    raise source.error(name, f"expected `{name}` only in what is shown, below its `obtain`")

    assumptions = [scope.statement(line, scope.top) for line in statements if line.data == "assume"]
    goals = _goals(scope, statements, of_goal)
    formulas = [statement.formula for statement in (*assumptions, *goals)]
    variables = scope.variables(formulas)
    said = replace(heading, variables=variables, assumptions=tuple(assumptions), goals=tuple(goals))
    said = replace(said, labels=scope.labels((*said.hypotheses, *formulas)))
    return Proof(scope, said, lemmas).attached(blocks, of_proof)


def _goals(scope: Scope, statements: Sequence[Tree], lets: Sequence[Tree]) -> list[Statement]:
    """One for each `show`. With `obtain` there is one in all: that not every such value fails to meet them."""
    obtains = [line for line in statements if line.data == "obtain"]
    place, obtained = scope.top, list[Variable]()
    for line in statements:
        if line in obtains:
            variables, place = scope.declare(line.children[1], place, scope.placeholder)
            obtained += variables
        elif line in lets:
            place = _with_let(scope, line, place)
    goals = [scope.statement(line, place) for line in statements if line.data == "show"]
    if not obtains:
        return goals
    shown = apply("and", *(goal.formula for goal in goals)) if goals[1:] else goals[0].formula
    formula = scope.build("not", [scope.quantify(obtained, shown, FALSE, obtains[0], place)], obtains, place)
    return [Statement(formula, goals[0].position, (goals[0].position,))]


def _with_let(scope: Scope, let: Tree, place: Place) -> Place:
    """It speaks of a bound variable, so it is written out."""
    _, name, parameters, _, _, body = let.children
    return place.naming(name, scope.template(let, place) if parameters else scope.value(body, place))


def _lets_about_obtained(
    statements: Sequence[Tree], by: str, lemmas: Mapping[str, Claim]
) -> tuple[list[Tree], set[str]]:
    """The `let`s that mention what an `obtain` or a `use` above them declares, and all the names so declared."""
    lets, names = [], set[str]()
    for line in statements:
        if line.data == by == "obtain":
            heads = (node for node in descendants(line) if isinstance(node, Tree) and node.data == "head")
            names.update(spelt_out(str(head.children[0])) for head in heads)
        elif line.data == by == "use" and line.children[1] in lemmas:
            names.update(spelt_out(binder.value) for binder in obtained_by(lemmas[line.children[1]]))
        elif line.data == "let" and names and any(spelt_out(str(name)) in names for name in _names(line.children[-1])):
            lets.append(line)
            names.add(spelt_out(str(line.children[1])))
    return lets, names


def _names(root: Node) -> Iterator[Token]:
    return (node for node in descendants(root) if isinstance(node, Token) and node.type == "NAME")
