"""Timing calls, alone and from several threads."""

import math
import statistics
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import contextmanager

from benchmarks.client import TIMEOUT, Failed, closely

Job = Callable[[], object]


def seconds(job: Job) -> float:
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def in_turn(ways: Sequence[Callable[[], float]], rounds: int) -> list[float]:
    """Return each way's median. They alternate, so a busy moment costs them all alike."""
    return medians([[way() for way in ways] for _ in range(rounds)])


def medians(rounds: Sequence[Sequence[float]]) -> list[float]:
    return [statistics.median(way) for way in zip(*rounds, strict=True)]


def until(probe: Job, what: str, pause: Callable[[float], float] = closely) -> None:
    began = time.monotonic()
    while not probe():
        if (waited := time.monotonic() - began) > TIMEOUT:
            raise Failed(f"Waited {TIMEOUT} seconds in vain for {what}.")
        time.sleep(pause(waited))


def spread(times: Sequence[float]) -> dict[str, float]:
    ordered = sorted(times)
    return {
        "count": len(ordered),
        "median": statistics.median(ordered),
        "p99": ordered[math.ceil(0.99 * len(ordered)) - 1],
        "max": ordered[-1],
    }


def in_parallel(jobs: Sequence[Job], clients: int) -> None:
    """Run each job once. The first to fail ends the rest."""
    pool = ThreadPoolExecutor(clients)
    try:
        for future in wait(map(pool.submit, jobs), return_when=FIRST_EXCEPTION).done:
            future.result()
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def meanwhile(job: Job, clients: int) -> Iterator[None]:
    """Repeat a job on several threads until the block ends."""
    ended = threading.Event()

    def repeat() -> None:
        while not ended.is_set():
            job()

    with ThreadPoolExecutor(clients) as pool:
        futures = [pool.submit(repeat) for _ in range(clients)]
        try:
            yield
        finally:
            ended.set()
    for future in futures:
        future.result()
