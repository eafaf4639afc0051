"""What a service does outside requests."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

from skerry.core.database import Transaction
from skerry.core.errors import SkerryError
from skerry.core.inventory import Claim, Item
from skerry.core.periodic import Task

log = logging.getLogger(__name__)

S = TypeVar("S", covariant=True)


class ServiceHooks(Generic[S]):
    """The node calls these at start-up, while it runs, for `down` and for `check`."""

    def __init__(self, service: S) -> None:
        self.service = service

    def seed(self, tx: Transaction, admin_project_id: str) -> None:
        """Store what a new cloud starts with."""

    def verify(self, tx: Transaction) -> None:
        """Refuse a configuration that has lost a back end which holds resources."""

    def repair(self) -> Iterable[str]:
        """Rebuild the drivers' own records where they are damaged. Return a line for each."""
        return ()

    def start_up(self) -> None:
        """Bring back what should be running, before any operation or request does."""

    def tasks(self) -> Iterable[Task]:
        """List what notices things that died or changed by themselves. It only reads the database.

        This is called every few seconds. Whatever can hang is a task for each resource.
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
        """Say what should exist on this node. After `shut_down`, `running` is false."""
        return ()

    def inventory(self) -> Iterable[Item]:
        """Say what does exist."""
        return ()

    def disown(self, owner_id: str) -> None:
        """Hand to the administrator what has this id and no row, if the service can."""

    def mark_lost(self, tx: Transaction, node: str) -> None:
        """Mark as failed what a node that has just been removed took along."""

    def close(self) -> None:
        """Let go of what runs, and leave it running."""


@contextmanager
def logging_failure(task: str) -> Iterator[None]:
    """Log a failure, so that one broken resource does not keep the others from their turn."""
    try:
        yield
    except (SkerryError, OSError) as error:
        log.error("Could not %s: %s", task, error)
