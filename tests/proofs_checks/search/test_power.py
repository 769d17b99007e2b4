"""Most scalar steps of the bundled paper are decided within a fixed number of steps, and none wrongly."""

from bounds.library import PAPER

# Steps for the prover and the refuter. The last is less than a claim gets at the default time limit.
BUDGETS = ((60, 20_000), (300, 60_000), (1200, 600_000))
LEAST_SHARE = 0.85


def test_the_paper_is_decided_as_labelled(labelled, verdict):
    """Every step gets the first budget. The others are spent only until the share is reached."""
    undecided = {claim.id: (claim, label) for path in PAPER for claim, label in labelled(path)}
    assert len(undecided) >= 90
    allowed = (1 - LEAST_SHARE) * len(undecided)
    for budget in BUDGETS:
        for claim, label in list(undecided.values()):
            if budget != BUDGETS[0] and len(undecided) <= allowed:
                break
            if (found := verdict(claim, *budget)) != "unknown":
                assert found == label, claim.id
                del undecided[claim.id]
    assert len(undecided) <= allowed, list(undecided)
