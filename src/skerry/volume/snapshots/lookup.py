"""The checks that several verbs make before they remove or hand over a snapshot."""

from skerry.core.database import Transaction
from skerry.core.dependents import Change
from skerry.core.errors import Invalid
from skerry.volume.service import VolumeService
from skerry.volume.services.lookup import require_not_frozen
from skerry.volume.tables import Snapshot


def require_no_group_snapshot(snapshot: Snapshot) -> None:
    if snapshot.group_snapshot_id:
        raise Invalid(
            f"Snapshot {snapshot.id} is part of group snapshot {snapshot.group_snapshot_id}."
        )


def require_snapshot_removable(service: VolumeService, tx: Transaction, snapshot: Snapshot) -> None:
    require_not_frozen(tx, snapshot.pool)
    service.dependents.require_none(tx, snapshot, Change.DELETE)
