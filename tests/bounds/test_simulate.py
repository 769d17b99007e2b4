import json
from pathlib import Path

import numpy as np
import pytest

from bounds.simulation import simulate


def curves(name, runs):
    """For each panel, the values and the slope of each curve."""
    return [
        (
            {it.label: np.array(it.values, float) for it in panel.curves},
            {it.label: panel.slope(it) for it in panel.curves},
        )
        for panel in simulate(name, 0, runs)
    ]


def test_the_error_falls_as_1_over_n_and_breaks_the_printed_bound_in_small_units():
    (_, slopes), (units, _) = curves("estimator", 15)
    assert slopes["observed, 95% quantile"] == pytest.approx(-1, abs=0.15)
    seen = units["observed, 95% quantile"]
    assert seen[0] > units["printed bound"][0]
    assert (seen < np.minimum(units["repaired bound"], units["fast bound"])).all()


def test_regret_grows_as_the_root_of_the_horizon_with_the_fast_m():
    (values, slopes), _ = curves("bandit", 2)
    assert slopes["observed, fast m"] == pytest.approx(0.5, abs=0.05)
    assert slopes["observed, printed m"] == pytest.approx(1)
    assert (values["observed, fast m"] < values["fast bound"]).all()


def test_only_a_tight_radius_gains_from_the_proxy():
    _, (values, _) = curves("transfer", 2)
    assert values["transfer, printed radius"] == pytest.approx(values["gold only"])
    assert values["transfer, oracle radius"][0] < values["gold only"][0] / 10


def test_the_shift_attains_the_repaired_bound():
    (errors, _), (shift, _) = curves("modules", 2)
    assert (errors["observed, 94% quantile"] < errors["repaired bound"]).all()
    assert shift["exact total variation / 2"] == pytest.approx(shift["repaired bound"])


def test_the_command_draws_and_reports_what_its_seed_gives(command):
    run = command("simulate", "modules", "--runs", "1", "--seed", "5", "--json", "--out", "m.svg")
    report = json.loads(run.out)
    assert (run.code, report["plot"]) == (0, "m.svg")
    assert "<svg" in Path("m.svg").read_text(encoding="utf-8")
    seen = report["panels"][0]["curves"][0]["values"]
    assert seen == simulate("modules", 5, 1)[0].curves[0].values != simulate("modules", 6, 1)[0].curves[0].values


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bandits"], "did you mean `bandit`"),
        (["bandit", "--out", "b.txt"], ".png"),
        (["bandit", "--out", "no/b.png"], "no folder"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(command, arguments, message):
    run = command("simulate", *arguments)
    assert (run.code, run.out) == (2, "")
    assert message in run.err
