"""Runs operations as DBOS workflows, enqueued in the transaction that accepts them.

A workflow is a task on an event loop. It has a thread only while one of its steps is working, and
gets that from a pool that is shared fairly among back ends and projects. An operation that is to
run where it was accepted gets a head start on its workflow.
"""

import logging
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, nullcontext, suppress
from datetime import UTC, datetime
from functools import cached_property, partial
from itertools import chain
from operator import attrgetter
from types import ModuleType
from typing import Any, NamedTuple, Protocol, TypeVar

from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, StepInfo, WorkflowStatus
from msgspec import Struct, structs

from skerry.core import events, logs
from skerry.core.backend import Backend
from skerry.core.database import Database, Transaction
from skerry.core.debounce import Debouncer
from skerry.core.errors import Unavailable
from skerry.core.fairness import FairPool, WorkSettings
from skerry.core.fields import Json
from skerry.core.head_starts import HeadStarts
from skerry.core.lifecycle import Resource, action_of, held_rows
from skerry.core.locks import ResourceLocks
from skerry.core.operations import Job, Operation
from skerry.core.runs import Run, Step, pause_at

log = logging.getLogger(__name__)

R = TypeVar("R", bound=Resource)
S = TypeVar("S")
BackendOf = Callable[[S, Transaction, Resource], Backend[object] | None]
"""Gives the back end whose node runs a resource's operations, or None if any node can."""
AnyOperation = Operation[Any, Any]
StepWrapper = Callable[[str, str, Callable[[], object]], object]
"""Runs every step, given the operation's name, the step's name and the work."""

_APPLICATION = "skerry"
_QUEUE = "node-"  # The node's name follows.
_UNFINISHED = ["ENQUEUED", "PENDING", "DELAYED"]
_BATCH_SECONDS = 0.015  # Between looks at the queue. One look costs more than a short operation.
_MAX_STEPS_TOLD = 100


class Peers(Protocol):
    """What the engine needs to know about the other nodes of a cluster."""

    @property
    def locks(self) -> ResourceLocks: ...

    @property
    def coordinator(self) -> str: ...

    def is_down(self, name: str) -> bool: ...

    def is_removed(self, name: str) -> bool: ...

    def require_operation(self, name: str, operation: str) -> None: ...


class FinishedStep(Struct, frozen=True):
    name: str
    seconds: float
    failure: str | None


class _Launch(NamedTuple):
    """What the engine has only while it runs operations."""

    pool: FairPool
    head_starts: HeadStarts


def run_plainly(operation: str, step: str, work: Callable[[], object]) -> object:
    log.debug("%s: %s", operation, step)
    return work()


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Drop the warning that DBOS logs for each task that `stop` cancels."""
    return not str(record.msg).startswith("Asyncio task cancelled")


class Engine:
    """Accepts operations after `migrate`, and runs them between `launch` and `stop`."""

    def __init__(
        self,
        db: Database,
        node: str,
        wrap_step: StepWrapper = run_plainly,
        peers: Peers | None = None,
        settings: WorkSettings | None = None,
    ) -> None:
        # There is a lock for each resource id. Whoever calls a driver about the resource holds it.
        self.locks = peers.locks if peers else ResourceLocks()
        self._peers = peers
        self._backend_of: dict[str, Callable[[Transaction, Resource], Backend[object] | None]] = {}
        self.operations: dict[str, tuple[AnyOperation, object]] = {}
        self._db = db
        self._url = db.engine.url.render_as_string(hide_password=False)
        self._node = node
        self._queue = _QUEUE + node
        self._wrap_step = wrap_step
        self._debouncer: Debouncer | None = None
        self._launch: _Launch | None = None
        self._settings = settings or WorkSettings()
        self._launched = ExitStack()
        dbos_log = logging.getLogger("dbos")
        dbos_log.addHandler(logging.NullHandler())  # Otherwise DBOS adds a console handler.
        dbos_log.addFilter(_is_worth_logging)

    def register(
        self, service: S, module: ModuleType, backend: BackendOf[S] = lambda *_: None
    ) -> None:
        """Register every operation that a service's `operations` module exports."""
        for operation in vars(module).values():
            if isinstance(operation, Operation):
                self.operations[operation.name] = (operation, service)
                self._backend_of[operation.name] = partial(backend, service)

    def create(self, tx: Transaction, operation: Operation[Any, R], record: R) -> R:
        """Store a new resource, and enqueue the operation that builds it."""
        operation_id = self._announce(tx, operation, record)
        self._enqueue(tx, operation, operation_id, record)
        record = structs.replace(record, status=operation.during, operation_id=operation_id)
        return operation.lifecycle.table.insert(tx, record)

    def start(
        self, tx: Transaction, operation: Operation[Any, R], record: R, /, **changes: object
    ) -> R:
        """Enqueue an operation on a resource whose status allows it, replacing any earlier one."""
        operation_id = changes["operation_id"] = self._announce(tx, operation, record)
        self._enqueue(tx, operation, operation_id, record)
        return operation.lifecycle.move(tx, record, operation.during, **changes)

    def refuse(self, tx: Transaction, operation: Operation[Any, R], record: R, reason: str) -> R:
        """Store a new resource whose operation has failed before it could start."""
        record = structs.replace(record, operation_id=self._announce(tx, operation, record))
        record = operation.lifecycle.table.insert(tx, record)
        operation.lifecycle.fail(tx, record, operation.failed, reason)
        return record  # OpenStack's reply shows the resource as it was when accepted.

    def migrate(self) -> None:
        """Create or update the tables that hold operations."""
        DBOS.migrate(self._url)
        # A queue that is registered after the launch goes unnoticed for a second.
        self._client.register_queue(self._queue)

    def launch(self) -> None:
        """Start working, beginning with what the last run left unfinished."""
        pool = self._launched.enter_context(closing(FairPool("step", self._settings)))
        self._launched.callback(DBOS.destroy, destroy_registry=True)
        # After a failure DBOS would rest for up to a minute, long after the database was back.
        sql_engine = self._launched.enter_context(self._db.retrying_engine())
        DBOS(
            config={
                "name": _APPLICATION,
                "system_database_url": self._url,
                "system_database_engine": sql_engine,
                "serializer": DBOSPortableJSONSerializer(),
                # The default is a hash of the source, which would strand work at an upgrade.
                "application_version": "1",
                "executor_id": self._node,
                "enable_otlp": False,
                "use_listen_notify": False,
                "notification_listener_polling_interval_sec": 0.2,  # `stop` waits for one.
                "run_migrations": False,
                # They only store records. More would queue for the database ahead of requests.
                "max_executor_threads": 2 if self._db.is_local else 6,
                "log_level": "WARNING",
            }
        )
        launch = _Launch(pool, HeadStarts(self.wake))
        for operation, _ in self.operations.values():
            DBOS.workflow(name=operation.name)(self._workflow(operation, launch))
        DBOS.listen_queues([self._queue])
        # If the caller's thread has an event loop, DBOS would run the workflows on that.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(DBOS.launch).result()
        self._debouncer = Debouncer(partial(DBOS.wake_queue, self._queue), _BATCH_SECONDS)
        self._launch = launch
        self.wake()

    def wake(self) -> None:
        """Make the engine look at its queue now, without waiting for the next poll."""
        if debouncer := self._debouncer:
            debouncer.trigger()

    def stop(self) -> None:
        """Stop without waiting. Unfinished operations go on at the next launch."""
        self._launch = None
        if debouncer := self._debouncer:
            self._debouncer = None
            debouncer.close()
        self._launched.close()

    def steps(self, operation_id: str) -> list[FinishedStep]:
        last = self._launch and self._launch.head_starts.last_outcome(operation_id)
        for workflow in self._client.list_workflows(workflow_ids=[operation_id], load_input=False):
            last = last or workflow.output
        recorded = self._client.list_workflow_steps(operation_id, limit=_MAX_STEPS_TOLD)
        found = [_with_name_and_time(step) for step in recorded] + ([last] if last else [])
        return [FinishedStep(each["step"], each["seconds"], each.get("failure")) for each in found]

    def held(self, tx: Transaction) -> list[Resource]:
        """Return the resources that an operation is working on."""
        tables = {operation.lifecycle.table for operation, _ in self.operations.values()}
        found = (held_rows(table).all(tx) for table in tables)
        return sorted(chain.from_iterable(found), key=attrgetter("created_at", "id"))

    def abandoned(self, tx: Transaction) -> Iterator[tuple[AnyOperation, Resource]]:
        """Yield the resources held by an operation that will never finish."""
        if not (held := self.held(tx)):
            return
        alive = self.unfinished()
        for record in held:
            name = (record.operation_id or "").partition(":")[0]
            # An operation that only a later release has is left to a node that runs that release.
            if record.operation_id not in alive and name in self.operations:
                yield self.operations[name][0], record

    def reconcile(self) -> None:
        """Roll back every abandoned operation."""
        with self._db.read() as tx:
            if self._peers:
                self._take_over(tx, self._peers)
            suspects = list(self.abandoned(tx))
        # Most have merely ended between the reading of rows and of workflows, and need no write.
        with self._db.read() as tx:
            if not any(_still_held(tx, suspects)):
                return
        with self._db.write() as tx:
            for operation, record in _still_held(tx, suspects):
                reason = f"The {operation.lifecycle.table.noun}'s operation was interrupted."
                operation_id = operation.new_id()
                # If the back end's node lacks the operation, this one waits for its upgrade.
                with suppress(Unavailable):
                    self._enqueue(tx, operation, operation_id, record, reason)
                    operation.lifecycle.table.update(tx, record, operation_id=operation_id)

    def prune(self, before: datetime) -> None:
        """Forget the steps of operations that finished before this time."""
        while finished := self._client.list_workflows(
            completed_before=before.replace(tzinfo=UTC).isoformat(),
            limit=500,
            load_input=False,
            load_output=False,
        ):
            self._client.delete_workflows([workflow.workflow_id for workflow in finished])

    @cached_property
    def _client(self) -> DBOSClient:
        return DBOSClient(
            system_database_engine=self._db.engine,
            serializer=DBOSPortableJSONSerializer(),
            application_name=_APPLICATION,
            lazy=True,
        )

    def unfinished(self) -> dict[str, WorkflowStatus]:
        found = self._client.list_workflows(status=_UNFINISHED, load_input=False, load_output=False)
        return {workflow.workflow_id: workflow for workflow in found}

    def _take_over(self, tx: Transaction, peers: Peers) -> None:
        """Run the operations that a node which is down has queued, if their back end is now ours.

        An operation that the node had begun waits for it to return. If the node was removed or has
        lost the back end's lease, that operation is rolled back instead.
        """
        held = self.held(tx)
        workflows = self.unfinished() if held else {}
        for record in held:
            workflow = workflows.get(record.operation_id or "")
            if not (workflow and workflow.queue_name and workflow.name in self.operations):
                continue
            node = workflow.queue_name.removeprefix(_QUEUE)
            if not (peers.is_down(node) or peers.is_removed(node)):
                continue
            backend = self._backend_of[workflow.name](tx, record)
            if (
                backend.node if backend and not backend.is_gone else peers.coordinator
            ) != self._node:
                continue
            if workflow.status == "ENQUEUED" and not workflow.recovery_attempts:
                self._client.resume_workflow(workflow.workflow_id, queue_name=self._queue)
            elif peers.is_removed(node) or (backend and backend.is_shared):
                # `reconcile` then rolls it back.
                self._client.cancel_workflow(workflow.workflow_id)

    def _announce(self, tx: Transaction, operation: AnyOperation, record: Resource) -> str:
        operation_id = operation.new_id()
        events.emit(tx, f"{action_of(operation_id)}.start", record, operation_id)
        return operation_id

    def _enqueue(
        self,
        tx: Transaction,
        operation: AnyOperation,
        operation_id: str,
        record: Resource,
        roll_back_because: str | None = None,
    ) -> None:
        backend = self._backend_of[operation.name](tx, record)
        node = backend.node if self._peers and backend and not backend.is_gone else self._node
        if self._peers and node != self._node:
            self._peers.require_operation(node, operation.name)
        arguments = (
            record.id,
            logs.request_id.get(),
            roll_back_because,
            f"{backend.kind} {backend.name}" if backend else "",
            record.project_id,
        )
        self._client.enqueue_in_transaction(
            tx.connection,
            {
                "workflow_name": operation.name,
                "workflow_id": operation_id,
                "queue_name": _QUEUE + node,
            },
            *arguments,
        )
        # Another node takes over only what has not been claimed, and so must not have been begun.
        may_move = self._peers and (backend is None or backend.is_shared or backend.is_gone)
        if node != self._node:
            tx.announce(node)
        elif (launch := self._launch) and not may_move:
            run = self._run(operation, operation_id, launch.pool, *arguments)
            tx.after_commit.append(launch.head_starts.offer(operation_id, run))
        else:
            tx.after_commit.append(self.wake)

    def _workflow(
        self, operation: AnyOperation, launch: _Launch
    ) -> Callable[..., Coroutine[Any, Any, Json | None]]:
        async def workflow(*arguments: Any) -> Json | None:
            operation_id = DBOS.workflow_id
            assert operation_id
            if start := await launch.head_starts.claim(operation_id):
                return await _carry_on(start.run)
            await _replay(self._run(operation, operation_id, launch.pool, *arguments, is_late=True))
            return None

        return workflow

    def _run(
        self,
        operation: AnyOperation,
        operation_id: str,
        pool: FairPool,
        resource_id: str,
        request_id: str | None,
        roll_back_because: str | None,
        backend: str = "",  # Format 1 stored neither this nor the project.
        project_id: str = "",
        *,
        is_late: bool = False,
    ) -> Run:
        """A late run may follow a head start that ended the operation, and left no record."""
        _, service = self.operations[operation.name]
        job = Job(service, self._db, operation.lifecycle, resource_id, operation_id, pause_at)
        body = partial(operation.run, job)
        if roll_back_because:
            body = partial(operation.roll_back, job, roll_back_because)

        def do_step(step: Step) -> object:
            with self.locks.hold(resource_id) if step.exclusive else nullcontext():
                if is_late and run.outcome is None:
                    job.current()  # It raises `Superseded`.
                return self._wrap_step(operation.name, step.name, step.work)

        run = Run(operation.name, body, do_step, pool.slot(backend, project_id), request_id)
        return run


def _still_held(
    tx: Transaction, found: list[tuple[AnyOperation, Resource]]
) -> Iterator[tuple[AnyOperation, Resource]]:
    """Read these resources again, and yield those that the same operation holds."""
    for operation, earlier in found:
        record = operation.lifecycle.table.find(tx, earlier.id)
        if record and record.operation_id == earlier.operation_id:
            yield operation, record


async def _replay(run: Run) -> None:
    """Run an operation from its start. A step that has a recorded outcome is not done again."""
    # The slot also covers DBOS's own records, so that a burst of those is fair too.
    async with run.slot:
        run.begin()
        while run.next_step:
            run.resume(await DBOS.run_step_async({"name": run.next_step.name}, run.perform))


async def _carry_on(run: Run) -> Json | None:
    """Finish an operation that had a head start, and so has nothing to replay.

    Each outcome is recorded before the next step begins. The last needs no commit of its own: it is
    returned, to be stored as the workflow's result.
    """
    if run.next_step:
        async with run.slot:
            while run.next_step and (outcome := run.outcome):
                await DBOS.run_step_async({"name": outcome["step"]}, outcome.copy)
                run.resume(await run.perform())
    return run.outcome


def _with_name_and_time(step: StepInfo) -> Json:
    """Return a recorded outcome. One that an earlier release stored has neither in it."""
    took = (step["completed_at_epoch_ms"] or 0) - (step["started_at_epoch_ms"] or 0)
    return {"step": step["function_name"], "seconds": took / 1000, **(step["output"] or {})}
