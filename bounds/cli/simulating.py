"""`bounds simulate`."""

import json
from pathlib import Path

import click

from bounds.cli import options
from bounds.cli.searching import cluster_at
from bounds.report.terminal import progress, show
from bounds.report.text import Line

_OUT = "The plot: .png, .svg or .pdf.  [default: NAME.png]"
_SEED = "The same seed gives the same numbers.  [default: 0]"


@click.command()
@click.argument("name", metavar="estimator|bandit|transfer|modules")
@click.option("--out", type=options.PATH, metavar="FILE", help=_OUT)
@click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help=_SEED)
@click.option("--runs", type=click.IntRange(1), metavar="N", help="Independent runs for each point.")
@options.together(options.as_json, options.jobs, options.scheduler)
def simulate(
    name: str, out: Path | None, seed: int, runs: int | None, as_json: bool, jobs: int | None, scheduler: str | None
) -> None:
    """Run one of the paper's algorithms, and plot its error beside the printed and repaired bounds."""
    from bounds import simulation
    from bounds.simulation.plot import draw, require_writable

    experiment = simulation.experiment_named(name)
    runs, out = runs or experiment.RUNS, out or Path(f"{name}.png")
    require_writable(out)
    with cluster_at(scheduler) as cluster, progress(runs, "simulating") as advance:
        panels = simulation.simulate(name, seed, runs, jobs=jobs, cluster=cluster, on_finish=advance)
    if as_json:
        record = {"simulation": name, "seed": seed, "plot": str(out), "panels": [panel.data() for panel in panels]}
        click.echo(json.dumps(record, indent=2))
    else:
        show(Line(row) for panel in panels for row in (*panel.table(), ""))
    draw(panels, out)  # Last, so that a full disk does not cost the numbers.
    if not as_json:
        show([Line(f"Wrote {out}")])
