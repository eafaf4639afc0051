"""Finding a share or one of its snapshots, and the checks that several verbs make of a share."""

from skerry.core import quota
from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Forbidden, Invalid, as_invalid
from skerry.core.fields import Flag, boolean
from skerry.core.lifecycle import is_held
from skerry.core.quota import UNLIMITED
from skerry.share.extra_specs import QOS_TYPE, require_size_in_range
from skerry.share.service import ShareService
from skerry.share.tables import (
    QOS_TYPES,
    REPLICAS,
    SHARE_TYPES,
    SHARES,
    SNAPSHOTS,
    Replica,
    Share,
    Snapshot,
)
from skerry.storage.types import StorageType


def get_share(ctx: Context[ShareService], share_id: str) -> Share:
    """Return a share that the caller may see: one of their own, or a public one."""
    share = SHARES.get(ctx.tx, share_id)
    if not (share.is_public or ctx.caller.may_access(share)):
        raise SHARES.not_found(share_id)
    return share


def get_own_share(ctx: Context[ShareService], share_id: str) -> Share:
    """Return a share that the caller may change. Another project's public share is forbidden."""
    if not ctx.caller.may_access(share := get_share(ctx, share_id)):
        raise Forbidden(f"Share {share.id} belongs to another project.")
    return share


def get_changeable_share(ctx: Context[ShareService], share_id: str) -> Share:
    """Return a share of the caller's, unless it is in the recycle bin."""
    if (share := get_own_share(ctx, share_id)).purge_at:
        raise Forbidden(f"Share {share.id} is in the recycle bin. Restore it first.")
    return share


def get_snapshot(ctx: Context[ShareService], snapshot_id: str) -> Snapshot:
    """Return a snapshot of the caller's, unless it is a member of a group snapshot.

    It is here, below `snapshots`, because shares are created from snapshots and reverted to them.
    """
    if (snapshot := ctx.owned(SNAPSHOTS, snapshot_id)).group_snapshot_id:
        raise SNAPSHOTS.not_found(snapshot_id)
    return snapshot


def require_feature(share: Share, feature: str) -> None:
    if feature in share.lacks:
        raise Invalid(f"Share {share.id} is a plain directory, which has no {feature}.")
    if feature not in share.features:
        raise Invalid(f"Share {share.id} was made with a type that lacks {feature}.")


def dropped_instances(tx: Transaction, share: Share) -> list[Replica]:
    """Return what a migration that has ended is still deleting. Its owner cannot see that."""
    deleted = REPLICAS.all(tx, is_held(REPLICAS), share_id=share.id, status="deleting")
    return [each for each in deleted if each.migration]


def require_one_instance(ctx: Context[ShareService], share: Share) -> None:
    """Refuse a share that has replicas or is being migrated."""
    if other := REPLICAS.first(ctx.tx, share_id=share.id):
        what = "instance of a migration" if other.migration else "replica"
        raise Conflict(f"Share {share.id} still has the {what} {other.id}.")


def require_idle(ctx: Context[ShareService], share: Share) -> None:
    """Refuse to switch a share to another instance while it or one of its snapshots is changing."""
    if share.status != "available":
        raise Invalid(f"Share {share.id} is {share.status}, and must be available.")
    changing = is_held(SNAPSHOTS) | (SNAPSHOTS.c.status == "creating")
    if snapshot := SNAPSHOTS.first(ctx.tx, changing, share_id=share.id):
        raise Conflict(f"Snapshot {snapshot.id} of the share is still {snapshot.status}.")


def require_reachable(ctx: Context[ShareService], share: Share) -> None:
    """Refuse to change a replicated share whose back end is down.

    The change would wait for that node, and meanwhile no replica could be promoted to replace it.
    """
    if share.replication_type and share.pool:
        ctx.service.backend(share.pool).usable()


def require_size_allowed(ctx: Context[ShareService], share: Share, size: int) -> None:
    """Refuse a size that the share's type or the quota `per_share_gigabytes` does not allow."""
    require_size_in_range(SHARE_TYPES.table.get(ctx.tx, share.type_id).extra_specs, size)
    for scope in ({}, {"user": share.user_id}, {"type": share.type_id}):
        limits = ctx.service.quota.limits(ctx.tx, quota.scope_of(share.project_id, **scope))
        if UNLIMITED != (most := limits["per_share_gigabytes"]) < size:
            raise Forbidden(f"The quota per_share_gigabytes is {most} GiB, less than {size}.")


def require_qos_type(ctx: Context[ShareService], share_type: StorageType) -> None:
    """Refuse a share type that names a QoS type which does not exist."""
    if reference := share_type.extra_specs.get(QOS_TYPE):
        with as_invalid():
            QOS_TYPES.get(ctx.tx, ctx.caller, reference)


def parse_is_public(ctx: Context[ShareService], wanted: Flag) -> bool:
    """Read a request's `is_public`, which only an administrator may set."""
    if public := boolean(wanted, "is_public"):
        ctx.caller.require_admin("make a share public")
    return public
