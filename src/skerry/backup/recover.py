"""Making recovered rows agree with what the repository really holds."""

from skerry.backup.discard import discard_copies
from skerry.backup.lookup import finished_copies
from skerry.backup.service import BackupService
from skerry.backup.tables import ACTIVITIES, COPIES
from skerry.core.database import Transaction
from skerry.core.lifecycle import Lifecycle, R

NO_BACKUP = "Its data was lost with the machine, and it had no backup. It can be deleted."


def match_repository(service: BackupService) -> None:
    """Give up the copies that are gone, and take over those that are there, from any node.

    What was stored after the records is left alone, since later records may need it.
    """
    listed = {each.tags.get("copy"): each for each in service.repository.snapshots()}
    here = {"node": service.node, "repository": service.repository.address}
    with service.db.write() as tx:
        ACTIVITIES.delete_all(tx)
        for copy in COPIES.all(tx):
            if copy.tag not in listed:
                if copy.node == service.node:
                    discard_copies(tx, [copy])
            elif copy.snapshot or copy.is_discarded or copy.kind == "records":
                # The records were saved before their own row had its snapshot.
                COPIES.update(tx, copy, **here, snapshot=listed[copy.tag].snapshot)
            else:
                COPIES.delete(tx, copy)


def settle_backups(tx: Transaction, lifecycle: Lifecycle[R]) -> None:
    """Make each of a service's backups available if the repository has it, and failed if not."""
    whole = {copy.backup_id for copy in finished_copies(tx)}
    for backup in lifecycle.table.all(tx):
        if backup.id not in whole:
            fault = backup.fault or "The repository does not hold the backup."
            lifecycle.take_back(tx, backup, "error", fault=fault)
        elif backup.status in ("creating", "restoring"):
            lifecycle.take_back(tx, backup, "available")
