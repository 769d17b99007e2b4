"""The `try` lines of a claim: points for the refuter to look at. The kernel checks whatever comes of them."""

from __future__ import annotations

from symbolic.claims import Claim
from symbolic.errors import did_you_mean
from symbolic.terms import Term, substitute, type_of
from symbolic.text.building import Place
from symbolic.text.expressions import INT
from symbolic.text.grammar import Tree
from symbolic.text.names import spelt_out
from symbolic.text.scope import Scope, parameter_names
from symbolic.text.source import Source
from symbolic.text.tables import is_table, read_rows, table


def tried_point(claim: Claim, line: Tree, source: Source) -> tuple[tuple[Term, Term], ...]:
    """Its values are constants, and may use the scalars before them."""
    scope, point = Scope(source, {}), dict[Term, Term]()
    variables, place = {spelt_out(it.name): it.term for it in claim.variables}, scope.top
    for name, parameters, _, node in (value.children for value in line.children[1::2]):
        if (x := variables.get(spelt_out(str(name)))) is None or x in point:
            advice = did_you_mean(name, variables) if x is None else ", and only once"
            raise place.error(name, f"expected a variable of the claim, but found `{name}`{advice}")
        type_, bound, inside = substitute(type_of(x), point), list[Term](), place
        if type_.variables:
            missing = min(it.value.name for it in type_.variables)
            raise place.error(name, f"expected a value for `{missing}` before that for `{name}`")
        for parameter in parameter_names(parameters, place) if parameters else ():
            if type_.value != "function":
                raise place.error(parameter, f"expected fewer parameters for `{name}`")
            bound.append(scope.placeholder(parameter, _listed(type_.args[0])))
            inside, type_ = inside.naming(parameter, bound[-1]), type_.args[1]
        point[x] = _value(scope, node, type_, bound, inside, f"for `{name}`")
        place = place if bound or is_table(node) else place.naming(name, point[x])
    return tuple(point.items())


def _listed(type_: Term) -> Term:
    """An outcome of a listed law is an integer, and a sample a vector of them."""
    if type_.value != "outcome":
        return type_
    return Term("type", type_.args[0].args[1:], "vector") if type_.args[0].op == "draws" else INT


def _value(scope: Scope, node: Tree, type_: Term, bound: list[Term], place: Place, role: str) -> Term:
    if is_table(node) and not bound:
        return table(read_rows(node, scope, place))
    value = scope.value(node, place)
    if type_.value == "function":
        raise place.error(node, f"expected a function {role}: give it all its parameters, or a table")
    if type_.value == "law" and not (value.op == "matrix" and value.value[1] == 1):
        raise place.error(node, f"expected a list of probabilities {role}, such as `[1/2, 1/2]`")
    value = value if type_.value == "law" else scope.fitted(value, type_, role, node, place)
    return scope.function_of(bound, value, node, place)
