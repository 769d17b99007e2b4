"""A file's own `let`s, as things to print and evaluate."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from symbolic.claims import Definition
from symbolic.errors import InputError, LimitError
from symbolic.terms import Term
from symbolic.text.names import spelt_out
from symbolic.text.scope import CONSTANTS, Declaration, Scope, UndeclaredName, parameter_names, plain_variable


def definitions_in(
    runs: Sequence[tuple[dict[str, Declaration], Scope]], declared_anywhere: Collection[str], any_skipped: bool
) -> tuple[tuple[Definition, ...], tuple[str, ...]]:
    """The file-level `let`s, and the names of those that have no meaning outside a claim.

    Every file-level declaration is checked here, whether or not a claim uses it.
    """
    definitions, templates = [], []
    for run, scope in runs:
        for declaration in run.values():
            definition = None
            try:
                definition = _definition(scope, declaration)
            except UndeclaredName as error:
                # It may speak of a name that each claim declares for itself.
                if error.name not in declared_anywhere:
                    raise
            except LimitError:
                if not any_skipped:
                    raise
            if definition:
                definitions.append(definition)
            elif declaration.is_let:
                templates.append(str(declaration.name))
    return tuple(definitions), tuple(templates)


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
        scope = Scope(source, {**reals, **scope.declarations})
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
