"""Every floor, from one run."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from benchmarks import fixture, floors, growth, nodes
from benchmarks.data_plane import command as data_plane
from benchmarks.openstack import command as openstack
from benchmarks.routes import command as routes


def run(
    peer: Annotated[Path, Option(help="Where OpenStack is installed.")] = Path(".tools/peer"),
) -> None:
    """Run the benchmarks that have floors, and say of each floor whether it is met."""
    judged = [
        *openstack.run(peer=peer),
        *routes.run(),
        *nodes.run(),
        *growth.placement(),
        *fixture.run(),
        *data_plane.run(),
    ]
    floors.report(judged)
    raise Exit(0 if all(each.is_met for each in judged) else 1)
