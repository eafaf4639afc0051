"""The rules that protect a volume, a snapshot, a backup or an image while another row needs it."""

from collections.abc import Iterator

from skerry.core.database import Transaction
from skerry.core.dependents import Change, Dependent, name_for, protects
from skerry.core.errors import Invalid
from skerry.core.lifecycle import is_held
from skerry.image.tables import Image
from skerry.volume.tables import (
    ATTACHMENTS,
    BACKUPS,
    IS_READING_BACKUP,
    SNAPSHOTS,
    VOLUMES,
    Attachment,
    Backup,
    Snapshot,
    Volume,
)


@protects(Volume, *Change)
def copies_being_created(tx: Transaction, volume: Volume) -> Iterator[Dependent]:
    is_source = (VOLUMES.c.source_volid == volume.id) | (VOLUMES.c.source_replica == volume.id)
    clones = VOLUMES.all(tx, is_source, is_held(VOLUMES), status="creating")
    for copy in (*clones, *SNAPSHOTS.all(tx, volume_id=volume.id, status="creating")):
        noun = type(copy).__name__
        yield Dependent(copy, f"{noun} {copy.id} is still being made from volume {volume.id}.")


@protects(Volume, Change.DELETE)
def attachments(tx: Transaction, volume: Volume) -> Iterator[Dependent]:
    return map(_in_use, ATTACHMENTS.all(tx, volume_id=volume.id))


@protects(Volume, Change.REPLACE)
def attachments_that_may_be_open(tx: Transaction, volume: Volume) -> Iterator[Dependent]:
    """Leave out an external consumer's reservation, since it cannot connect during an operation."""
    for attachment in ATTACHMENTS.all(tx, volume_id=volume.id):
        if not (attachment.external and attachment.status == "reserved"):
            yield _in_use(attachment)


@protects(Volume, Change.DELETE)
def snapshots(tx: Transaction, volume: Volume) -> Iterator[Dependent]:
    found = SNAPSHOTS.all(tx, volume_id=volume.id)
    for snapshot in found:
        reason = f"Volume {volume.id} still has snapshots: {len(found)}. One is {snapshot.id}."
        yield Dependent(snapshot, reason, Invalid)


@protects(Snapshot, Change.DELETE)
def volumes_being_created(tx: Transaction, snapshot: Snapshot) -> Iterator[Dependent]:
    for volume in VOLUMES.all(tx, is_held(VOLUMES), status="creating", snapshot_id=snapshot.id):
        reason = f"Volume {volume.id} is still being made from snapshot {snapshot.id}."
        yield Dependent(volume, reason)


@protects(Snapshot, Change.DELETE)
def volume_being_migrated(tx: Transaction, snapshot: Snapshot) -> Iterator[Dependent]:
    for volume in VOLUMES.all(tx, is_held(VOLUMES), id=snapshot.volume_id, status="maintenance"):
        yield Dependent(volume, f"Snapshot {snapshot.id} is being migrated with its volume.")


@protects(Volume, *Change)
def backups_of_volume(tx: Transaction, volume: Volume) -> Iterator[Dependent]:
    for backup in BACKUPS.all(tx, volume_id=volume.id, snapshot_id=None, holds_source=True):
        yield Dependent(backup, f"Volume {volume.id} is being backed up.")


@protects(Snapshot, Change.DELETE)
def backups_of_snapshot(tx: Transaction, snapshot: Snapshot) -> Iterator[Dependent]:
    of_it = {"volume_id": snapshot.volume_id, "snapshot_id": snapshot.id}
    for backup in BACKUPS.all(tx, holds_source=True, **of_it):
        yield Dependent(backup, f"Snapshot {snapshot.id} is being backed up.", Invalid)


@protects(Backup, Change.DELETE)
def volumes_being_restored(tx: Transaction, backup: Backup) -> Iterator[Dependent]:
    for volume in VOLUMES.all(tx, IS_READING_BACKUP, backup_id=backup.id):
        name = name_for(backup, "volume", volume)
        yield Dependent(volume, f"Backup {backup.id} is being restored to {name}.", Invalid)


@protects(Backup, Change.DELETE)
def incremental_backups(tx: Transaction, backup: Backup) -> Iterator[Dependent]:
    """They would survive it. But Cinder refuses, and a client's tests may rely on that."""
    for child in BACKUPS.all(tx, parent_id=backup.id):
        reason = f"Backup {backup.id} has an incremental backup, {child.id}. Delete that first."
        yield Dependent(child, reason, Invalid)


@protects(Image, Change.DELETE)
def volumes_being_written(tx: Transaction, image: Image) -> Iterator[Dependent]:
    filling = {"creating", "downloading"}
    for volume in VOLUMES.all(tx, is_held(VOLUMES), status=filling, image_id=image.id, role=None):
        name = name_for(image, "volume", volume)
        yield Dependent(volume, f"Image {image.id} is still being copied into {name}.")


@protects(Image, Change.REPLACE)
def volume_being_uploaded(tx: Transaction, image: Image) -> Iterator[Dependent]:
    for volume in VOLUMES.all(tx, is_held(VOLUMES), upload_image_id=image.id):
        name = name_for(image, "volume", volume)
        yield Dependent(volume, f"Image {image.id} is getting its data from {name}.")


def _in_use(attachment: Attachment) -> Dependent:
    reason = f"Volume {attachment.volume_id} is in use, by attachment {attachment.id}."
    return Dependent(attachment, reason, Invalid)
