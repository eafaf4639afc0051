"""Periodic tasks, run side by side, so that one that hangs delays only its own next run."""

import asyncio
import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import NamedTuple

from skerry.core import waiting
from skerry.core.database import is_outage
from skerry.core.errors import SkerryError
from skerry.core.fairness import FairPool, WorkSettings

log = logging.getLogger(__name__)


class Task(NamedTuple):
    name: str  # It is unique, and completes the log line "Could not ...".
    run: Callable[[], object]
    backend: str = ""
    project_id: str = ""


@contextmanager
def running(
    tasks: Callable[[], Iterable[Task]], seconds: float, settings: WorkSettings
) -> Iterator[None]:
    """Call `tasks` at this interval, and start each task whose previous run has ended."""
    loop, stopping = asyncio.new_event_loop(), asyncio.Event()

    def work() -> None:
        with closing(loop), closing(FairPool("periodic", settings)) as pool:
            loop.run_until_complete(_repeat(pool, tasks, seconds, stopping))

    (thread := threading.Thread(target=work, name="periodic", daemon=True)).start()
    try:
        yield
    finally:
        loop.call_soon_threadsafe(stopping.set)
        thread.join()


async def _repeat(
    pool: FairPool, tasks: Callable[[], Iterable[Task]], seconds: float, stopping: asyncio.Event
) -> None:
    unfinished: dict[str, asyncio.Task[None]] = {}

    def start(task: Task) -> None:
        if task.name not in unfinished:
            unfinished[task.name] = run = asyncio.create_task(_run(pool, task))
            run.add_done_callback(lambda _: unfinished.pop(task.name))

    def start_all() -> None:
        for task in tasks():
            if not stopping.is_set():
                loop.call_soon_threadsafe(start, task)

    loop = asyncio.get_running_loop()
    while True:
        with suppress(TimeoutError):
            await asyncio.wait_for(stopping.wait(), seconds)
            break
        start(Task("list the periodic tasks", start_all))
    for run in unfinished.values():
        run.cancel()
    await asyncio.gather(*unfinished.values(), return_exceptions=True)


async def _run(pool: FairPool, task: Task) -> None:
    try:
        async with pool.slot(task.backend, task.project_id or task.name) as slot:
            await waiting.run(slot, task.run, pool.settings.wait_timeout)
    except Exception as error:
        is_expected = isinstance(error, SkerryError | OSError) or is_outage(error)
        log.error("Could not %s: %s", task.name, error, exc_info=not is_expected)
