"""The checks that several verbs make before they change or remove a volume."""

from skerry.core.database import Transaction
from skerry.core.dependents import Change
from skerry.core.errors import Invalid
from skerry.volume import dependents
from skerry.volume.service import VolumeService
from skerry.volume.services.lookup import require_not_frozen
from skerry.volume.tables import SNAPSHOTS, VOLUME_LIFECYCLE, Volume


def require_no_group(volume: Volume) -> None:
    if volume.group_id:
        raise Invalid(f"Volume {volume.id} is in group {volume.group_id}. Take it out first.")


def require_unattached(tx: Transaction, volume: Volume, *, allow_reserved: bool = False) -> None:
    """Refuse an attached volume, ahead of the other rules that protect it.

    `allow_reserved` lets through an external consumer that has not yet connected.
    """
    rule = dependents.attachments_that_may_be_open if allow_reserved else dependents.attachments
    for dependent in rule.find(tx, volume):
        raise dependent.refusal(dependent.reason)


def require_volume_removable(
    service: VolumeService, tx: Transaction, volume: Volume, status: str, *, cascade: bool
) -> None:
    """Check a delete or an unmanage. With `cascade`, finished snapshots do not prevent it."""
    VOLUME_LIFECYCLE.require(volume, status)
    require_not_frozen(tx, volume.pool)
    finished = SNAPSHOTS.c.status != "creating"
    cascaded = SNAPSHOTS.all(tx, finished, volume_id=volume.id) if cascade else []
    service.dependents.require_none(
        tx, volume, Change.DELETE, besides={each.id for each in cascaded}
    )
