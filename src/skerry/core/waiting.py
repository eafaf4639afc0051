"""Waiting for a condition, with a deadline and without holding a thread.

Code that must wait calls `wait`. Steps and slow requests are called through `run`, and there `wait`
raises `Blocked`. The work then releases its thread, its locks and its transaction, and is called
again from its start once the wait is over. Anywhere else, as in a command, the calling thread
blocks.
"""

import asyncio
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from typing import NamedTuple, TypeVar

from skerry.core import wakeups
from skerry.core.errors import Unavailable
from skerry.core.fairness import Slot

T = TypeVar("T")

LONGEST_SECONDS = 24 * 3600  # The time that the slowest copy may take.
_POLL_SECONDS = (0.25, 5)  # For changes that bring no wake-up, such as another node's.

_can_resume = ContextVar("can_resume", default=False)


class Awaited(NamedTuple):
    what: str  # Such as "volume ID". It completes the message "Waited in vain for ...".
    keys: tuple[str, ...] = ()  # A wake-up for one of these keys makes the waiter look again.
    seconds: float | None = None  # Until the next look, for a wait that keeps its own deadline.


Look = Callable[[], Awaited | None]
"""Says what is still awaited, or gives None once the wait is over. It must be quick."""


class Blocked(Exception):
    """The work must wait. This is not a failure, and only `run` may catch it."""

    def __init__(self, look: Look, awaited: Awaited) -> None:
        self.look = look
        self.awaited = awaited


def wait(look: Look) -> None:
    """Return once `look` finds nothing left to wait for."""
    if (awaited := look()) and _can_resume.get():
        raise Blocked(look, awaited)
    began = time.monotonic()
    while awaited:
        woken = threading.Event()
        with wakeups.watching(keys := awaited.keys, woken.set):
            if (awaited := look()) and awaited.keys == keys:
                woken.wait(_pause(awaited, began, LONGEST_SECONDS))


async def run(slot: Slot, work: Callable[[], T], timeout: float) -> T:
    """Call `work` on a thread until it is no longer blocked. It must be safe to call twice."""
    began = None
    while True:
        try:
            return await slot.call(partial(_resumably, work))
        except Blocked as blocked:
            began = began or time.monotonic()
            await _sit_out(slot, blocked, began, timeout)


def _resumably(work: Callable[[], T]) -> T:
    _can_resume.set(True)
    return work()


async def _sit_out(slot: Slot, blocked: Blocked, began: float, timeout: float) -> None:
    loop, awaited = asyncio.get_running_loop(), blocked.awaited
    _pause(awaited, began, timeout)  # Work that is blocked again and again has a deadline too.
    while True:
        woken = asyncio.Event()
        # Watching comes before looking, so that no change falls between the two.
        with wakeups.watching(keys := awaited.keys, partial(_set, loop, woken)):
            try:
                if (still := await slot.call(partial(_resumably, blocked.look))) is None:
                    return
            except Blocked as again:  # The look needed a lock.
                still = again.awaited
            if (awaited := still).keys == keys:
                slot.release()
                with suppress(TimeoutError):
                    async with asyncio.timeout(_pause(awaited, began, timeout)):
                        await woken.wait()


def _set(loop: asyncio.AbstractEventLoop, event: asyncio.Event) -> None:
    with suppress(RuntimeError):  # The loop has been closed.
        loop.call_soon_threadsafe(event.set)


def _pause(awaited: Awaited, began: float, timeout: float) -> float:
    """Return how long to sleep before the next look, which grows with the wait."""
    waited, (shortest, longest) = time.monotonic() - began, _POLL_SECONDS
    if awaited.seconds is None and waited >= timeout:
        raise Unavailable(f"Waited {timeout:g} seconds in vain for {awaited.what}.")
    left = timeout - waited if awaited.seconds is None else awaited.seconds
    return min(max(shortest, waited / 2), longest, left)
