"""The same measures of either cloud. Times are in seconds."""

import os
import time
from typing import NamedTuple, Protocol

from benchmarks import footprint, load
from benchmarks.client import KINDS, VOLUME, Collection, Session
from benchmarks.printing import progress
from skerry.core.fields import Json


class Cloud(Protocol):
    @property
    def pids(self) -> list[int]: ...

    def start(self) -> None: ...

    def stop(self) -> None: ...

    def session(self) -> Session: ...


class Sizes(NamedTuple):
    resources: int  # Of each kind, when they are listed.
    seconds: int  # Of each steady load.

    @property
    def in_turn(self) -> int:
        return min(40, self.resources // 4)


def measure(cloud: Cloud, sizes: Sizes) -> Json:
    """Take a cloud that has never started, and leave it running."""
    results = {"sizes": sizes._asdict(), "cores": os.cpu_count(), "load": os.getloadavg()[0]}
    progress("First start")
    results["first_start"] = _start_to_first_volume(cloud)
    cloud.stop()
    progress("Restart")
    results["restart"] = _start_to_first_volume(cloud)
    progress("Idle")
    results["idle"] = footprint.idle(cloud.pids, 2 * sizes.seconds)
    with cloud.session() as session:
        for kind in KINDS:
            progress(f"Making, reading and listing {sizes.resources:,} {kind.name}s")
            results[kind.name] = _under_load(Collection(session, kind), sizes)
    return results


def gets_among_creates(cloud: Cloud, sizes: Sizes) -> Json:
    results = {}
    with cloud.session() as session:
        for kind in KINDS:
            collection = Collection(session, kind)
            collection.create()
            results[kind.name] = load.gets_among_creates(collection, sizes.seconds)
    return results


def _start_to_first_volume(cloud: Cloud) -> float:
    began = time.perf_counter()
    cloud.start()
    with cloud.session() as session:
        volumes = Collection(session, VOLUME)
        volume_id = volumes.create()
        took = time.perf_counter() - began
        volumes.delete(volume_id)
    return took


def _under_load(collection: Collection, sizes: Sizes) -> Json:
    load.creates_at_once([collection], load.CLIENTS)  # So that every worker has served once.
    in_turn = load.creates_in_turn(collection, sizes.in_turn)
    return {
        "create": in_turn,
        "creates": load.creates_at_once([collection], sizes.resources - len(collection.ids)),
        "gets_per_second": load.gets_per_second(collection, sizes.seconds),
        "list": load.lists(collection, 7),
    }
