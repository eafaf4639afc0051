"""How the control plane's costs change with its rows and its pools."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Annotated

from typer import Option

from benchmarks import clouds, floors, footprint, limits, printing, timing
from benchmarks.client import KINDS, Collection, Failed
from benchmarks.floors import Floor
from benchmarks.printing import duration, mebibytes, number, progress
from skerry.cli import loading
from skerry.share.tables import SHARES
from skerry.volume.tables import VOLUMES
from tests.support.rows import multiply

_TABLES = {"volume": VOLUMES, "share": SHARES}
_BACKENDS = ("volume.backends.alpha", "share.backends.gamma")
_POOLS = (10, 1000)
_PAGE = 100
_PLACEMENT_FLOOR = 1.5

Row = Sequence[str]


def run(
    rows: Annotated[
        int, Option(min=25_000, max=1_000_000, help="Of each kind, in the largest cloud.")
    ] = 100_000,
) -> None:
    """Measure small and large clouds side by side."""
    sizes = (rows // 100, rows // 10, rows)
    heading = (*(f"{size:,} of each" for size in sizes), "Largest ÷ smallest")
    printing.table(("Measure", *heading), _by_rows(sizes))
    floors.report(placement())


def placement() -> list[Floor]:
    times = dict(_by_pools())
    rows = [_row(f"{name.capitalize()}s", each, duration) for name, each in times.items()]
    printing.table(("Create", *(f"{count:,} pools" for count in _POOLS), "Ratio"), rows)
    title = f"Create among {_POOLS[1]:,} pools, beside {_POOLS[0]}"
    return [
        floors.at_most(f"{title}: {name}s", many / few, _PLACEMENT_FLOOR, limits.PLACEMENT)
        for name, (few, many) in times.items()
    ]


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


def _by_pools() -> Iterator[tuple[str, list[float]]]:
    progress("Placing among few pools and many")
    with ExitStack() as stack:
        sessions = []
        for count in _POOLS:
            names = json.dumps([f"pool{n}" for n in range(count)])
            settings = [f"{backend}.pools={names}" for backend in _BACKENDS]
            (skerry := stack.enter_context(clouds.simulated(*settings))).start()
            sessions.append(stack.enter_context(skerry.session()))
        for kind in KINDS:
            yield kind.name, _medians([Collection(session, kind).create for session in sessions])


def _medians(jobs: Sequence[timing.Job]) -> list[float]:
    return timing.in_turn([partial(timing.seconds, job) for job in jobs], 41)


def _row(title: str, figures: Sequence[float], show: Callable[[float], str]) -> Row:
    return (title, *map(show, figures), number(figures[-1] / figures[0]))
