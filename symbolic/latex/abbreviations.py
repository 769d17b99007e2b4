"""A claim as it is displayed: with its `let`s by name, and their definitions beside it."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from itertools import count
from typing import NamedTuple

from symbolic.claims import Claim, Definition, links
from symbolic.latex.displays import DisplaySetter
from symbolic.latex.marking import SIZE, Mark, Parameter, marked, unmarked
from symbolic.terms import Term, apply, bind, rewrite, subterms, variable
from symbolic.text.events import as_tail

_ANY = Term("type", (), "real")  # A parameter has no type of its own, and none is shown.


class Abbreviation(NamedTuple):
    """`body` has a `lambda` for each parameter."""

    name: Term
    body: Term
    is_formula: bool


class Abbreviations:
    """Its terms are only for typesetting. A formula stays written out unless its source means just the same."""

    def __init__(self, subject: Claim | Definition) -> None:
        self._marked = {unmarked(it): it for whole in marked(subject) for it in (*links(_opened(whole)), whole)}
        self._defined: dict[Term, Abbreviation] = {}
        self._names: dict[Term, Term] = {}
        self._has_one_size = _has_one_size(self._marked.values())
        self._labels = dict(subject.labels)
        everyone = [each for declared in subject.variables for each in (declared, *declared.parameters)]
        self._roots = [each.term for each in everyone]
        for part in (part for each in everyone for part in (*each.term.args, each.low, each.high) if part):
            self.named(part)

    def named(self, term: Term) -> Term:
        """An assumption, or the body of a definition."""
        self._roots.append(self._pruned(self._marked.get(unmarked(term), term)))
        return self._roots[-1]

    def shown(self, formula: Term) -> Term:
        """A goal or one of its links. If it is all one name, what that stands for."""
        self._roots.append(self._pruned(_opened(self._marked.get(unmarked(formula), formula))))
        return self._roots[-1]

    def definitions(self) -> list[Abbreviation]:
        """Of the names in the terms so far, each after those that it uses, and quantities before conditions."""
        late: set[Term] = set()
        for it in self._defined.values():
            if it.is_formula or it.body.variables & late:
                late.add(it.name)
        return sorted(self._defined.values(), key=lambda it: it.name in late)

    def setter(self, *others: Term) -> DisplaySetter:
        """For the terms so far, and their definitions."""
        defining = (part for it in self._defined.values() for part in (it.name, it.body))
        return DisplaySetter(*others, *self._roots, *defining, labels=sorted(self._labels.items()))

    def _pruned(self, root: Term, is_definition: bool = False) -> Term:
        def replacement(term: Term, _: int) -> Term | None:
            if term.op != "let":
                return term if term.op == "var" else None
            if term.value == SIZE:
                size, sample = (self._pruned(arg, is_definition) for arg in term.args)
                return apply("abs", sample) if is_definition and not self._has_one_size else size
            if isinstance(term.value, Parameter):
                return variable(term.value) if is_definition else self._pruned(term.args[0])
            args = (self._pruned(arg, is_definition) for arg in term.args[1:])
            return reduce(lambda call, arg: apply("call", call, arg), args, self._name(term))

        return rewrite(root, replacement)

    def _name(self, let: Term) -> Term:
        if let in self._names:
            return self._names[let]
        mark = let.value if isinstance(let.value, Mark) else Mark(let.value, "", (), False)
        body = self._pruned(let.args[0], is_definition=True)
        for parameter in reversed(mark.parameters):
            body = Term("lambda", (bind(body, variable(Parameter(parameter))), _ANY), parameter)
        # What a body means can turn on the types of its arguments. Each meaning has a name of its own.
        for primes in count():
            name = variable(mark.name + "'" * primes)
            first = self._defined.setdefault(name, Abbreviation(name, body, mark.is_formula))
            if unmarked(first.body) is unmarked(body):
                break
        if label := self._labels.get(mark.name, mark.label):
            self._labels[name.value.name] = f"{{{label}}}" + "'" * primes if primes else label
        self._names[let] = name
        return name


def _has_one_size(roots: Iterable[Term]) -> bool:
    """Whether a definition can name the size of its sample: there is just one, and it is no parameter."""
    parts = list(subterms(*roots))
    is_given = any(it.op == "draws" and isinstance(it.args[1].value, Parameter) for it in parts)
    return not is_given and len({it.args[0] for it in parts if it.value == SIZE}) < 2


def _opened(formula: Term) -> Term:
    """Without a name that covers it all, or that covers a conjunct which bounds a probability."""
    while isinstance(formula.value, Mark | Parameter):
        formula = formula.args[0]
    if formula.op != "and":
        return formula
    return apply("and", *(_opened(part) if as_tail(unmarked(part)) else part for part in formula.args))
