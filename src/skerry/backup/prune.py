"""Removing from the repository what was discarded or cut short, while nothing else uses it."""

from datetime import datetime, timedelta

from skerry.backup import activities
from skerry.backup.lookup import finished_copies
from skerry.backup.repositories.protocol import Listed, Progress
from skerry.backup.service import BackupService
from skerry.backup.tables import COPIES, Copy
from skerry.core.database import Transaction
from skerry.core.errors import SkerryError

_PAUSE_AFTER_FAILURE = timedelta(minutes=5)
# Every backup outdates one save of the records, which is too small to be worth a prune.
_OUTDATED_RECORDS = 50


class Pruner:
    def __init__(self, service: BackupService) -> None:
        self._service = service
        self._not_before = datetime.min
        # Copies in a repository that the settings no longer name. Their rows wait for it.
        self._elsewhere: set[str] = set()
        self.failure: str | None = None  # Why the last try failed.

    def run_if_due(self) -> None:
        service = self._service
        with service.db.read() as tx:
            if tx.now < self._not_before or activities.running(tx):
                return
            garbage = [each for each in _garbage(service, tx) if each.id not in self._elsewhere]
        is_due = any(each.backup_id for each in garbage) or len(garbage) >= _OUTDATED_RECORDS
        if not (is_due or service.repository.may_have_stale_lock):
            return
        try:
            with activities.pruning(service) as progress:
                if progress and service.repository.may_have_stale_lock:
                    service.repository.unlock()
                if progress and is_due:
                    self._elsewhere = _prune(service, progress)
        except SkerryError as error:
            self.failure, self._not_before = (
                str(error),
                service.db.clock.now() + _PAUSE_AFTER_FAILURE,
            )
            raise
        self.failure = None


def _garbage(service: BackupService, tx: Transaction) -> list[Copy]:
    """Return this node's copies that nobody wants. While no call runs, none is being written."""
    found = COPIES.all(tx, is_discarded=True) + COPIES.all(tx, snapshot=None)
    if images := COPIES.all(tx, kind="images"):
        whole = {each.backup_id for each in finished_copies(tx, kind="records")}
        found += [each for each in images if each.backup_id not in whole]
    return list({each.id: each for each in found if each.node == service.node}.values())


def _prune(service: BackupService, progress: Progress) -> set[str]:
    """Return the ids of the unwanted copies that are in another repository."""
    listed = service.repository.snapshots()
    with service.db.read() as tx:
        garbage = _garbage(service, tx)
        ids = {each.id for each in garbage}
        wanted = [each for each in finished_copies(tx) if each.id not in ids]
    # An imported record shares its snapshot with the backup that it was exported from.
    doomed = _snapshots_of(garbage, listed) - _snapshots_of(wanted, listed)
    service.repository.remove(doomed, progress)
    tags, address = {each.tags.get("copy") for each in listed}, service.repository.address
    elsewhere = {each.id for each in garbage if each.repository != address and each.tag not in tags}
    with service.db.write() as tx:
        # A backup that had stalled, and so seemed dead, may have finished meanwhile.
        still_unwanted = {each.id for each in _garbage(service, tx)}
        COPIES.delete_all(tx, id=(ids & still_unwanted) - elsewhere)
    return elsewhere


def _snapshots_of(copies: list[Copy], listed: list[Listed]) -> set[str]:
    tagged = {each.tag for each in copies}
    return {each.snapshot for each in listed if each.tags.get("copy") in tagged}
