"""The hooks through which a node starts, stops, audits and repairs each service."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, TypeVar

from skerry.core.database import Transaction
from skerry.core.errors import SkerryError
from skerry.core.inventory import Claim, Holding, Item
from skerry.core.periodic import Task

log = logging.getLogger(__name__)

S = TypeVar("S", covariant=True)


class ServiceHooks(Generic[S]):
    """The node calls these at start-up, while it runs, for `down` and for `check`."""

    def __init__(self, service: S) -> None:
        self.service = service

    def seed(self, tx: Transaction, admin_project_id: str) -> None:
        """Store the rows that a new cloud starts with."""

    def verify(self, tx: Transaction) -> None:
        """Refuse a configuration that has lost a back end which holds resources."""

    def repair(self) -> Iterable[str]:
        """Rebuild the drivers' own records where they are damaged. Return a line for each."""
        return ()

    def start_up(self) -> None:
        """Restart what should be running. This comes before any operation or request."""

    def tasks(self) -> Iterable[Task]:
        """Return the periodic tasks, which notice what has died or changed by itself.

        This is called every few seconds, and may only read the database. Work that can hang must be
        a separate task for each resource, so that it delays no other.
        """
        return ()

    def run_tasks(self) -> None:
        """Run each task once, one after another."""
        for task in self.tasks():
            with logging_failure(task.name):
                task.run()

    def shut_down(self) -> Iterable[str]:
        """Stop all that runs and keep all data. Return lines for the operator."""
        return ()

    def claims(self, tx: Transaction, *, running: bool) -> Iterable[Claim]:
        """Return what the rows say should exist on this node. After `shut_down`, nothing runs."""
        return ()

    def inventory(self) -> Iterable[Item]:
        """Return what the drivers find on this node, for the audit to compare with the claims."""
        return ()

    def disown(self, owner_id: str) -> None:
        """Unmanage whatever has this id on a back end but no row, if the service can."""

    def mark_lost(self, tx: Transaction, node: str) -> None:
        """Put the resources of a node that has been removed in `error`."""

    def holdings(self, tx: Transaction) -> Iterable[Holding]:
        """Return the resources whose data would be lost with this machine."""
        return ()

    def own_records(self) -> Iterable[Path]:
        """Return the files of the state directory that a recovery needs besides the database."""
        return ()

    def begin_recovery(self) -> None:
        """Make recovered rows agree with a machine that has lost their data. Nothing runs yet."""

    def recover_lost(self, tx: Transaction) -> None:
        """Start the operations that bring back what is still lost."""

    def close(self) -> None:
        """Close connections to guests and daemons, and leave them running."""


@contextmanager
def logging_failure(task: str) -> Iterator[None]:
    """Log a failure, so that one broken resource does not keep the others from their turn."""
    try:
        yield
    except (SkerryError, OSError) as error:
        log.error("Could not %s: %s", task, error)
