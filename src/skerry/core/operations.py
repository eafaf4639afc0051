"""Durable operations: work on one resource that finishes or rolls back, whatever is killed.

An operation's body only calls steps and branches on their results, because after a crash it is
replayed from the results that were stored. Every step must be safe to run twice: a step that must
wait, for another operation or for a lock, is also run again from its start.
"""

import functools
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Concatenate, Generic, ParamSpec, Protocol, TypeVar, cast

from skerry.core import waiting
from skerry.core.database import Database, Transaction
from skerry.core.errors import DriverError, Refusal, SkerryError
from skerry.core.lifecycle import Lifecycle, Resource, first_held
from skerry.core.table import new_id
from skerry.core.waiting import Awaited

log = logging.getLogger(__name__)

S = TypeVar("S")
R = TypeVar("R", bound=Resource)
P = ParamSpec("P")
Function = TypeVar("Function", bound=Callable[..., object])
# These types survive JSON unchanged.
Result = TypeVar("Result", bound=str | int | list[str] | None)

# True while a step runs, for which no request is waiting.
within_step = ContextVar("within_step", default=False)


class StepFailed(SkerryError):
    """A step raised. The body sees this same error on the first run and on every replay."""


class Superseded(Exception):
    """The resource is gone, or belongs to a later operation."""


class StepRunner(Protocol):
    def __call__(self, name: str, work: Callable[[], object], *, exclusive: bool) -> object: ...


@dataclass(frozen=True)
class Job(Generic[S, R]):
    """One run of an operation on one resource. Every step is given it."""

    service: S
    db: Database
    lifecycle: Lifecycle[R]
    id: str  # The resource's id.
    operation_id: str
    run_step: StepRunner

    def record(self, tx: Transaction) -> R:
        """Return the resource's row, as long as this operation still owns it."""
        record = self.lifecycle.table.find(tx, self.id)
        if record is None or record.operation_id != self.operation_id:
            raise Superseded
        return record

    @contextmanager
    def read(self) -> Iterator[tuple[Transaction, R]]:
        with self.db.read() as tx:
            yield tx, self.record(tx)

    @contextmanager
    def write(self) -> Iterator[tuple[Transaction, R]]:
        with self.db.write() as tx:
            yield tx, self.record(tx)

    def current(self) -> R:
        with self.read() as (_, record):
            return record

    def wait_for(self, busy: Callable[[Transaction], Resource | None]) -> None:
        """Wait until `busy` returns no resource, such as a child that is still being deleted.

        The step holds no thread and no lock meanwhile, and then runs again from its start.
        """

        def look() -> Awaited | None:
            with self.read() as (tx, _):
                if (found := busy(tx)) is None:
                    return None
            what = f"{type(found).__name__.lower()} {found.id}, which is {found.status}"
            return Awaited(what, (found.id, self.id))

        waiting.wait(look)


J = TypeVar("J", bound=Job[Any, Any])
Step = Callable[Concatenate[J, P], Result]


def step(function: Step[J, P, Result]) -> Step[J, P, Result]:
    """Mark a function as a step. No two steps run on one resource at the same time."""
    return _as_step(function, exclusive=True)


def waiting_step(function: Step[J, P, Result]) -> Step[J, P, Result]:
    """Mark a step that mostly waits, so that a later operation need not queue behind it."""
    return _as_step(function, exclusive=False)


def stored_as(name: str) -> Callable[[Function], Function]:
    """Keep the name under which a release stored this step. It goes below `@step`."""

    def rename(function: Function) -> Function:
        function.__name__ = name
        return function

    return rename


def _as_step(function: Step[J, P, Result], *, exclusive: bool) -> Step[J, P, Result]:
    @functools.wraps(function)
    def run(job: J, /, *args: P.args, **kwargs: P.kwargs) -> Result:
        work = functools.partial(function, job, *args, **kwargs)
        return cast("Result", job.run_step(function.__name__, work, exclusive=exclusive))

    return run


@step
def settle(job: Job[Any, Any], status: str) -> None:
    with job.write() as (tx, record):
        job.lifecycle.settle(tx, record, status)


@step
def remove(job: Job[Any, Any]) -> None:
    with job.write() as (tx, record):
        job.lifecycle.remove(tx, record)


@step
def fail(job: Job[Any, Any], status: str, reason: str) -> None:
    with job.write() as (tx, record):
        job.lifecycle.fail(tx, record, status, reason)


def attempt(action: Callable[[J], object], job: J) -> str | None:
    """Call a step, and return why it failed instead of raising."""
    try:
        action(job)
    except StepFailed as failure:
        return str(failure)
    return None


def ignore_failure(action: Callable[[J], object], job: J) -> None:
    """Call a step and go on if it fails, as a forced delete does. The audit shows what is left."""
    if reason := attempt(action, job):
        log.warning("Going on with %s by force, although: %s", job.id, reason)


@dataclass(frozen=True)
class Operation(Generic[S, R]):
    name: str
    lifecycle: Lifecycle[R]
    during: str
    failed: str
    body: Callable[[Job[S, R]], None]
    undo: Callable[[Job[S, R]], None] | None

    def new_id(self) -> str:
        return f"{self.name}:{new_id()}"

    def run(self, job: Job[S, R]) -> None:
        if reason := attempt(self.body, job):
            self.roll_back(job, reason)

    def roll_back(self, job: Job[S, R], reason: str) -> None:
        log.warning("%s of %s failed: %s", self.name, job.id, reason)
        if self.undo and (second := attempt(self.undo, job)):
            reason = f"{reason} Cleaning up failed too: {second}"
        fail(job, self.failed, reason)


def operation(
    name: str,
    lifecycle: Lifecycle[R],
    *,
    during: str,
    failed: str,
    undo: Callable[[Job[S, R]], None] | None = None,
) -> Callable[[Callable[[Job[S, R]], None]], Operation[S, R]]:
    """Declare an operation, whose resource has the status `during` while it runs.

    If a step fails, `undo` runs and the resource becomes `failed`, with a user message. `undo`
    must cope with having been reached from any point. `name` and the order of the steps are
    stored with pending work, so a released operation changes only by gaining a ".v2" beside it.
    """
    return lambda body: Operation(name, lifecycle, during, failed, body, undo)


def wait_for_children(
    job: Job[Any, Any], remaining: Callable[[Transaction], Sequence[Resource]]
) -> None:
    """Wait for the operations that were started with this one, and fail if any child remains."""
    job.wait_for(lambda tx: first_held(remaining(tx)))
    with job.read() as (tx, _):
        for child in remaining(tx):
            noun = type(child).__name__
            # A child that is not in doubt has its prior status back: its operation was refused.
            error = DriverError if child.in_doubt else Refusal
            raise error(f"{noun} {child.id} is {child.status}. {child.fault or ''}".strip())
