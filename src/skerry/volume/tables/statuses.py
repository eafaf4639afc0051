"""The legal changes of each resource's status, and the status that attachments give a volume."""

from skerry.core.database import Transaction
from skerry.core.lifecycle import Lifecycle
from skerry.volume.tables.attachments import ATTACHMENTS
from skerry.volume.tables.backups import BACKUPS
from skerry.volume.tables.groups import GROUP_SNAPSHOTS, GROUPS
from skerry.volume.tables.volumes import REPLICAS, SNAPSHOTS, VOLUMES, Volume

# In these statuses no operation owns the volume, and its attachments decide which one it has.
USABLE_STATUSES = ("available", "reserved", "attaching", "in-use", "detaching")
_REMOVING = ["deleting", "unmanaging"]

VOLUME_LIFECYCLE = Lifecycle(
    VOLUMES,
    {
        "creating": [*USABLE_STATUSES, "error"],
        "available": (
            [
                "extending",
                "retyping",
                "maintenance",
                "reverting",
                "uploading",
                "downloading",
                "awaiting-transfer",
                "backing-up",
                "restoring-backup",
                *_REMOVING,
            ]
        ),
        "reserved": ["downloading"],
        "attaching": [],
        "in-use": ["extending", "uploading", "downloading", "backing-up", "maintenance"],
        "detaching": [],
        "extending": [*USABLE_STATUSES, "error_extending"],
        "retyping": ["available", "error"],
        "reverting": ["available", "error"],
        "uploading": [*USABLE_STATUSES, "error"],
        "downloading": [*USABLE_STATUSES, "error"],
        "awaiting-transfer": ["available"],
        "backing-up": [*USABLE_STATUSES],
        "restoring-backup": [*USABLE_STATUSES, "error_restoring"],
        "managing": ["available", "error_managing"],
        "unmanaging": ["error_deleting"],
        "deleting": ["error_deleting"],
        "maintenance": [*USABLE_STATUSES, "error"],  # It is being migrated.
        "error": ["downloading", "creating", *_REMOVING],  # A recovery creates it anew.
        "error_extending": ["extending", *_REMOVING],
        "error_managing": _REMOVING,
        "error_restoring": ["restoring-backup", *_REMOVING],
        "error_deleting": _REMOVING,
    },
)
SNAPSHOT_LIFECYCLE = Lifecycle(
    SNAPSHOTS,
    {
        "creating": ["available", "error"],
        "available": ["restoring", "backing-up", *_REMOVING],
        "backing-up": ["available"],
        "restoring": ["available"],
        "unmanaging": ["error_deleting"],
        "deleting": ["error_deleting"],
        "error": _REMOVING,
        "error_deleting": _REMOVING,
    },
)
# An available backup shows as `restoring` while any volume is being filled from it.
BACKUP_LIFECYCLE = Lifecycle(
    BACKUPS,
    {
        "creating": ["available", "error"],
        "available": ["deleting"],
        "deleting": ["error_deleting"],
        "error": ["deleting"],
        "error_deleting": ["deleting"],
    },
)
REPLICA_LIFECYCLE = Lifecycle(
    REPLICAS,
    {
        "copying": ["active", "error"],
        "active": ["active", "active-stopped"],
        "active-stopped": ["active"],  # The replica is complete, but its last sync failed.
        "error": ["copying"],
    },
)
ATTACHMENT_LIFECYCLE = Lifecycle(
    ATTACHMENTS,
    {
        "reserved": ["attaching", "detaching"],
        "attaching": ["attaching", "attached", "detaching", "error_attaching"],
        "attached": ["attaching", "attached", "detaching", "error_attaching"],
        "detaching": ["detaching", "error_detaching"],
        "error_attaching": ["attaching", "detaching"],
        "error_detaching": ["detaching"],
    },
)
_GROUP_TRANSITIONS = {
    "creating": ["available", "error"],
    "available": ["deleting"],
    "deleting": ["error_deleting"],
    "error": ["deleting"],
    "error_deleting": ["deleting"],
}
GROUP_LIFECYCLE = Lifecycle(GROUPS, _GROUP_TRANSITIONS)
GROUP_SNAPSHOT_LIFECYCLE = Lifecycle(GROUP_SNAPSHOTS, _GROUP_TRANSITIONS)


def status_from_attachments(tx: Transaction, volume: Volume) -> str:
    attachments = ATTACHMENTS.all(tx, volume_id=volume.id)
    if any(each.status == "detaching" for each in attachments):
        return "detaching"  # Also beside others: clients wait for `in-use` to see a detach end.
    statuses = {each.status.removeprefix("error_") for each in attachments}
    if "attached" in statuses:
        return "in-use"
    return next((s for s in ("detaching", "attaching", "reserved") if s in statuses), "available")


def refresh_volume_status(tx: Transaction, volume_id: str) -> Volume:
    """Update a volume's status after one of its attachments has changed.

    A volume that an operation owns keeps its status, and that operation sets it when it ends.
    """
    volume = VOLUMES.get(tx, volume_id)
    is_usable = volume.status in USABLE_STATUSES
    status = status_from_attachments(tx, volume) if is_usable else volume.status
    return VOLUMES.update(tx, volume, status=status)
