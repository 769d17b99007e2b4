"""A claim as it is displayed: with its `let`s by name, and their definitions beside it."""

from __future__ import annotations

from functools import reduce
from typing import NamedTuple

from symbolic.claims import Claim, Definition, links
from symbolic.latex.displays import DisplaySetter
from symbolic.latex.marking import Mark, Parameter, marked, unmarked
from symbolic.terms import Term, apply, bind, rewrite, variable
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
            if isinstance(term.value, Parameter):
                return variable(term.value) if is_definition else self._pruned(term.args[0])
            args = (self._pruned(arg, is_definition) for arg in term.args[1:])
            return reduce(lambda call, arg: apply("call", call, arg), args, self._name(term))

        return rewrite(root, replacement)

    def _name(self, let: Term) -> Term:
        mark = let.value if isinstance(let.value, Mark) else Mark(let.value, "", (), False)
        name = variable(mark.name)
        if name not in self._defined:
            body = self._pruned(let.args[0], is_definition=True)
            for parameter in reversed(mark.parameters):
                body = Term("lambda", (bind(body, variable(Parameter(parameter))), _ANY), parameter)
            self._defined[name] = Abbreviation(name, body, mark.is_formula)
            self._labels |= {mark.name: mark.label} if mark.label else {}
        return name


def _opened(formula: Term) -> Term:
    """Without a name that covers it all, or that covers a conjunct which bounds a probability."""
    while isinstance(formula.value, Mark | Parameter):
        formula = formula.args[0]
    if formula.op != "and":
        return formula
    return apply("and", *(_opened(part) if as_tail(unmarked(part)) else part for part in formula.args))
