"""Taking turns at the repository, and showing progress.

restic's prune needs the repository to itself, and would make a backup fail. So each call first
stores a row, which every process and every node sees: a prune starts only if there is no other,
and the others wait for a prune.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial

from sqlalchemy.exc import OperationalError

from skerry.backup.repositories.protocol import Progress
from skerry.backup.service import BackupService
from skerry.backup.tables import ACTIVITIES, NO_PROJECT, Activity
from skerry.core import waiting
from skerry.core.database import Transaction
from skerry.core.waiting import Awaited

_LIFETIME = timedelta(minutes=2)  # Of a row whose process has died.

Watcher = Callable[[Progress], object]
"""Is called about once a second. It may raise to stop the work."""


def running(tx: Transaction, **equal: object) -> list[Activity]:
    return [each for each in ACTIVITIES.all(tx, **equal) if each.updated_at > tx.now - _LIFETIME]


@contextmanager
def sharing(service: BackupService, activity: Activity, watcher: Watcher) -> Iterator[Progress]:
    """Use the repository beside others, once no prune is running."""

    def prune() -> Awaited | None:
        with service.db.read() as tx:
            found = running(tx, action="prune")
        return Awaited("the repository to be pruned", (found[0].id,)) if found else None

    while not _begin(service, activity, action="prune"):
        waiting.wait(prune)
    with _renewing(service, activity, watcher) as progress:
        yield progress


@contextmanager
def pruning(service: BackupService) -> Iterator[Progress | None]:
    """Have the repository alone, or yield None if it is in use."""
    activity = Activity(project_id=NO_PROJECT, action="prune", node=service.node)
    if _begin(service, activity):
        with _renewing(service, activity, lambda _: None) as progress:
            yield progress
    else:
        yield None


def _begin(service: BackupService, activity: Activity, **rivals: object) -> bool:
    with service.db.write() as tx:
        if running(tx, **rivals):
            return False
        ACTIVITIES.delete_all(tx, ACTIVITIES.c.updated_at <= tx.now - _LIFETIME)
        ACTIVITIES.insert(tx, activity)
    return True


@contextmanager
def _renewing(service: BackupService, activity: Activity, watcher: Watcher) -> Iterator[Progress]:
    try:
        yield Progress(partial(_renew, service, activity, watcher))
    finally:
        with service.db.write() as tx:
            ACTIVITIES.delete_all(tx, id=activity.id)


def _renew(
    service: BackupService, activity: Activity, watcher: Watcher, progress: Progress
) -> None:
    with suppress(OperationalError):  # Hours of work are not lost to a restart of the database.
        watcher(progress)
        with service.db.write() as tx:
            row = ACTIVITIES.find(tx, activity.id) or ACTIVITIES.insert(tx, activity)
            ACTIVITIES.update(tx, row, percent=progress.percent)
