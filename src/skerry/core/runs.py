"""Running an operation's body, one step at a time.

A body is a plain function. It runs in a greenlet on the engine's event loop, and is paused at each
step until it is given that step's outcome. So it holds no thread, and can be begun by one task and
continued by another.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import Context
from functools import partial
from typing import NamedTuple

from greenlet import getcurrent, greenlet

from skerry.core import logs, outcomes
from skerry.core.fairness import Slot
from skerry.core.fields import Json
from skerry.core.operations import Superseded, within_step


class Step(NamedTuple):
    name: str
    work: Callable[[], object]
    exclusive: bool


def pause_at(name: str, work: Callable[[], object], *, exclusive: bool) -> object:
    """Hand a step to the body's `Run`, and return its result."""
    runner = getcurrent().parent
    assert runner, "only a body calls steps"
    return outcomes.result(runner.switch(Step(name, work, exclusive)))


class Run:
    """One run of an operation in this process. Only the event loop may call its methods."""

    def __init__(
        self,
        operation: str,
        body: Callable[[], None],
        do_step: Callable[[Step], object],
        slot: Slot,
        request_id: str | None,
    ) -> None:
        self.operation = operation
        self.slot = slot
        self.next_step: Step | None = None  # The one at which the body is paused.
        self.outcome: Json | None = None  # Of the step before that.
        self.has_ended = False
        self._body = body
        self._do_step = do_step
        self._context = Context()
        self._context.run(logs.request_id.set, request_id)
        self._context.run(within_step.set, True)

    def begin(self) -> None:
        """Run the body up to its first step."""
        self._paused = greenlet(self._run_body)
        self._paused.gr_context = self._context.copy()
        self.next_step = self._paused.switch()

    def resume(self, outcome: Json) -> None:
        """Give the body the outcome of the step that it waits for, and run it up to the next."""
        self.outcome = outcome
        self.next_step = self._paused.switch(outcome)

    async def perform(self) -> Json:
        """Do the work of the next step, and return its outcome."""
        step, began = self.next_step, time.monotonic()
        assert step
        doing = outcomes.of(self.operation, step.name, self.slot, partial(self._do_step, step))
        # In its own context, so that a step knows nothing of the request or workflow that runs it.
        outcome = await asyncio.create_task(doing, context=self._context)
        return outcome | {"step": step.name, "seconds": round(time.monotonic() - began, 3)}

    def _run_body(self) -> None:
        with suppress(Superseded):
            self._body()
        self.has_ended = True
