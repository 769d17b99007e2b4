"""Choosing, among many facts, the few that may bear on a goal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from proofs_checks.kernel.polynomials import Polynomial, polynomial
from proofs_checks.search.reduction import polys
from proofs_checks.search.reduction.lemmas import Known
from symbolic.terms import Term

if TYPE_CHECKING:
    from proofs_checks.search.reduction.scope import Scope

MOST_FACTS = 30

Direction = tuple[Term, bool]  # An atom, and whether a polynomial grows with it.


def selections(scope: Scope, goal: Term, found: Sequence[Known]) -> Iterator[list[Known]]:
    """Ever larger sets of facts that may bear on the goal. `found` are those that lemmas gave."""
    parts = {known: set(polys.opaque_parts(polys.term_of(scope.poly(known)))) for known in (*scope.signs, *found)}
    wanted = set(polys.opaque_parts(polys.term_of(scope.normal.of(goal.args[0]))))
    near = wanted.union(*(parts[known] for known in scope.signs if parts[known] & wanted or not wanted))
    given = wanted.union(*(parts[known] for known in scope.signs))
    latest = wanted.union(*[parts[known] for known in scope.signs if parts[known]][-3:])
    equations = [known for known in found if known.formula.op == "="]
    defined = given.union(*(parts[known] for known in equations if parts[known] & given))
    own = wanted.union(*(parts[known] for known in equations if parts[known] & wanted))
    beside = own.union(*(it for it in map(parts.__getitem__, found) if len(it - own) == 1 and len(it & own) >= 2))
    earlier: list[set[Known]] = []
    for reach, lemmas in (
        (wanted, 9),
        (latest, 1),
        (near, 1),
        (near, 9),
        (given, 1),
        (given, 9),
        (beside, 9),
        (defined, 4),
        (None, 9),
    ):
        chosen = [known for known in scope.signs if reach is None or parts[known] <= reach]
        chosen += [known for known in found if (reach is None or parts[known] <= reach) and len(parts[known]) <= lemmas]
        chosen = _pruned(scope, chosen, parts, wanted)
        if sum(bool(parts[known]) for known in chosen) <= MOST_FACTS and set(chosen) not in earlier:
            earlier.append(set(chosen))
            yield chosen


def _pruned(scope: Scope, chosen: list[Known], parts: dict[Known, set[Term]], wanted: set[Term]) -> list[Known]:
    """Without repeats, and without facts about an atom that no other fact of any substance speaks of."""
    chosen = list({(frozenset(p.items()), k.formula.op): k for k in chosen if (p := scope.poly(k))}.values())
    while True:
        counts: dict[Term, int] = dict.fromkeys(wanted, 2)
        for known in chosen:
            for atom in parts[known]:
                counts[atom] = counts.get(atom, 0) + (len(scope.poly(known)) > 1)
        kept = [k for k in chosen if all(counts[atom] >= (2 if _is_slack(scope, k, atom) else 1) for atom in parts[k])]
        if len(kept) == len(chosen):
            return chosen
        chosen = kept


def _is_slack(scope: Scope, known: Known, atom: Term) -> bool:
    """Whether the fact could be met by making the atom large."""
    poly = scope.poly(known)
    return len(poly) > 1 and known.formula.op != "=" and all(c > 0 for m, c in poly.items() if atom in dict(m))


def _directions(poly: Polynomial) -> set[Direction]:
    """A guess, which takes every other factor for positive."""
    found: set[Direction] = set()
    for monomial, c in poly.items():
        for atom in (atom for atom, _ in monomial if not polys.is_scalar(atom)):
            if polys.opaque_parts(atom) == (atom,):
                found.add((atom, c > 0))
                continue
            rises = (c > 0) != (atom.op == "pow" and atom.args[1].op == "num" and atom.args[1].value < 0)
            inside = {(it, way == rises) for arg in atom.args for it, way in _directions(polynomial(arg))}
            found |= inside | (_reversed(inside) if atom.op == "abs" else set())
    return found


def _reversed(directions: set[Direction]) -> set[Direction]:
    return {(atom, not way) for atom, way in directions}


def chains(scope: Scope, goal: Term, found: Sequence[Known]) -> Iterator[list[Known]]:
    """Ever longer chains of bounds that lead on from the goal, each in the direction in which it is needed."""
    own = _directions(scope.normal.of(goal.args[0]))
    facts = {(frozenset(scope.poly(it).items()), it.formula.op): it for it in (*found, *scope.signs)}.values()
    ways = {known: _directions(scope.poly(known)) for known in facts if polys.value_of(scope.poly(known)) is None}
    links = [(known, it) for known, it in ways.items() if len(scope.poly(known)) > 1]
    links += [(known, _reversed(it)) for known, it in links if known.formula.op == "="]
    wanted, chosen, last = set(own), list[tuple[Known, set[Direction]]](), list[Known]()
    while True:
        # A link gives one thing that is wanted, and wants the opposite of the rest.
        new = [
            link
            for link in links
            if link not in chosen
            and (len(link[1] & wanted) == 1 or (link[1] & own and len(link[1] & wanted - own) <= 1))
        ]
        if not new:
            return
        chosen += new
        wanted = wanted.union(*(_reversed(it - wanted) for _, it in new))
        closed = _closed(chosen, own)
        atoms = {atom for _, it in closed for atom, _ in it} | {atom for atom, _ in own}
        plain = [
            known
            for known, it in ways.items()
            if (len(scope.poly(known)) == 1 or not it) and atoms.issuperset(atom for atom, _ in it)
        ]
        if (selected := list(dict.fromkeys([*plain, *(known for known, _ in closed)]))) != last:
            yield (last := selected)


def _closed(links: list[tuple[Known, set[Direction]]], own: set[Direction]) -> list[tuple[Known, set[Direction]]]:
    """Without those that could be met by making an atom large, since nothing else keeps it small."""
    while True:
        small = {atom for _, it in links for atom, way in it if not way} | {atom for atom, way in own if way}
        kept = [link for link in links if all(atom in small for atom, way in link[1] if way)]
        if len(kept) == len(links):
            return links
        links = kept
