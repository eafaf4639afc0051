"""How the control plane's costs change with its rows, its pools and its processes."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Annotated

from typer import Option

from benchmarks import clouds, footprint, load, printing, timing
from benchmarks.client import KINDS, Collection, Failed, Kind
from benchmarks.printing import duration, mebibytes, number, progress, rate
from skerry.cli import loading
from skerry.share.tables import SHARES
from skerry.volume.tables import VOLUMES
from tests.cluster.nodes import free_address
from tests.support import postgresql
from tests.support.rows import multiply

_TABLES = {"volume": VOLUMES, "share": SHARES}
_BACKENDS = ("volume.backends.alpha", "share.backends.gamma")
_POOLS = (10, 1000)
_PAGE = 100
_CREATES = 300  # Of each kind, for a rate.

Row = Sequence[str]


def run(
    rows: Annotated[
        int, Option(min=25_000, max=1_000_000, help="Of each kind, in the largest cloud.")
    ] = 100_000,
) -> None:
    """Measure small and large clouds side by side, and PostgreSQL with one process and two."""
    sizes = (rows // 100, rows // 10, rows)
    heading = (*(f"{size:,} of each" for size in sizes), "Largest ÷ smallest")
    printing.table(("Measure", *heading), _by_rows(sizes))
    printing.table(("Create", *(f"{count:,} pools" for count in _POOLS), "Ratio"), _by_pools())
    printing.table(("Creates finished", "One process", "Two", "Ratio"), _by_processes())


class Crowd:
    """One kind of resource in a cloud that has many, and what is asked about them."""

    def __init__(self, collection: Collection, middle_id: str) -> None:
        self._collection, self._middle_id = collection, middle_id

    def create(self) -> None:
        self._collection.create()

    def show(self) -> None:
        self._collection.show(self._middle_id)

    def look_up(self) -> None:
        self._list(f"name={self._middle_id}", 1)

    def page(self) -> None:
        self._list(f"limit={_PAGE}&marker={self._middle_id}", _PAGE)

    def _list(self, query: str, expected: int) -> None:
        found = self._collection.get(f"/detail?{query}").json()[f"{self._collection.kind.name}s"]
        if len(found) != expected:
            raise Failed(f"The list for {query} has {len(found)}, and not {expected}.")


def _by_rows(sizes: Sequence[int]) -> Iterator[Row]:
    roomy = [f"{backend}.capacity_gib={10 * sizes[-1]}" for backend in _BACKENDS]
    with ExitStack() as stack:
        skerries = [stack.enter_context(clouds.simulated(*roomy)) for _ in sizes]
        middles = [_fill(skerry, size) for skerry, size in zip(skerries, sizes, strict=True)]
        progress("Restarting and asking each cloud in turn")
        restarts = timing.in_turn([partial(_restart, skerry) for skerry in skerries], 5)
        memory = [footprint.idle(skerry.pids, 1)["memory_mib"] for skerry in skerries]
        sessions = [stack.enter_context(skerry.session()) for skerry in skerries]
        for kind in KINDS:
            crowds = [
                Crowd(Collection(session, kind), middle[kind.name])
                for session, middle in zip(sessions, middles, strict=True)
            ]
            for title, ask in (
                ("Create to `available`", Crowd.create),
                ("GET by id", Crowd.show),
                ("Look-up by name", Crowd.look_up),
                (f"A page of {_PAGE}, from the middle", Crowd.page),
            ):
                medians = _medians([partial(ask, crowd) for crowd in crowds])
                yield _row(f"{title}: {kind.name}s", medians, duration)
        yield _row("Restart until it serves", restarts, duration)
        yield _row("Idle memory (PSS)", memory, mebibytes)


def _fill(skerry: clouds.Skerry, size: int) -> dict[str, str]:
    """Make one of each kind, and copy its row. Return the ids of the middle copies."""
    progress(f"Storing {size:,} of each kind")
    skerry.start()
    with skerry.session() as session:
        models = {kind.name: Collection(session, kind).create() for kind in KINDS}
    skerry.stop()
    with loading.existing(skerry.state.path) as cloud:
        return {name: multiply(cloud.db, _TABLES[name], models[name], size - 1) for name in models}


def _restart(skerry: clouds.Skerry) -> float:
    skerry.stop()
    return timing.seconds(skerry.start)


def _by_pools() -> Iterator[Row]:
    progress("Placing among few pools and many")
    with ExitStack() as stack:
        sessions = []
        for count in _POOLS:
            names = json.dumps([f"pool{n}" for n in range(count)])
            settings = [f"{backend}.pools={names}" for backend in _BACKENDS]
            (skerry := stack.enter_context(clouds.simulated(*settings))).start()
            sessions.append(stack.enter_context(skerry.session()))
        for kind in KINDS:
            medians = _medians([Collection(session, kind).create for session in sessions])
            yield _row(f"{kind.name.capitalize()}s", medians, duration)


def _by_processes() -> Iterator[Row]:
    with postgresql.running(durable=True) as server:
        for kind in KINDS:
            progress(f"Making {kind.name}s on PostgreSQL")
            rates = [_rate(server.new_database(), count, kind) for count in (1, 2)]
            yield _row(f"{kind.name.capitalize()}s", rates, rate)


def _rate(database: str, processes: int, kind: Kind) -> float:
    with ExitStack() as stack:
        collections = []
        for n in range(processes):
            joining = (f"database={database}", f"node=node{n}", f"advertise={free_address()}")
            (skerry := stack.enter_context(clouds.simulated(*joining))).start()
            collections.append(Collection(stack.enter_context(skerry.session()), kind))
        time.sleep(5)  # Until each has heard of the other's pools.
        load.creates_at_once(collections, load.CLIENTS)
        return load.creates_at_once(collections, _CREATES)["per_second"]


def _medians(jobs: Sequence[timing.Job]) -> list[float]:
    return timing.in_turn([partial(timing.seconds, job) for job in jobs], 41)


def _row(title: str, figures: Sequence[float], show: Callable[[float], str]) -> Row:
    return (title, *map(show, figures), number(figures[-1] / figures[0]))
