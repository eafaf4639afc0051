"""Snapshot instances as JSON."""

from skerry.core.fields import Json
from skerry.share.api_common import timestamps
from skerry.share.snapshot_instances.lookup import SnapshotInstance


def snapshot_instance_summary(instance: SnapshotInstance) -> Json:
    snapshot = instance.snapshot
    return {"id": instance.id, "snapshot_id": snapshot.id, "status": snapshot.status}


def snapshot_instance_view(instance: SnapshotInstance) -> Json:
    snapshot, share_instance_id = instance
    return snapshot_instance_summary(instance) | {
        "share_id": snapshot.share_id,
        "share_instance_id": share_instance_id,
        "progress": "100%" if share_instance_id in snapshot.copies else "0%",
        "provider_location": snapshot.copies.get(share_instance_id, snapshot.location),
        **timestamps(snapshot),
    }
