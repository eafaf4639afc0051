from skerry.core import events
from skerry.core.context import Context
from skerry.core.dependents import Change
from skerry.core.errors import Invalid, Unprocessable, translate_error
from skerry.core.fields import Flag, boolean
from skerry.share import operations, shares
from skerry.share.service import ShareService
from skerry.share.statuses import SNAPSHOT_LIFECYCLE
from skerry.share.tables import SHARES, SNAPSHOTS, Share, Snapshot
from skerry.storage.name_fields import Described, NameChanges

VISIBLE = SNAPSHOTS.c.group_snapshot_id.is_(None)


class NewSnapshot(Described, kw_only=True):
    share_id: str
    force: Flag = False


def get(ctx: Context[ShareService], snapshot_id: str) -> Snapshot:
    if (snapshot := ctx.owned(SNAPSHOTS, snapshot_id)).group_snapshot_id:
        raise SNAPSHOTS.not_found(snapshot_id)
    return snapshot


def create(ctx: Context[ShareService], new: NewSnapshot) -> Snapshot:
    share = shares.get_own(ctx, new.share_id)
    with translate_error(Invalid, Unprocessable):
        shares.require_feature(share, "snapshot_support")
    is_busy = share.operation_id or share.status == "migrating"
    if share.status != "available" and (is_busy or not boolean(new.force, "force")):
        raise Invalid(f"Share {share.id} is {share.status}, and must be available.")
    snapshot = of(ctx, share, new)
    ctx.service.quota.admit(ctx.tx, SNAPSHOTS.charges(snapshot))
    shares.require_reachable(ctx, share)
    return ctx.service.engine.create(ctx.tx, operations.create_snapshot, snapshot)


def of(ctx: Context[ShareService], share: Share, described: Described) -> Snapshot:
    return Snapshot(
        project_id=share.project_id,
        user_id=ctx.caller.user_id,
        status="creating",
        share_id=share.id,
        type_id=share.type_id,
        name=described.labels[0],
        description=described.labels[1],
        size=share.size,
    )


def update(ctx: Context[ShareService], snapshot_id: str, body: NameChanges) -> Snapshot:
    snapshot = get(ctx, snapshot_id)
    events.emit(ctx.tx, "share.snapshot.update.end", snapshot)
    return SNAPSHOTS.update(ctx.tx, snapshot, **body.changes)


def delete(ctx: Context[ShareService], snapshot_id: str, *, force: bool = False) -> None:
    snapshot = get(ctx, snapshot_id)
    ctx.service.dependents.require_none(ctx.tx, snapshot, Change.DELETE)
    if force:
        snapshot = SNAPSHOT_LIFECYCLE.reset(ctx.tx, snapshot, "error")
    operation = operations.force_delete_snapshot if force else operations.delete_snapshot
    shares.require_reachable(ctx, SHARES.get(ctx.tx, snapshot.share_id))
    ctx.service.engine.start(ctx.tx, operation, snapshot)
