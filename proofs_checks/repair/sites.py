"""The places in a claim where a slip may be, the likeliest first."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from numeric.solving import ONE, ZERO
from proofs_checks.repair.edits import FORMULAS, Edit, Path, statements
from proofs_checks.repair.forms import Product, as_power, coefficient, is_constant, is_difference, open_places
from symbolic.claims import Claim
from symbolic.terms import Term, subterms
from symbolic.text import to_text
from symbolic.text.forms import shape

_MOST_PLACES = 2000
_ARITHMETIC = ("add", "neg", "mul", "div")
# What makes a place a less likely one for the slip. Each function around it adds 1.
_IN_A_LET, _IN_A_HYPOTHESIS, _UNWRITTEN, _REPEATED = 0.7, 1.2, 2.5, 0.3


class Place(NamedTuple):
    """`owner` is the path to the `let` that it is in. `around` are the terms that it is in, from the outside."""

    term: Term
    path: Path
    owner: Path
    around: tuple[Term, ...]
    remoteness: float


class Site(NamedTuple):
    """An edit that still lacks its new value, and the value that is there now."""

    edit: Edit
    value: Term
    remoteness: float


def _places(claim: Claim) -> list[Place]:
    root = statements(claim)
    fixed = (x for it in subterms(root) if it.op != "let" for i, x in enumerate(it.args) if i not in open_places(it))
    entered = {term for term in subterms(*fixed) if not term.variables}  # A `let` that is a size stays as it is.

    def within(place: Place) -> Iterator[Place]:
        yield place
        term, path, owner, around, remoteness = place
        if term.op == "let" and term not in entered:
            entered.add(term)
            yield from within(Place(term.args[0], (*path, 0), path, (*around, term), remoteness + _IN_A_LET))
        elif not is_constant(term):
            step = term.op not in (*_ARITHMETIC, *FORMULAS)
            for i in open_places(term) if as_power(term)[0] is term else range(1):
                yield from within(Place(term.args[i], (*path, i), owner, (*around, term), remoteness + step))

    count = len(claim.assumptions)
    lines = [*range(count, len(root.args)), *range(count)]
    every = (it for i in lines for it in within(Place(root.args[i], (i,), (), (root,), _IN_A_HYPOTHESIS * (i < count))))
    return list(islice(every, _MOST_PLACES))


def _is_a_value(place: Place) -> bool:
    """Not a formula, nor a name or a predicate that stands for one."""
    outer = next(term for term in reversed(place.around) if term.op != "let")
    return outer.op == "chain" or outer.op not in FORMULAS


def _is_whole_product(place: Place) -> bool:
    parent = place.around[-1]
    is_factor = parent.op in ("mul", "div") or (parent.op == "neg" and place.around[-2].op in ("mul", "div"))
    return _is_a_value(place) and not is_factor and place.term.op != "neg" and place.term is not ZERO


def _alike(kind: str, found: list[tuple[Place, Term]]) -> Iterator[Site]:
    """Each value that is written more than once, within one `let` or outside them all."""
    groups: dict[tuple[Path, Term], list[Place]] = defaultdict(list)
    for place, value in found:
        groups[place.owner, value].append(place)
    for (_, value), places in groups.items():
        if places[1:] and value is not ONE and value is not ZERO:
            steps = zip(*(place.path for place in places), strict=False)
            path = tuple(step[0] for step in takewhile(lambda step: len(set(step)) == 1, steps))
            yield Site(Edit(kind, path, old=to_text(value)), value, max(it.remoteness for it in places) + _REPEATED)


def constant_sites(claim: Claim) -> list[Site]:
    places, sites = _places(claim), []
    for place in filter(_is_whole_product, places):
        value, parent = coefficient(place.term), place.around[-1].op
        is_unwritten = value is ONE and not (place.term is ONE and parent == "chain")
        # A factor that is missing from a sum's terms or from a name is put before the whole.
        if not (is_unwritten and place.term is not ONE and parent in ("let", "sum", "abs", "norm", "fro", "op")):
            # A long number is likelier to be wrong than a short one, and a bound than what it bounds.
            doubt = min(len(to_text(value)), 6) / 20 + (place.path[1:2] > (0,)) / 5
            remoteness = place.remoteness + _UNWRITTEN * is_unwritten - doubt
            sites.append(Site(Edit("constant", place.path), value, remoteness))
    sites += _alike("constant", [(place, place.term) for place in places if is_constant(place.term)])
    return sorted(sites, key=lambda site: site.remoteness)


def _scalars(claim: Claim) -> list[Place]:
    return [it for it in _places(claim) if _is_a_value(it) and not is_constant(it.term) and not shape(it.term)]


def exponent_sites(claim: Claim) -> list[Site]:
    powers = [(it, as_power(it.term)[1]) for it in _scalars(claim) if as_power(it.term)[0] is not it.term]
    sites = [Site(Edit("exponent", place.path), value, place.remoteness) for place, value in powers]
    return sorted([*sites, *_alike("exponent", powers)], key=lambda site: site.remoteness)


def sites_without_exponent(claim: Claim) -> list[Site]:
    bare = (it for it in _scalars(claim) if it.term.op not in (*_ARITHMETIC, "pow", "sqrt"))
    sites = (Site(Edit("exponent", it.path), ONE, it.remoteness) for it in bare if it.around[-1].op != "pow")
    return sorted(sites, key=lambda site: site.remoteness)


def sign_edits(claim: Claim) -> list[Edit]:
    found = []
    for place in filter(_is_a_value, _places(claim)):
        term, parent = place.term, place.around[-1].op
        if parent == "neg" or term is ZERO:
            continue
        if is_difference(term) and parent != "add":
            found.append((place.remoteness, place.path))
        elif parent == "add" or (parent in ("chain", "exp", "let") and Product.of(term).is_negative):
            found.append((place.remoteness + 0.5, place.path))
        elif parent == "exp":
            found.append((place.remoteness + 1, place.path))
    return [Edit("sign", path) for _, path in sorted(found)]


def relation_edits(claim: Claim, changes: dict[str, str]) -> Iterator[Edit]:
    """One relation of a goal changed, or all those of one chain."""
    for term, path, *_ in _places(claim):
        if term.op == "chain" and path[0] >= len(claim.assumptions):
            every = range(len(term.value))
            for chosen in dict.fromkeys([*(range(i, i + 1) for i in every), every]):
                symbols = tuple(changes.get(it, it) if i in chosen else it for i, it in enumerate(term.value))
                is_monotone = not ({"<", "<="} & set(symbols) and {">", ">="} & set(symbols))
                if symbols != term.value and is_monotone:
                    yield Edit("sign", path, " ".join(symbols))
