"""Managing a snapshot: taking over one that a share's back end already has."""

from msgspec import structs

from skerry.core.context import Context
from skerry.core.errors import Conflict, Invalid
from skerry.core.fields import Name
from skerry.core.operations import operation, step
from skerry.share.driver_values import DriverOptions, options_as_text, store_snapshot_copy
from skerry.share.jobs import SnapshotJob, active_instance
from skerry.share.service import ShareService
from skerry.share.shares.lookup import get_changeable_share, require_feature, require_one_instance
from skerry.share.shares.manage import record_existing_rules
from skerry.share.snapshots.create import SnapshotMetadata, snapshot_row
from skerry.share.snapshots.steps import release_snapshot, writing_with_inherited_rules
from skerry.share.tables import SHARES, SNAPSHOT_LIFECYCLE, SNAPSHOTS, Snapshot, inherits_access
from skerry.storage.name_fields import Described


class ManageSnapshot(Described, kw_only=True):
    share_id: Name
    provider_location: Name
    driver_options: DriverOptions = None
    metadata: SnapshotMetadata = None


def manage_snapshot(ctx: Context[ShareService], request: ManageSnapshot) -> Snapshot:
    share, location = get_changeable_share(ctx, request.share_id), request.provider_location
    require_feature(share, "snapshot_support")
    require_one_instance(ctx, share)
    if share.status != "available":
        raise Invalid(f"Share {share.id} is {share.status}, and must be available.")
    live = SNAPSHOTS.c.status != "manage_error"
    if existing := SNAPSHOTS.first(ctx.tx, live, share_id=share.id, location=location):
        raise Conflict(f"'{location}' is already managed, as snapshot {existing.id}.")
    snapshot = structs.replace(
        snapshot_row(ctx, share, request),
        location=location,
        metadata=request.metadata or {},
        driver_options=options_as_text(request.driver_options),
    )
    return ctx.service.engine.create(ctx.tx, manage_snapshot_operation, snapshot)


@operation(
    "share.snapshot.manage.v1",
    SNAPSHOT_LIFECYCLE,
    during="manage_starting",
    failed="manage_error",
    undo=release_snapshot,
)
def manage_snapshot_operation(job: SnapshotJob) -> None:
    take_over(job)


@step
def take_over(job: SnapshotJob) -> None:
    instance, snapshot = active_instance(job), job.current()
    copy = instance.snapshot(snapshot)
    served = instance.backend.adopting().manage_existing_snapshot(
        copy, snapshot.location or "", snapshot.driver_options, instance.server
    )
    with writing_with_inherited_rules(job, instance) as (tx, snapshot):
        snapshot = store_snapshot_copy(tx, snapshot, instance.share.id, served)
        if not inherits_access(SHARES.get(tx, snapshot.share_id), snapshot):
            record_existing_rules(tx, snapshot, served.access)
        SNAPSHOT_LIFECYCLE.settle(tx, snapshot, "available", size=served.size_gib)
