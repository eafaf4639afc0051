"""How an operation is put under the harness in tests/test_operations.py, and the kill test.

Each service lists its own in tests/SERVICE/scenarios.py.
"""

from collections.abc import Callable
from typing import NamedTuple

GONE = None


class Scenario(NamedTuple):
    operation: str
    arrange: Callable
    ends: str | None
    discard: Callable
    settings: tuple[str, ...]
    forces: str | None
    subject: Callable
    alone: bool


def scenario(
    operation, *, ends, discard, settings=(), forces=None, subject=lambda _, own: own, alone=False
):
    """Mark a function that is given a cloud, makes what the operation needs, and returns `act`.

    `act()` makes the one request that starts the operation, and returns the resource's id. The
    row's status must then reach `ends`. After a failure, `discard(cloud, id)` must get rid of it.
    The function runs many times in one cloud. `forces` names a step that an administrator has
    told the operation to go on without, so that skipping its work is meant to leave something.
    `subject(cloud, id)` gives the id that the message of a failure is about, if that is another.
    The kill test plays several at once, each in its own project, unless one must be `alone`.
    """
    return lambda arrange: Scenario(
        operation.name, arrange, ends, discard, tuple(settings), forces, subject, alone
    )


def deleting(collection):
    return lambda cloud, resource_id: cloud.admin.remove(f"{collection}/{resource_id}")


def acting(user, path, action, body=None):
    """Return an `act` that posts an action."""

    def act():
        user.act(path, action, body)
        return id_in(path)

    return act


def removing(user, path):
    """Return an `act` that deletes."""

    def act():
        user.request("DELETE", path)
        return id_in(path)

    return act


def recovering(cloud, operation, resource_id):
    """Return an `act` that starts to bring back a lost resource, as `skerry recover` does."""

    def act():
        with cloud.node.db.write() as tx:
            row = operation.lifecycle.table.get(tx, resource_id)
            row = operation.lifecycle.take_back(tx, row, "error", is_lost=True)
            return cloud.node.engine.start(tx, operation, row).id

    return act


def id_in(path):
    return path.rpartition("/")[2]
