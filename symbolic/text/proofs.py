"""The `have` and `use` lines of a claim. They are hints to the search, and no part of what the claim says."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from lark import Token

from symbolic.claims import Claim, Informal, Statement, Use, Variable, quantified
from symbolic.errors import InputError, did_you_mean
from symbolic.terms import Term, apply, at_index, bind, instantiate, number, relation, variable
from symbolic.text.arguments import Arguments
from symbolic.text.building import Place
from symbolic.text.events import Tail, as_tail
from symbolic.text.expressions import INT, without_brackets
from symbolic.text.grammar import Node, Tree
from symbolic.text.names import spelt_out, unused_name, written_name
from symbolic.text.scope import CONSTANTS, Scope, UndeclaredName
from symbolic.text.sorts import unfolded

FALSE = relation(number(0), ">", number(0))
USES = ("use", "spend")


class Block(NamedTuple):
    """A statement, and the proof that is indented under it."""

    statement: Tree
    below: list[Block]


class _Have(NamedTuple):
    """`names` are those that its bound variables were written with."""

    statement: Statement
    names: list[str]


def leading_binders(formula: Term) -> tuple[list[Term], Term]:
    """Its leading `for`s, through their conditions, and what is left."""
    binders = []
    while formula.op in ("for", "all", "implies"):
        if formula.op != "implies":
            binders.append(formula)
        formula = formula.args[formula.op == "implies"]
    return binders, formula


def at_bound(formula: Term, values: Sequence[Term]) -> Term:
    """What is left under its leading `for`s, at these values."""
    left = list(values)
    while formula.op == "implies" or (left and formula.op in ("for", "all")):
        formula = formula.args[1] if formula.op == "implies" else at_index(formula.args[0], left.pop(0))
    return formula


def obtained_by(claim: Claim) -> list[Term]:
    """The binders of what the claim says exists."""
    if len(claim.goals) != 1 or claim.conclusions[0].op != "not":
        return []
    binders, rest = leading_binders(claim.conclusions[0].args[0])
    return binders if rest is FALSE else []


class Proof:
    def __init__(self, scope: Scope, claim: Claim, lemmas: Mapping[str, Claim | Informal]) -> None:
        self._scope, self._claim, self._lemmas = scope, claim, lemmas
        self._in_claim = {declared.term for declared in claim.variables}
        self._named = set(CONSTANTS)

    def attached(self, blocks: Sequence[Block], lets: Sequence[Tree]) -> Claim:
        """The claim with its proof. Of its own `let`s, only `lets` belong to the proof."""
        place, haves = self._scope.top, dict[str, _Have]()
        steps: list[Statement | Use] = []
        goals, shown = list(self._claim.goals), 0
        for block in blocks:
            if block.statement.data == "show":
                at = min(shown, len(goals) - 1)  # With `obtain`, all the `show`s are one goal.
                opened = self._opened(goals[at], block, place, haves).statement
                goals[at], shown = replace(opened, steps=goals[at].steps + opened.steps), shown + 1
            elif block.statement.data in ("have", "use") or block.statement in lets:
                place = self._read(block, place, haves, steps)
        assumptions = [replace(given, bound=self._bound(given.formula, [])[1]) for given in self._claim.assumptions]
        return replace(self._claim, assumptions=tuple(assumptions), goals=tuple(goals), steps=tuple(steps))

    def _read(self, block: Block, place: Place, haves: dict[str, _Have], steps: list[Statement | Use]) -> Place:
        """Add one line to `steps` and `haves`, and give the place of the next."""
        line, scope = block.statement, self._scope
        keyword, name = line.children[:2]
        if line.data == "let":
            meaning = scope.template(line, place) if line.children[2] else scope.defined(self._name(name), line, place)
            return place.naming(name, meaning)
        if line.data == "spend":
            raise place.error(
                keyword, "expected `spend` directly under a line of the form `P(...) >= ...` or `P(...) <= ...`"
            )
        if line.data == "use":
            use, place = self._use(line, place, haves)
            steps.append(use)
            return place
        if name in haves:
            earlier = haves[name].statement.position.line
            raise place.error(name, f"expected a new name, but `{name}` is the `have` on line {earlier}")
        statement = replace(scope.statement(line, place), name=str(name))
        self._require_known([statement.formula], keyword, place)
        haves[str(name)] = self._opened(statement, block, place, haves)
        steps.append(haves[name].statement)
        return place

    def _opened(self, statement: Statement, block: Block, place: Place, haves: Mapping[str, _Have]) -> _Have:
        names, bound = self._bound(statement.formula, list(_leading_names(block.statement.children[-1])))
        return _Have(self._proved(replace(statement, bound=bound), names, block.below, place, haves), names)

    def _proved(
        self,
        statement: Statement,
        names: Sequence[str],
        lines: Sequence[Block],
        place: Place,
        haves: Mapping[str, _Have],
    ) -> Statement:
        for name, term in zip(names, statement.bound, strict=True):
            place = place.naming(name, term)
        if any(it.statement.data == "spend" for it in lines) and (
            tail := as_tail(at_bound(statement.formula, statement.bound))
        ):
            return replace(statement, steps=self._spending(statement, tail, lines, place, haves), bounds_a_tail=True)
        steps: list[Statement | Use] = []
        in_sight = dict(haves)
        for below in lines:
            place = self._read(below, place, in_sight, steps)
        return replace(statement, steps=tuple(steps))

    def _spending(
        self, statement: Statement, tail: Tail, lines: Sequence[Block], place: Place, haves: Mapping[str, _Have]
    ) -> tuple[Statement | Use, ...]:
        """The `spend`s are read outside the binders, and the other lines inside, where the spent events hold."""
        laws = [unfolded(binder.args[1]) for binder in tail.binders]
        samples = [self._scope.placeholder(it.value, Term("type", it.args[1:], "outcome")) for it in tail.binders]
        inside = {it.value for it in (*tail.binders, *leading_binders(tail.event)[0])}
        spends, costs, events = [], [], [list[Term]() for _ in laws]
        for line in (it.statement for it in lines if it.statement.data == "spend"):
            use, spent = self._spent(line, place, haves, inside)
            if unfolded(spent.binders[0].args[1]) not in laws or spent.binders[1:]:
                raise place.error(
                    line, f"expected `{line.children[1]}` to be about one sample, of a law that this `P` has"
                )
            level, cost = laws.index(unfolded(spent.binders[0].args[1])), spent.cost
            for index in reversed(use.bound):
                cost = Term("sum", (bind(cost, index.term), *filter(None, (index.low, index.high))), index.name)
            spends.append(use)
            costs.append(cost)
            events[level].append(quantified(use.bound, at_index(spent.good_event, samples[level])))
        event = tail.good_event
        for sample in reversed(samples):
            event = at_index(event, sample)
        for sample, given in zip(samples[::-1], events[::-1], strict=True):
            condition = apply("and", *given) if given[1:] else next(iter(given), None)
            event = quantified((Variable(sample, statement.position),), event, condition)
        # Each line is known by its position, and these two have none of their own.
        at, beside = (replace(statement.position, column=statement.position.column + shift) for shift in (1, 2))
        budget = Statement(
            relation(apply("add", *costs) if costs[1:] else costs[0], "<=", tail.cost), at, (at,), "budget"
        )
        names, bound = self._bound(event, [])
        others = [it for it in lines if it.statement.data != "spend"]
        return (
            *spends,
            budget,
            self._proved(Statement(event, beside, (beside,), "event", bound), names, others, place, haves),
        )

    def _spent(self, line: Tree, place: Place, haves: Mapping[str, _Have], inside: Collection[str]) -> tuple[Use, Tail]:
        try:
            use, _ = self._use(Tree("use", [*line.children, None, None]), place, haves)
        except UndeclaredName as error:
            if error.name not in map(spelt_out, inside):
                raise
            message = (
                f"expected a value that is fixed before the sample is drawn, but `{error.name}` is bound inside `P`"
            )
            raise InputError(message, error.position, error.source_line) from None
        values = dict(use.values)
        if isinstance(use.lemma, Claim):
            shown = instantiate(unfolded(use.lemma.conclusions[-1]), values)
        else:
            shown = at_bound(use.lemma.formula, list(values.values()))
        if (tail := as_tail(shown)) is None:
            raise place.error(
                line, f"expected `{line.children[1]}` to show `P(...) >= ...` or `P(...) <= ...`; `use` it instead"
            )
        if not all(it.sort == "int" and it.low and it.high and not (it.low_open or it.high_open) for it in use.bound):
            raise place.error(line, "expected a finite family, as in `for j in 1..N`: each member must be paid for")
        return replace(use, is_spent=True), tail

    def _bound(self, formula: Term, written: list[str]) -> tuple[list[str], tuple[Term, ...]]:
        binders, _ = leading_binders(formula)
        names = [*written, *(binder.value for binder in binders[len(written) :])][: len(binders)]
        return names, tuple(self._new_bound(name, _type(binder)) for name, binder in zip(names, binders, strict=True))

    def _use(self, line: Tree, place: Place, haves: Mapping[str, _Have]) -> tuple[Use, Place]:
        keyword, name, given, _, declarations, _, written_condition = line.children
        bound, inside = list[Variable](), place
        if declarations:
            bound, inside = self._scope.declare(declarations, place, self._new_bound)
        condition = written_condition and self._scope.formula(written_condition, inside)
        arguments = Arguments(self._scope, name, given, inside)
        lemma: Claim | Statement
        if name in haves:
            lemma, binders = haves[name].statement, []
            values = arguments.of_have(lemma, haves[name].names, self._in_claim)
        elif name in self._lemmas:
            lemma = _usable(self._lemmas[name], name, place)
            values, binders = arguments.of_claim(lemma), obtained_by(lemma)
        else:
            advice = did_you_mean(name, [*haves, *self._lemmas])
            raise place.error(name, f"expected an earlier claim, fact or `have`, but `{name}` is none{advice}")
        limits = [part for declared in bound for part in (declared.term, *declared.limits)]
        self._require_known([*values.values(), *limits, *filter(None, [condition])], keyword, place)
        if binders and bound:
            raise place.error(declarations, f"expected no `for`: what `{name}` obtains would depend on its variables")
        obtained = [self._new(binder.value, instantiate(_type(binder), values)) for binder in binders]
        for binder, term in zip(binders, obtained, strict=True):
            place = place.naming(binder.value, term)
        position = place.source.position(keyword)
        return Use(lemma, position, tuple(values.items()), tuple(bound), condition, tuple(obtained)), place

    def _name(self, written: str) -> str:
        name = unused_name(str(written), self._named, self._scope.declarations)
        self._named.add(spelt_out(name))
        return name

    def _new(self, name: str, type_: Term) -> Term:
        term = variable(self._name(name), type_.value, type_.args)
        self._in_claim.add(term)
        return term

    def _new_bound(self, name: str, type_: Term) -> Term:
        term = self._new(name, type_)
        self._scope.bound.add(term)
        return term

    def _require_known(self, terms: Iterable[Term], keyword: Token, place: Place) -> None:
        """A variable that only the proof spoke of could lend it an empty range."""
        if strangers := sorted(written_name(part) for term in terms for part in term.variables - self._in_claim):
            message = f"expected only the claim's variables, but no `assume` or `show` mentions `{strangers[0]}`"
            raise place.error(keyword, f"{message}; bind it with `for`, or give it a value")


def _usable(lemma: Claim | Informal, name: Token, place: Place) -> Claim:
    if isinstance(lemma, Informal):
        raise place.error(name, f"expected a claim with a `show`, but `{name}` is informal; only `needs` can name it")
    if lemma.sought:
        raise place.error(name, f"expected a claim with no `find`; state `{name}` with the constant that it found")
    return lemma


def _type(binder: Term) -> Term:
    return binder.args[1] if binder.op == "for" else INT


def _leading_names(node: Node) -> Iterator[str]:
    while isinstance(node := without_brackets(node), Tree) and node.data == "for":
        for declaration in node.children[1].children[::2]:
            yield from (str(head.children[0]) for head in declaration.children[0].children[::2])
        node = node.children[-1]
