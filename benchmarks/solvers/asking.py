"""Each peer's answer to a claim: None if its negation is unsatisfiable, and otherwise the point that it offers."""

from fractions import Fraction

import cvc5
import z3

from solvers.smtlib import Script
from symbolic.claims import Claim
from symbolic.terms import Term

Point = dict[Term, Fraction]


class Undecided(Exception):
    """It gave up."""


def ask_z3(claim: Claim) -> Point | None:
    script, solver = Script(claim, is_transcendental=False), z3.Solver()
    solver.from_string(str(script))
    answer = solver.check()
    if answer == z3.unsat:
        return None
    if answer != z3.sat:
        raise Undecided
    point = {}
    for x, name in script.names.items():
        value = solver.model().eval((z3.Int if x.value.sort == "int" else z3.Real)(name), model_completion=True)
        point[x] = Fraction((value.approx(100) if z3.is_algebraic_value(value) else value).as_string())
    return point


def ask_cvc5(claim: Claim) -> Point | None:
    script, terms = Script(claim, is_transcendental=True), cvc5.TermManager()
    solver, symbols = cvc5.Solver(terms), cvc5.SymbolManager(terms)
    solver.setOption("produce-models", "true")
    solver.setLogic("ALL")
    parser = cvc5.InputParser(solver, symbols)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, str(script), claim.id)
    while not (command := parser.nextCommand()).isNull():
        command.invoke(solver, symbols)
    if solver.checkSat().isUnsat():
        return None
    declared = {str(term): term for term in symbols.getDeclaredTerms()}
    return {x: Fraction(solver.getValue(declared[name]).getRealValue()) for x, name in script.names.items()}
