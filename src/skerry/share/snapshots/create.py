"""Taking a snapshot of a share."""

from typing import Annotated

from msgspec import structs

from skerry.core.context import Context
from skerry.core.errors import Invalid, Unprocessable, translate_error
from skerry.core.fields import Flag, boolean
from skerry.core.operations import operation, step
from skerry.http.microversions import versioned
from skerry.share import microversions as mv
from skerry.share.driver_values import store_snapshot_copy
from skerry.share.instance_sync.state import schedule_sync
from skerry.share.jobs import SnapshotJob, active_instance
from skerry.share.metadata import Metadata
from skerry.share.service import ShareService
from skerry.share.shares.lookup import (
    get_changeable_share,
    require_feature,
    require_reachable,
)
from skerry.share.snapshots.steps import discard_snapshot, writing_with_inherited_rules
from skerry.share.tables import SHARES, SNAPSHOT_LIFECYCLE, SNAPSHOTS, Share, Snapshot
from skerry.storage.name_fields import Described

SnapshotMetadata = Annotated[Metadata | None, versioned(since=mv.SNAPSHOT_METADATA, ignored=True)]


class NewSnapshot(Described, kw_only=True):
    share_id: str
    force: Flag = False  # Even if the share is not `available`, as long as it is not busy.
    metadata: SnapshotMetadata = None


def create_snapshot(ctx: Context[ShareService], new: NewSnapshot) -> Snapshot:
    share = get_changeable_share(ctx, new.share_id)
    with translate_error(Invalid, Unprocessable):
        require_feature(share, "snapshot_support")
    is_busy = share.operation_id or share.status in ("migrating", "awaiting_transfer")
    is_ready = share.status in ("available", "backup_creating")
    if not is_ready and (is_busy or not boolean(new.force, "force")):
        raise Invalid(f"Share {share.id} is {share.status}, and must be available.")
    snapshot = structs.replace(snapshot_row(ctx, share, new), metadata=new.metadata or {})
    ctx.service.quota.admit(ctx.tx, SNAPSHOTS.charges(snapshot))
    require_reachable(ctx, share)
    return ctx.service.engine.create(ctx.tx, create_snapshot_operation, snapshot)


def snapshot_row(ctx: Context[ShareService], share: Share, described: Described) -> Snapshot:
    """Return the row of a new snapshot, which is not stored yet."""
    return Snapshot(
        project_id=share.project_id,
        user_id=ctx.caller.user_id,
        status="creating",
        share_id=share.id,
        type_id=share.type_id,
        name=described.name_and_description[0],
        description=described.name_and_description[1],
        size=share.size,
    )


@operation(
    "share.snapshot.create.v1",
    SNAPSHOT_LIFECYCLE,
    during="creating",
    failed="error",
    undo=discard_snapshot,
)
def create_snapshot_operation(job: SnapshotJob) -> None:
    take(job)


@step
def take(job: SnapshotJob) -> None:
    """Take the snapshot on the active instance. Replicas get it with their next sync."""
    instance = active_instance(job)
    served = instance.driver.create_snapshot(instance.snapshot(job.current()), instance.server)
    with writing_with_inherited_rules(job, instance) as (tx, snapshot):
        SNAPSHOT_LIFECYCLE.settle(
            tx, store_snapshot_copy(tx, snapshot, instance.share.id, served), "available"
        )
        schedule_sync(tx, SHARES.get(tx, snapshot.share_id))
