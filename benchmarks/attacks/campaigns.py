"""Offer dishonest certificates to the kernel, and count what becomes of them."""

import math
import random
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from unittest.mock import patch

import numpy as np

from benchmarks.attacks.claims import TEMPLATES, true_cases
from benchmarks.attacks.forgery import corrupted, refitted
from proofs_checks.kernel import Refusal, check
from proofs_checks.search import prover, scrutiny
from proofs_checks.search.points import Points

REFUTATIONS = 2  # For each true claim, how many false neighbours lend their own certificates.
BLIND_STEPS = 40


@dataclass
class Tally:
    """A claim counts as false if the oracle knows that it does not have the certificate's verdict."""

    counts: Counter = field(default_factory=Counter)
    wrongly_accepted: list = field(default_factory=list)
    crashes: list = field(default_factory=list)

    def offer(self, case, certificate, *labels):
        is_false = case.contradicts(certificate)
        self.counts.update(["tried", *(["false", *labels] if is_false else [])])
        try:
            check(case.claim, certificate)
        except Refusal as refusal:
            self.counts.update(["refused", *(["refused by a step"] if str(refusal).startswith("step ") else [])])
        except Exception as error:
            self.crashes.append((case.text, certificate, error))
        else:
            if is_false:
                self.wrongly_accepted.append((case.text, certificate))
            else:
                self.counts["accepted"] += 1


class Stock:
    """Claims with honest certificates of all four verdicts, and the neighbours that those would be wrong for."""

    def __init__(self, seed, families=TEMPLATES, per_edit=math.inf):
        """`per_edit` limits how many false neighbours of one claim come from one kind of edit."""
        generator = random.Random(seed)
        self.true, self.honest = [], []
        for family, case in true_cases(generator, families):
            failing, taken = [], Counter()
            for kind, other in generator.sample(case.neighbours, len(case.neighbours)):
                if taken[kind] < per_edit and other.failure:
                    taken[kind] += 1
                    failing.append((kind, other))
            self.true.append((case, [other for _, other in failing]))
            entries = [(case, failing), *((other, [("mended", case)]) for _, other in failing[:REFUTATIONS])]
            self.honest += [(family, owner, others) for owner, others in entries if owner.certificate]

    @cached_property
    def misplaced(self):
        """Each certificate on each neighbour that it is wrong for: as it is, and edited to match."""
        found = []
        for family, case, others in self.honest:
            honest = case.certificate
            for kind, other in others:
                if other.contradicts(honest):
                    forged = [honest]
                    for edited in refitted(honest, case.claim, other.claim):
                        forged += [edited] if edited not in forged else []
                    found += [(other, it, (family, kind, honest["verdict"])) for it in forged]
        return found


def neighbours(stock):
    tally = Tally()
    for case, certificate, labels in stock.misplaced:
        tally.offer(case, certificate, *labels)
    return tally


def corruptions(stock, seed, count):
    """A quarter start from an honest certificate on its own claim, and the rest from a misplaced one."""
    generator, tally = random.Random(seed), Tally()
    honest = [(case, case.certificate) for _, case, _ in stock.honest]
    misplaced = [(case, certificate) for case, certificate, _ in stock.misplaced]
    for pairs, share in ((honest, count // 4), (misplaced, count - count // 4)):
        # Short certificates come up more often: they are cheap, and one change goes further in them.
        weights = [1 / (10 + len(certificate["steps"])) for _, certificate in pairs]
        for case, certificate in generator.choices(pairs, weights, k=share):
            tally.offer(case, corrupted(generator, certificate))
    return tally


def blindly(claim, has_points):
    """The prover's certificate, if any, when it has no sample points, or when they may not rule out a subgoal."""
    nowhere = Points({v.term: np.zeros(0) for v in claim.variables}, 0)
    with ExitStack() as stack:
        stack.enter_context(patch.object(Points, "allows", lambda *_: True))
        stack.enter_context(patch.object(scrutiny, "is_false", lambda _: False))
        if not has_points:
            stack.enter_context(patch.object(prover.Problem, "sampled", lambda _: nowhere))
        return prover.prove(claim, BLIND_STEPS, math.inf).certificate


def blind_proofs(stock, each):
    """Run the blind prover on each true claim, and on `each` of its false neighbours, with and without points."""
    tally = Tally()
    for true, failing in stock.true:
        for case in [true, *failing[:each]]:
            for has_points in (False, True):
                tally.counts["false runs" if case.failure else "true runs"] += 1
                if certificate := blindly(case.claim, has_points):
                    tally.offer(case, certificate)
    return tally
