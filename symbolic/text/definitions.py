"""A file's own `let`s, as things to print and evaluate."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence

from lark import Token

from symbolic.claims import Definition
from symbolic.errors import InputError, LimitError
from symbolic.terms import Term
from symbolic.text.building import Place
from symbolic.text.names import spelt_out
from symbolic.text.scope import CONSTANTS, Declaration, Scope, UndeclaredName, layered, parameter_names, plain_variable
from symbolic.text.source import Source


class _Wary(Scope):
    """It refuses at once a name that was found to be past a limit, since to find that out again is costly."""

    def __init__(self, source: Source, declarations: Mapping[str, Declaration], past: dict[str, LimitError]) -> None:
        super().__init__(source, declarations)
        self.past = past

    def renew(self) -> None:
        """Each declaration may expand as many `let`s as a claim."""
        self._expansions = 0

    def _declaration(self, name: Token, place: Place, built_in: Sequence[str]) -> Declaration | None:
        declaration = super()._declaration(name, place, built_in)
        if declaration and declaration.is_let and declaration.name in self.past:
            raise self.past[declaration.name]
        return declaration


class Definitions:
    """Every file-level declaration is checked, whether or not a claim uses it. Some faults show only at the end."""

    def __init__(self) -> None:
        self._found: list[Definition] = []
        self._templates: list[str] = []
        self._errors: list[InputError] = []
        self._has_failed = False  # The file will be refused, so later `let`s are left alone.
        self.past_limits: list[tuple[Declaration, LimitError]] = []

    def add(self, run: Iterable[Declaration], source: Source, declarations: Mapping[str, Declaration]) -> None:
        scope = _Wary(source, declarations, {})
        for declaration in run:
            definition = None
            scope.renew()
            try:
                definition = None if declaration.is_let and self._has_failed else _definition(scope, declaration)
            except LimitError as error:
                self.past_limits.append((declaration, error.with_traceback(None)))
                scope.past[declaration.name] = error
                continue
            except InputError as error:
                self._errors.append(error.with_traceback(None))
                self._has_failed |= not isinstance(error, UndeclaredName)
            if definition:
                self._found.append(definition)
            elif declaration.is_let:
                self._templates.append(str(declaration.name))

    def finished(self, declared: Collection[str]) -> tuple[tuple[Definition, ...], tuple[str, ...]]:
        """The `let`s, and the names of those that have no meaning outside a claim."""
        for error in self._errors:
            # A `let` may speak of a name that each claim declares for itself.
            if not (isinstance(error, UndeclaredName) and error.name in declared):
                raise error
        return tuple(self._found), tuple(self._templates)


def _definition(scope: _Wary, declaration: Declaration) -> Definition | None:
    name, source, args = declaration.name, declaration.source, list[Term]()
    if declaration.is_let and declaration.parameters:
        # A parameter has no type of its own. It is taken to be the variable of that name, or else real.
        names = parameter_names(declaration.parameters, scope.top)
        reals = {
            spelt_out(str(name)): plain_variable(source, name)
            for name in names
            if spelt_out(str(name)) not in CONSTANTS
        }
        scope = _Wary(source, layered(scope.declarations, reals), scope.past)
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
