"""From the lines of one claim to what it says."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from lark import Token

from symbolic.claims import Claim, Informal, Sought, Statement, Variable
from symbolic.errors import LimitError, did_you_mean
from symbolic.terms import apply
from symbolic.text.building import Place
from symbolic.text.grammar import Node, Tree, descendants
from symbolic.text.labels import safe_label
from symbolic.text.limits import MAX_NESTING
from symbolic.text.names import spelt_out
from symbolic.text.proofs import FALSE, USES, Block, Proof, obtained_by
from symbolic.text.scope import Declaration, Scope, layered, plain_variable
from symbolic.text.source import Source
from symbolic.text.trials import tried_point


def nested(source: Source, lines: Sequence[tuple[int, Tree]], depth: int = 0) -> list[Block]:
    """Statements, from their indents and trees. Only a proof nests: other lines need not be aligned."""
    blocks, start = [], 0
    while start < len(lines):
        (indent, statement), end = lines[start], start + 1
        if depth > MAX_NESTING:
            message = f"proofs are nested deeper than the limit of {MAX_NESTING}"
            raise source.error(statement.children[0], message, LimitError)
        if statement.data == "import" or (depth and statement.data not in ("let", "have", *USES)):
            where = "in a proof" if depth else "under a claim"
            raise source.error(statement.children[0], f"expected no `{statement.data}` {where}; indent it less")
        while statement.data in ("have", "show") and end < len(lines) and lines[end][0] > indent:
            end += 1
        below = lines[start + 1 : end]
        if statement.data == "show" and not any(line.data in ("have", *USES) for _, line in below):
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
    elif statement.data == "find":
        yield plain_variable(source, statement.children[2])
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
    lemmas: Mapping[str, Claim | Informal],
) -> Claim:
    """The heading, filled in. `lemmas` are the claims that its proof may use."""
    said, scope, of_proof = stated(heading, source, blocks, shared, lemmas, Scope)
    return Proof(scope, said, lemmas).attached(blocks, of_proof)


def stated(
    heading: Claim,
    source: Source,
    blocks: Sequence[Block],
    shared: Mapping[str, Declaration],
    lemmas: Mapping[str, Claim | Informal],
    scope_type: type[Scope],
) -> tuple[Claim, Scope, list[Tree]]:
    """The claim without its proof, the scope that read it, and the `let`s that belong to the proof."""
    statements = [block.statement for block in blocks]
    of_goal, goal_names = _lets_about_obtained(statements, "obtain", lemmas)
    of_proof, _ = _lets_about_obtained(statements, "use", lemmas)
    local = declarations_in(source, (line for line in statements if line not in of_goal and line not in of_proof))
    scope = scope_type(source, layered(local, shared))
    for declaration in local.values():
        if not (declaration.is_let and declaration.parameters):
            scope.declared(declaration)
    for line in statements:
        if line.data == "spend":
            raise source.error(line.children[0], "expected `spend` to be indented under `show P(...) >= ...`")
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
    said = replace(said, labels=scope.labels((*said.hypotheses, *formulas)), sought=_sought(scope, said, statements))
    said = replace(said, needs=_needs(source, statements, lemmas))
    said = replace(said, tries=tuple(tried_point(said, line, source) for line in statements if line.data == "try"))
    return said, scope, of_proof


def _sought(scope: Scope, claim: Claim, statements: Sequence[Tree]) -> Sought | None:
    found, source = None, scope.top.source
    for keyword, direction, name in (line.children for line in statements if line.data == "find"):
        if found or claim.is_fact:
            raise source.error(keyword, "expected no `find` under a `fact`" if claim.is_fact else "expected one `find`")
        if direction not in ("least", "greatest"):
            raise source.error(direction, f"expected `least` or `greatest`, but found `{direction[:40]}`")
        found = Sought(scope.named(name, scope.top), str(direction))
        if not any(declared.term is found.term for declared in claim.variables):
            raise source.error(name, f"expected `{name}` in the claim, but no `assume` or `show` reaches it")
    return found


def build_informal(
    heading: Claim, source: Source, blocks: Sequence[Block], earlier: Mapping[str, Claim | Informal]
) -> Informal:
    statements = [block.statement for block in blocks]
    for keyword in (line.children[0] for line in statements):
        if heading.is_fact:
            raise source.error(keyword, "expected a `claim` above an informal statement: a `fact` needs a `show`")
        if keyword not in ("informal", "needs"):
            raise source.error(keyword, f"expected only `informal` and `needs` in this claim, but found `{keyword}`")
    text = " ".join(line.children[1][1:-1].strip() for line in statements if line.data == "informal")
    return Informal(heading.id, heading.title, text, _needs(source, statements, earlier), heading.position)


def _needs(
    source: Source, statements: Sequence[Tree], earlier: Mapping[str, Claim | Informal]
) -> tuple[Claim | Informal, ...]:
    names = dict.fromkeys(name for line in statements if line.data == "needs" for name in line.children[1::2])
    for name in (name for name in names if name not in earlier):
        raise source.error(
            name, f"expected an earlier claim or fact, but `{name}` is none{did_you_mean(name, earlier)}"
        )
    return tuple(earlier[name] for name in names)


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
    statements: Sequence[Tree], by: str, lemmas: Mapping[str, Claim | Informal]
) -> tuple[list[Tree], set[str]]:
    """The `let`s that mention what an `obtain` or a `use` above them declares, and all the names so declared."""
    lets, names = [], set[str]()
    for line in statements:
        if line.data == by == "obtain":
            heads = (node for node in descendants(line) if isinstance(node, Tree) and node.data == "head")
            names.update(spelt_out(str(head.children[0])) for head in heads)
        elif line.data == by == "use" and isinstance(lemma := lemmas.get(line.children[1]), Claim):
            names.update(spelt_out(binder.value) for binder in obtained_by(lemma))
        elif line.data == "let" and names and any(spelt_out(str(name)) in names for name in _names(line.children[-1])):
            lets.append(line)
            names.add(spelt_out(str(line.children[1])))
    return lets, names


def _names(root: Node) -> Iterator[Token]:
    return (node for node in descendants(root) if isinstance(node, Token) and node.type == "NAME")
