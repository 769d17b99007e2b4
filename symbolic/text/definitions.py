"""A file's own `let`s, as things to print and evaluate."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from symbolic.claims import Definition
from symbolic.errors import InputError, LimitError
from symbolic.terms import Term
from symbolic.text.names import spelt_out
from symbolic.text.scope import CONSTANTS, Declaration, Scope, UndeclaredName, layered, parameter_names, plain_variable


class Definitions:
    """Every file-level declaration is checked, whether or not a claim uses it. Some faults show only at the end."""

    def __init__(self) -> None:
        self._found: list[Definition] = []
        self._templates: list[str] = []
        self._errors: list[InputError] = []
        self._has_failed = False  # Later `let`s are then left alone, since each could be as costly.

    def add(self, run: Iterable[Declaration], scope: Scope) -> None:
        for declaration in run:
            definition = None
            try:
                definition = None if declaration.is_let and self._has_failed else _definition(scope, declaration)
            except InputError as error:
                self._errors.append(error.with_traceback(None))
                self._has_failed |= not isinstance(error, UndeclaredName)
            if definition:
                self._found.append(definition)
            elif declaration.is_let:
                self._templates.append(str(declaration.name))

    def finished(self, declared: Collection[str], any_skipped: bool) -> tuple[tuple[Definition, ...], tuple[str, ...]]:
        """The `let`s, and the names of those that have no meaning outside a claim."""
        for error in self._errors:
            # A `let` may speak of a name that each claim declares for itself.
            is_excused = isinstance(error, UndeclaredName) and error.name in declared
            if not is_excused and not (isinstance(error, LimitError) and any_skipped):
                raise error
        return tuple(self._found), tuple(self._templates)


def _definition(scope: Scope, declaration: Declaration) -> Definition | None:
    name, source, args = declaration.name, declaration.source, list[Term]()
    if declaration.is_let and declaration.parameters:
        # A parameter has no type of its own. It is taken to be the variable of that name, or else real.
        names = parameter_names(declaration.parameters, scope.top)
        reals = {
            spelt_out(str(name)): plain_variable(source, name)
            for name in names
            if spelt_out(str(name)) not in CONSTANTS
        }
        scope = Scope(source, layered(scope.declarations, reals))
        try:
            args = [scope.named(parameter, scope.top) for parameter in names]
            body = scope.applied(name, args, names, scope.top)
        except InputError as error:
            if type(error) is not InputError or "depends on itself" in error.message:
                raise
            return None
        if any(arg.op != "var" for arg in args):
            return None
    else:
        body = scope.declared(declaration)
        if not declaration.is_let:
            return None
        body = body.args[0] if body.op == "let" else body
    if len(shape := scope.shape(body)) == 1 and shape[0].value != "bool":
        return None
    term = Term("let", (body,), str(name))
    return Definition(term, scope.variables([term]), source.position(name), tuple(args), scope.labels([term, *args]))
