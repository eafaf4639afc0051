import json
import os
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from benchmarks import clouds, floors, load
from benchmarks.floors import Floor
from benchmarks.openstack import comparison, measuring, plot
from benchmarks.openstack.comparison import OPENSTACK, SKERRY
from benchmarks.openstack.measuring import Sizes
from benchmarks.peer import deployment
from benchmarks.printing import progress


class Side(StrEnum):
    OPENSTACK = "openstack"
    SKERRY = "skerry"


def run(
    only: Annotated[Side | None, Option(help="Run one side, and store nothing.")] = None,
    peer: Annotated[Path, Option(help="Where OpenStack is installed.")] = Path(".tools/peer"),
    results: Annotated[Path, Option(help="The raw results.")] = Path("docs/benchmarks.json"),
    plot_file: Annotated[Path, Option("--plot", help="SVG or PNG.")] = Path("docs/benchmarks.svg"),
    resources: Annotated[int, Option(min=40, max=10_000, help="Of each kind.")] = 1000,
    seconds: Annotated[int, Option(min=1, max=60, help="Of each steady load.")] = 5,
    rounds: Annotated[int, Option(min=1, max=20, help="Turns of each side.")] = 3,
) -> list[Floor]:
    """Measure Skerry and Keystone, Cinder and Manila in turns, and compare them."""
    if resources < (least := load.CLIENTS * (rounds + 1)):
        raise BadParameter(f"{rounds} rounds need at least {least} resources.")
    sizes, measures = Sizes(resources, seconds, rounds), list(comparison.measures(resources))
    conditions = {"sizes": sizes._asdict(), "cores": os.cpu_count(), "load": os.getloadavg()[0]}
    # Skerry starts first, because it idles more quietly while the other starts.
    sides = {SKERRY: clouds.simulated, OPENSTACK: partial(deployment.deployed, peer.resolve())}
    figures = measuring.measure(
        {k: v for k, v in sides.items() if only in (None, k.lower())}, sizes
    )
    if SKERRY in figures:
        comparison.print_skerry_alone(figures[SKERRY])
    if only:
        comparison.print_side(*figures.popitem(), measures)
        return []
    results.write_text(json.dumps(conditions | figures, indent=2) + "\n")
    comparison.print_ratios(figures, measures)
    plot.draw(figures, measures, plot_file)
    progress(f"Wrote {results} and {plot_file}")
    floors.conclude(judged := [each.judge(figures) for each in measures])
    return judged
