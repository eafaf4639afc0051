"""What more nodes add to the creates of a cloud whose database is some way off."""

import statistics
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated

import psycopg
import sqlalchemy as sa
from typer import Option

from benchmarks import clouds, distance, floors, limits, load, printing, timing
from benchmarks.client import KINDS, Collection, Kind, Session
from benchmarks.floors import Floor
from benchmarks.printing import duration, number, progress, rate, spread
from skerry.cli.client import Client
from skerry.node.credentials import ADMIN_CLOUD, MEMBER_CLOUD
from tests.cluster.nodes import free_address
from tests.support import postgresql

FLOOR = 2.2
_ZONES = ("az1", "az2", "az3")  # Each has its own pools, and its own project.
_BACKENDS = ("volume.backends.alpha", "share.backends.gamma")


def run(
    delay: Annotated[float, Option(min=0, max=100, help="Added to a round trip, in ms.")] = 5,
    creates: Annotated[int, Option(min=16, max=5000, help="In each turn.")] = 96,
    rounds: Annotated[int, Option(min=1, max=20, help="Turns of each cloud.")] = 3,
) -> list[Floor]:
    """Measure a cloud of one node and a cloud of three in turns, on PostgreSQL."""
    with ExitStack() as stack:
        server = stack.enter_context(postgresql.running(durable=True))
        urls = [sa.make_url(server.new_database()) for _ in range(2)]
        socket = Path(urls[0].query["host"], ".s.PGSQL.5432")
        port, seconds = stack.enter_context(distance.delayed(socket))
        one, three = (str(url.set(host="127.0.0.1", port=port, query={})) for url in urls)
        progress("Starting the nodes")
        sides = [
            stack.enter_context(_cloud(one, [_ZONES])),
            stack.enter_context(_cloud(three, [[zone] for zone in _ZONES])),
        ]
        seconds.value = delay / 1000  # Only now, since a start makes many round trips.
        progress(f"A round trip takes {duration(_round_trip(one))}")
        rows, judged = [], []
        for kind in KINDS:
            progress(f"Making {kind.name}s")
            rates = _rates([_collections(side, kind) for side in sides], creates, rounds)
            ratios = [many / single for single, many in zip(*rates, strict=True)]
            title = f"Creates of three nodes, beside one: {kind.name}s"
            judged.append(floors.at_least(title, statistics.median(ratios), FLOOR, limits.NODES))
            figures = (*(spread(each, rate) for each in rates), spread(ratios, number))
            rows.append((f"{kind.name.capitalize()}s", *figures))
    printing.table(("Creates finished", "One node", "Three", "Ratio"), rows)
    floors.report(judged)
    return judged


def _round_trip(url: str) -> float:
    with psycopg.connect(url, autocommit=True) as connection:
        ask = partial(connection.execute, "SELECT 1")
        return statistics.median(timing.seconds(ask) for _ in range(21))


@contextmanager
def _cloud(database: str, zones_by_node: Sequence[Sequence[str]]) -> Iterator[dict[str, Session]]:
    """Yield for each zone a session of its project, with the node that has its pools."""
    with ExitStack() as stack:
        sessions = {}
        for n, zones in enumerate(zones_by_node):
            joining = (f"database={database}", f"node=node{n}", f"advertise={free_address()}")
            (node := stack.enter_context(clouds.simulated(*joining, *_pools_in(zones)))).start()
            sessions |= {zone: stack.enter_context(_new_project(node, zone)) for zone in zones}
        yield sessions


def _pools_in(zones: Sequence[str]) -> Iterator[str]:
    """The profile's back ends are in the first zone, and the others get back ends like them."""
    for backend in _BACKENDS:
        for n, zone in enumerate(zones):
            yield f"{backend}{n or ''}.storage_availability_zone={zone}"


def _new_project(node: clouds.Skerry, name: str) -> Session:
    admin, auth = node.client(ADMIN_CLOUD), Client.auth_of(node.state, MEMBER_CLOUD)
    project = admin.post("/identity/v3/projects", project={"name": name})
    (user,) = admin.get("/identity/v3/users", name=auth["username"])["users"]
    (role,) = admin.get("/identity/v3/roles", name="member")["roles"]
    grant = f"/identity/v3/projects/{project['id']}/users/{user['id']}/roles/{role['id']}"
    admin.request("PUT", grant)
    return Session(auth | {"project_name": name})


def _collections(sessions: dict[str, Session], kind: Kind) -> list[Collection]:
    return [
        Collection(session, kind._replace(fields=kind.fields | {"availability_zone": zone}))
        for zone, session in sessions.items()
    ]


def _rates(sides: Sequence[Sequence[Collection]], creates: int, rounds: int) -> list[list[float]]:
    rates: list[list[float]] = [[] for _ in sides]
    for collections in sides:
        load.creates_at_once(collections, 2 * len(collections))
    for _ in range(rounds):
        for collections, own in zip(sides, rates, strict=True):
            own.append(load.creates_at_once(collections, creates)["per_second"])
    return rates
