"""Sharing threads among back ends and projects, so that none can take them all."""

import asyncio
import contextvars
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from sys import maxsize
from typing import Self, TypeVar

from skerry.core.fields import Positive, Section

T = TypeVar("T")


class WorkSettings(Section, frozen=True):
    threads_per_project: Positive = 16
    """How many steps of operations one project may run at once on one back end or host."""
    threads_per_backend: Positive = 64
    """The same for all projects together. A project that has none running always gets one."""
    wait_timeout: Positive = 24 * 3600
    """Seconds after which a step that waits for another operation, or for a lock, fails."""


@dataclass
class _Queue:
    """The work of one back end, by project."""

    running: Counter[str] = field(default_factory=Counter)
    waiting: dict[str, deque[asyncio.Future[None]]] = field(default_factory=dict)


class FairPool:
    """Threads that are handed out by back end and project. It is used from one event loop."""

    def __init__(self, name: str, settings: WorkSettings) -> None:
        self.settings = settings
        self.threads = ThreadPoolExecutor(maxsize, name)  # The slots are the limit.
        self._queues: defaultdict[str, _Queue] = defaultdict(_Queue)

    def slot(self, backend: str, project_id: str) -> "Slot":
        return Slot(self, backend, project_id)

    async def call(self, backend: str, project_id: str, work: Callable[[], T]) -> T:
        async with self.slot(backend, project_id) as slot:
            return await slot.call(work)

    def close(self) -> None:
        self.threads.shutdown(wait=False, cancel_futures=True)

    async def acquire(self, backend: str, project_id: str) -> None:
        queue, granted = self._queues[backend], asyncio.get_running_loop().create_future()
        queue.waiting.setdefault(project_id, deque()).append(granted)
        self._grant(queue)
        try:
            await granted
        except asyncio.CancelledError:
            if not granted.cancelled():
                self.release(backend, project_id)
            raise

    def release(self, backend: str, project_id: str) -> None:
        queue = self._queues[backend]
        queue.running -= Counter([project_id])
        self._grant(queue)

    def _grant(self, queue: _Queue) -> None:
        """Give free threads to the project with the fewest running, and to equal ones in turn."""
        while queue.waiting:
            project_id = min(queue.waiting, key=queue.running.__getitem__)
            if (running := queue.running[project_id]) and (
                running >= self.settings.threads_per_project
                or queue.running.total() >= self.settings.threads_per_backend
            ):
                return
            line = queue.waiting.pop(project_id)
            if not (granted := line.popleft()).cancelled():
                queue.running[project_id] += 1
                granted.set_result(None)
            if line:
                queue.waiting[project_id] = line


@dataclass
class Slot:
    """One project's right to a thread for one back end. It can be given up and taken again."""

    pool: FairPool
    backend: str
    project_id: str
    _is_held: bool = False

    async def __aenter__(self) -> Self:
        await self.acquire()
        return self

    async def __aexit__(self, *_: object) -> None:
        self.release()

    async def acquire(self) -> None:
        if not self._is_held:
            await self.pool.acquire(self.backend, self.project_id)
            self._is_held = True

    def release(self) -> None:
        if self._is_held:
            self._is_held = False
            self.pool.release(self.backend, self.project_id)

    async def call(self, work: Callable[[], T]) -> T:
        """Run a function on a thread, in a copy of the caller's context."""
        await self.acquire()
        loop, context = asyncio.get_running_loop(), contextvars.copy_context()
        return await loop.run_in_executor(self.pool.threads, context.run, work)
