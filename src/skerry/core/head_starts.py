"""Running an operation's first step as soon as the operation is accepted.

A workflow begins when it is claimed from the queue, and one look at the queue costs more than most
steps. But a first step has no earlier result to replay, and every step is safe to run twice. So it
need not wait: the workflow finds it under way or done, and carries on from there. If the process
dies before that, the workflow is still in the queue, and runs the step again, unless that has
ended the operation.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from weakref import WeakValueDictionary

from skerry.core.fields import Json
from skerry.core.runs import Run

_CLAIM_SECONDS = 0.25  # Workflows that nothing waits for are claimed together, this much later.


@dataclass(eq=False)
class HeadStart:
    run: Run
    first_step: asyncio.Task[None] | None = None
    is_claimed: bool = False


class HeadStarts:
    def __init__(self, look_at_queue: Callable[[], object]) -> None:
        self._look_at_queue = look_at_queue
        self._loop: asyncio.AbstractEventLoop | None = None
        # Weak, so that a transaction which is rolled back leaves nothing here.
        self._known: WeakValueDictionary[str, HeadStart] = WeakValueDictionary()
        self._unclaimed: set[HeadStart] = set()
        self._will_look = False
        self._with_more_steps: set[str] = set()  # The operations that have needed their workflow.

    def offer(self, operation_id: str, run: Run) -> Callable[[], object]:
        """Return what to call once the operation is committed."""
        if self._loop is None:  # The first workflow shows which loop the workflows run on.
            return self._look_at_queue
        # Before the commit, because the workflow may be claimed at any moment after it.
        self._known[operation_id] = start = HeadStart(run)
        return partial(self._committed, self._loop, start)

    async def claim(self, operation_id: str) -> HeadStart | None:
        """Wait for the first step of a workflow's operation, if that was given a head start."""
        self._loop = asyncio.get_running_loop()
        start = self._known.get(operation_id)
        if start is None or start.is_claimed:
            return None
        first_step = self._begin(start)
        start.is_claimed = True
        self._unclaimed.remove(start)
        await first_step
        return start

    def last_outcome(self, operation_id: str) -> Json | None:
        """Return the outcome that has ended an operation whose workflow has not ended yet."""
        start = self._known.get(operation_id)
        return start.run.outcome if start and start.run.has_ended else None

    def _committed(self, loop: asyncio.AbstractEventLoop, start: HeadStart) -> None:
        with suppress(RuntimeError):  # The loop is closed. The next launch runs the operation.
            loop.call_soon_threadsafe(self._begin, start)

    def _begin(self, start: HeadStart) -> asyncio.Task[None]:
        if start.first_step is None:
            start.first_step = asyncio.create_task(self._run_first_step(start))
            self._unclaimed.add(start)
            if not self._will_look:
                self._will_look = True
                asyncio.get_running_loop().call_later(_CLAIM_SECONDS, self._look)
        return start.first_step

    async def _run_first_step(self, start: HeadStart) -> None:
        run = start.run
        run.begin()
        if run.operation in self._with_more_steps and not start.is_claimed:
            self._look_at_queue()  # So the workflow is claimed while the first step works.
        if not run.has_ended:
            async with run.slot:
                run.resume(await run.perform())
        if run.has_ended:
            self._with_more_steps.discard(run.operation)
        else:
            self._with_more_steps.add(run.operation)
            if not start.is_claimed:
                self._look_at_queue()  # The second step must wait until the first is recorded.

    def _look(self) -> None:
        self._will_look = False
        if self._unclaimed:
            self._look_at_queue()
