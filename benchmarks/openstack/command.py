import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from benchmarks import clouds
from benchmarks.openstack import comparison, measuring, plot
from benchmarks.openstack.measuring import Sizes
from benchmarks.peer import deployment
from benchmarks.printing import progress
from skerry.core.fields import Json


class Side(StrEnum):
    OPENSTACK = "openstack"
    SKERRY = "skerry"


def run(
    only: Annotated[
        Side | None, Option(help="Run one side, and keep the other's stored results.")
    ] = None,
    peer: Annotated[Path, Option(help="Where OpenStack is installed.")] = Path(".tools/peer"),
    results: Annotated[Path, Option(help="The raw results.")] = Path("docs/benchmarks.json"),
    plot_file: Annotated[Path, Option("--plot", help="SVG or PNG.")] = Path("docs/benchmarks.svg"),
    resources: Annotated[int, Option(min=40, max=10_000, help="Of each kind.")] = 1000,
    seconds: Annotated[int, Option(min=1, max=60, help="Of each steady load.")] = 5,
) -> None:
    """Measure Keystone, Cinder and Manila, then Skerry, and compare them."""
    stored = json.loads(results.read_text()) if only and results.exists() else {}
    sizes = Sizes(resources, seconds)
    for side in [only] if only else Side:
        progress(f"Measuring {comparison.SIDES[side]}")
        stored[side] = _skerry(sizes) if side is Side.SKERRY else _openstack(peer, sizes)
        results.write_text(json.dumps(stored, indent=2) + "\n")
    if comparison.is_comparable(stored):
        comparison.print_ratios(stored)
        plot.draw(stored, plot_file)
        progress(f"Wrote {results} and {plot_file}")
    else:
        progress(f"No ratios: {results} lacks the other side at these sizes and cores")
        comparison.print_side(side, stored[side])
    if Side.SKERRY in stored:
        comparison.print_skerry_alone(stored[Side.SKERRY])


def _openstack(directory: Path, sizes: Sizes) -> Json:
    with deployment.deployed(directory.resolve()) as peer:
        return measuring.measure(peer, sizes)


def _skerry(sizes: Sizes) -> Json:
    with clouds.simulated() as skerry:
        results = measuring.measure(skerry, sizes)
        return results | {"gets_among_creates": measuring.gets_among_creates(skerry, sizes)}
