"""The loads that are put on volumes and shares."""

import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import msgspec

from benchmarks import timing
from benchmarks.client import TIMEOUT, Collection, Failed, sparingly
from skerry.host import programs

CLIENTS = 16
_WRK_SCRIPT = Path(__file__).with_name("wrk.lua")


def creates_in_turn(collection: Collection, count: int) -> dict[str, float]:
    return timing.spread([timing.seconds(collection.create) for _ in range(count)])


def creates_at_once(collections: Sequence[Collection], count: int) -> dict[str, float]:
    """Each client waits for its resource before it asks for the next."""
    jobs = [partial(collections[n % len(collections)].create, sparingly) for n in range(count)]
    spent = time.process_time()
    took = timing.seconds(lambda: timing.in_parallel(jobs, CLIENTS))
    # Near a whole core, the client and not the cloud would be setting the rate.
    return {"per_second": count / took, "client_cores": (time.process_time() - spent) / took}


def gets_per_second(collection: Collection, seconds: int) -> float:
    resource_id = collection.ids[0]
    collection.show(resource_id)  # wrk looks only at the status.
    headers = [f"--header={name}: {value}" for name, value in collection.headers.items()]
    output = programs.run(
        "wrk",
        "--threads=1",
        f"--connections={CLIENTS}",
        f"--duration={seconds}s",
        f"--timeout={TIMEOUT}s",
        f"--script={_WRK_SCRIPT}",
        *headers,
        f"{collection.url}/{resource_id}",
        timeout=seconds + TIMEOUT,
    )
    totals = msgspec.json.decode(output.splitlines()[-1])
    if totals["errors"] or not totals["replies"]:
        raise Failed(f"wrk had {totals['errors']} errors and {totals['replies']} replies.")
    return totals["replies"] / totals["microseconds"] * 1e6


def lists(collection: Collection, repeats: int) -> dict[str, float]:
    times = []
    for _ in range(repeats):
        took, found = collection.list_in_detail()
        if set(found) != set(collection.ids):
            raise Failed(f"The list's {len(found)} are not the {len(collection.ids)} made.")
        times.append(took)
    return timing.spread(times)


def gets_among_creates(collection: Collection, seconds: float) -> dict[str, float]:
    times, show = [], partial(collection.show, collection.ids[0])
    with timing.meanwhile(partial(collection.create, sparingly), CLIENTS):
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            time.sleep(0.01)
            times.append(timing.seconds(show))
    return timing.spread(times)
