"""Dishonest certificates: edited to fit another claim, or corrupted at random."""

from fractions import Fraction

from proofs_checks.kernel import Refusal
from proofs_checks.kernel.certificates import OPS, axioms, replay
from proofs_checks.kernel.core import ONE
from proofs_checks.kernel.rules import RULES
from proofs_checks.kernel.sorts import SIGNATURES
from proofs_checks.kernel.statements import required_theorem
from proofs_checks.search.steps import certificate as written_out
from symbolic.terms import rewrite
from symbolic.text import read_constant

WITNESSES = ("0", "1", "-1", "1/2", "2", "3", "0^0", "1/0", "0*log(0)", "sqrt(-1)", "sqrt(2)", "sum(i, i, 1, 0)")
JUNK = (None, True, -1, 0.0, 10**30, "", "num", "0", [], [[]], [0], {})


class Unchecked:
    """A step for `written_out` that the kernel has not seen."""

    def __init__(self, rule, premises=(), terms=(), axiom=""):
        self.rule, self.premises, self.terms, self.axiom, self.theorem = rule, premises, terms, axiom, object()
        self.cited = None


def _required(claim, certificate):
    witness = {name: read_constant(text) for name, text in certificate["witness"].items()}
    return required_theorem(claim, certificate["verdict"], witness)


def _differences(old, new, widely):
    """The smallest subterms that differ. Unless `widely`, a changed numeral is taken with the term around it."""
    if old is new:
        return {}
    pairs = list(zip(old.args, new.args, strict=False))
    is_whole = not widely and any(a is not b and a.op == "num" for a, b in pairs)
    if is_whole or not old.args or (old.op, len(old.args)) != (new.op, len(new.args)):
        return {old: new}
    return {a: b for pair in pairs for a, b in _differences(*pair, widely).items()}


def refitted(certificate, claim, other):
    """The certificate of `claim`, with the changes that turn that into `other` made in its terms too, in two ways."""
    try:
        (hypotheses, goal), (allowed, wanted) = _required(claim, certificate), _required(other, certificate)
    except Refusal:  # The witness is for other variables.
        return
    lost, gained = [f for f in hypotheses if f not in allowed], [f for f in allowed if f not in hypotheses]
    terms, _ = replay(certificate["terms"], [])
    for widely in (False, True):
        changes = {}
        for pair in [(goal, wanted), *zip(lost, gained, strict=False)]:
            changes |= _differences(*pair, widely)
        edited = [rewrite(term, lambda part, _, changes=changes: changes.get(part)) for term in terms]
        steps = []
        for rule, *rest in certificate["steps"]:
            if rule == "axiom":
                steps.append(Unchecked(rule, axiom=rest[0]))
                continue
            premises, args = [steps[place] for place in rest[0]], [edited[place] for place in rest[1]]
            if rule == "instance":  # Its variables belong to the general theorem, and not to the claim.
                args[::2] = [terms[place] for place in rest[1][::2]]
            if rule == "assume" and terms[rest[1][0]] in lost and not widely:  # Pass it off as a consequence.
                premises = [Unchecked("assume", (), [formula]) for formula in gained[:1]]
                rule, args = "combine", [terms[rest[1][0]], *[ONE] * len(premises)]
            steps.append(Unchecked(rule, premises, args))
        yield {**written_out(other, certificate["verdict"], {}, steps[-1]), "witness": certificate["witness"]}


def _term_row(generator, row, place):
    match row:
        case ["num", text]:
            value = Fraction(*(int(part, 16) for part in text.split("/")))
            value = generator.choice([value + 1, value - 1, -value, value / 2, value * 2, Fraction(0)])
            return ["num", f"{value.numerator:x}/{value.denominator:x}"]
        case ["real" | "int" as sort, name]:
            return generator.choice([["int" if sort == "real" else "real", name], [sort, generator.choice("xyn")]])
        case ["index", binders]:
            return ["index", 0 if binders else 1]
        case [op, *args] if generator.random() < 0.5:
            alike = [other for other in sorted(OPS) if SIGNATURES.get(other) == SIGNATURES.get(op) and other != op]
            return [generator.choice(alike or ["add"]), *args]
    return [row[0], *_places(generator, row[1:], place)]


def _places(generator, places, limit):
    """One reference changed, dropped or added, or all in another order."""
    at, other = generator.randrange(len(places) or 1), generator.randrange(limit or 1)
    before, after = places[:at], places[at + 1 :]
    shuffled = generator.sample(places, len(places))
    return generator.choice([[*before, other, *after], [*before, *after], [*places, other], shuffled])


def _step_row(generator, row, place, terms):
    if row[0] == "axiom":
        return ["axiom", generator.choice(list(axioms()))]
    rule, premises, args = row
    return generator.choice(
        [
            [rule, _places(generator, premises, place), args],
            [rule, premises, _places(generator, args, terms)],
            [generator.choice(list(RULES)), premises, args],
            ["instance", [generator.choice(premises or [0])], []],  # The step is skipped.
            [generator.choice(["assume", "combine"]), [], args[:1]],  # Its goal is merely asserted.
        ]
    )


def corrupted(generator, certificate):
    """A copy with one to three changes. Most keep it well formed, so that they get as far as the rules."""
    while True:
        copy = {**certificate, "terms": list(certificate["terms"]), "steps": list(certificate["steps"])}
        for _ in range(generator.choice([1, 1, 1, 2, 3])):
            _change(generator, copy)
        if generator.random() < 0.05:
            rows = copy[generator.choice(["terms", "steps"])] or copy["steps"]
            place = generator.randrange(len(rows))
            rows[place] = list(rows[place])
            rows[place][generator.randrange(len(rows[place]))] = generator.choice(JUNK)
        if copy != certificate:
            return copy


def _change(generator, copy):
    terms, steps, luck = copy["terms"], copy["steps"], generator.random()
    if luck < 0.4 and terms:
        place = generator.randrange(len(terms))
        terms[place] = _term_row(generator, terms[place], place)
    elif luck < 0.88:
        place = generator.randrange(len(steps))
        steps[place] = _step_row(generator, steps[place], place, len(terms))
    elif luck < 0.92:
        del steps[1 + generator.randrange(len(steps)) :]
    elif luck < 0.96 and copy["witness"]:
        copy["witness"] = {**copy["witness"], generator.choice(list(copy["witness"])): generator.choice(WITNESSES)}
    else:
        copy["verdict"] = generator.choice(["refuted", "undefined"] if copy["witness"] else ["proved", "vacuous"])
