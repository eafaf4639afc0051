"""A server's statuses: Nova's `vm_state` at rest, and its `task_state` during an operation."""

from skerry.compute import history, nvram
from skerry.compute.tables import SERVERS, Server
from skerry.core.database import Transaction
from skerry.core.errors import WrongStatus
from skerry.core.lifecycle import Lifecycle

_CAPTURE = ["image_snapshot", "image_backup"]
_TASKS_BY_STATE = {
    "active": [
        "powering-off",
        "rebooting",
        "rebooting_hard",
        "pausing",
        "suspending",
        "rebuilding",
        "rescuing",
        "resize_migrating",
        "shelving",
        "clearing_up",
        *_CAPTURE,
    ],
    "stopped": [
        "powering-on",
        "rebooting_hard",
        "rebuilding",
        "rescuing",
        "resize_migrating",
        "shelving",
        *_CAPTURE,
    ],
    "paused": ["unpausing", "rebooting_hard", "shelving", "clearing_up", *_CAPTURE],
    "suspended": ["resuming", "rebooting_hard", "shelving", *_CAPTURE],
    "rescued": ["unrescuing", "clearing_up"],
    "resized": ["resize_confirming", "resize_reverting", "clearing_up"],
    "shelved": ["unshelving", "shelving_offloading"],
    "shelved_offloaded": ["unshelving"],
    "error": ["powering-off", "rebooting_hard", "rebuilding", "rescuing", "resize_reverting"],
}
_CUT_SHORT_BY = {
    "powering-off": ["powering-off"],
    "clearing_up": ["powering-off"],
    "rebooting": ["powering-off", "rebooting_hard"],
}
_TASKS = {"building", *(task for tasks in _TASKS_BY_STATE.values() for task in tasks)}
_STATES = list(_TASKS_BY_STATE)  # A task that is undone may end in any.


class ServerLifecycle(Lifecycle[Server]):
    """Whatever ends an operation also ends its records."""

    def require(self, record: Server, status: str) -> None:
        try:
            super().require(record, status)
        except WrongStatus:
            ready = [state for state, tasks in _TASKS_BY_STATE.items() if status in tasks]
            busy = " with no task under way" if record.operation_id else ""
            raise WrongStatus(
                f"Server {record.id} is {record.status}, "
                f"and for this it must be {' or '.join(ready)}{busy}."
            ) from None

    def settle(self, tx: Transaction, record: Server, status: str, /, **changes: object) -> Server:
        return history.close(tx, super().settle(tx, record, status, **changes))

    def fail(self, tx: Transaction, record: Server, status: str, reason: str) -> Server:
        failed = super().fail(tx, record, record.recovered_state or status, reason)
        return history.close(tx, failed, reason)

    def remove(self, tx: Transaction, record: Server) -> None:
        history.forget(tx, record)
        nvram.forget(tx, record.id)
        super().remove(tx, record)


LIFECYCLE = ServerLifecycle(
    SERVERS,
    {
        **{state: [*tasks, "deleting"] for state, tasks in _TASKS_BY_STATE.items()},
        **{task: [*_STATES, *_CUT_SHORT_BY.get(task, []), "deleting"] for task in _TASKS},
        "deleting": ["error"],
    },
)
