"""The same measures of either cloud, taken in turns. Times are in seconds."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack
from typing import NamedTuple, Protocol

from benchmarks import footprint, load
from benchmarks.client import KINDS, VOLUME, Collection, Kind, Session
from benchmarks.printing import progress

Figures = dict[str, list[float]]  # Of one side: for each measure, one from each round.

_IN_TURN = 15  # Creates in a round, of which the median is taken.
_LISTS = 3
_SETTLE_SECONDS = 1  # After a side's turn, for work that follows its last reply.


class Cloud(Protocol):
    @property
    def pids(self) -> list[int]: ...

    def start(self) -> None: ...

    def stop(self) -> None: ...

    def session(self) -> Session: ...


NewCloud = Callable[[], AbstractContextManager[Cloud]]
"""Yields a cloud that has never started."""


class Sizes(NamedTuple):
    resources: int  # Of each kind, when they are listed.
    seconds: int  # Of each steady load.
    rounds: int

    @property
    def in_turn(self) -> int:
        return max(1, min(_IN_TURN, self.resources // self.rounds // 4))


def measure(sides: Mapping[str, NewCloud], sizes: Sizes) -> dict[str, Figures]:
    figures: dict[str, Figures] = {side: defaultdict(list) for side in sides}
    with ExitStack() as stack:
        for number in range(1, sizes.rounds + 1):
            stack.close()  # The last round's clouds are kept for the loads.
            clouds = {side: stack.enter_context(new()) for side, new in sides.items()}
            for side, cloud in clouds.items():
                progress(f"Round {number} of starts: {side}")
                _start(cloud, sizes, figures[side])
        sessions = {side: stack.enter_context(cloud.session()) for side, cloud in clouds.items()}
        for kind in KINDS:
            _load(sessions, kind, sizes, figures)
        if "Skerry" in sides:
            for kind in KINDS:
                _get_among_creates(Collection(sessions["Skerry"], kind), sizes, figures["Skerry"])
    return figures


def _start(cloud: Cloud, sizes: Sizes, figures: Figures) -> None:
    figures["first start"].append(_start_to_first_volume(cloud))
    cloud.stop()
    figures["restart"].append(_start_to_first_volume(cloud))
    idle = footprint.idle(cloud.pids, 2 * sizes.seconds)
    figures["idle MiB"].append(idle["memory_mib"])
    figures["idle cores"].append(idle["cores"])


def _start_to_first_volume(cloud: Cloud) -> float:
    began = time.perf_counter()
    cloud.start()
    with cloud.session() as session:
        volumes = Collection(session, VOLUME)
        volume_id = volumes.create()
        took = time.perf_counter() - began
        volumes.delete(volume_id)
    return took


def _load(
    sessions: Mapping[str, Session], kind: Kind, sizes: Sizes, figures: Mapping[str, Figures]
) -> None:
    collections = {side: Collection(session, kind) for side, session in sessions.items()}
    for collection in collections.values():
        load.creates_at_once([collection], load.CLIENTS)  # So that every worker has served once.
    for rounds_left in range(sizes.rounds, 0, -1):
        progress(f"Making {kind.name}s, {rounds_left} more times")
        for side, collection in collections.items():
            _create(collection, sizes, rounds_left, figures[side])
            time.sleep(_SETTLE_SECONDS)
    progress(f"Reading and listing {sizes.resources:,} {kind.name}s")
    for _ in range(sizes.rounds):
        for side, collection in collections.items():
            gets = load.gets_per_second(collection, sizes.seconds)
            figures[side][f"{kind.name} GETs a second"].append(gets)
            time.sleep(_SETTLE_SECONDS)
        for side, collection in collections.items():
            figures[side][f"{kind.name} list"].append(load.lists(collection, _LISTS)["median"])


def _create(collection: Collection, sizes: Sizes, rounds_left: int, figures: Figures) -> None:
    name, count = collection.kind.name, (sizes.resources - len(collection.ids)) // rounds_left
    figures[f"{name} create"].append(load.creates_in_turn(collection, sizes.in_turn)["median"])
    at_once = load.creates_at_once([collection], count - sizes.in_turn)
    figures[f"{name} creates a second"].append(at_once["per_second"])
    figures[f"{name} client cores"].append(at_once["client_cores"])


def _get_among_creates(collection: Collection, sizes: Sizes, figures: Figures) -> None:
    collection.create()
    for _ in range(sizes.rounds):
        times = load.gets_among_creates(collection, sizes.seconds)
        for part in ("median", "p99"):
            figures[f"{collection.kind.name} GET among creates, {part}"].append(times[part])
