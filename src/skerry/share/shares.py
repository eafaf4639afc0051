from typing import Annotated

from msgspec import UNSET, Meta, UnsetType

from skerry.core import events
from skerry.core.context import Context
from skerry.core.dependents import Change
from skerry.core.errors import (
    Conflict,
    Forbidden,
    Invalid,
    WrongStatus,
    translate_error,
)
from skerry.core.fields import (
    Flag,
    Name,
    boolean,
)
from skerry.core.lifecycle import is_held
from skerry.share import hints, operations, secondaries
from skerry.share.service import ShareService
from skerry.share.statuses import SHARE_LIFECYCLE, SNAPSHOT_LIFECYCLE
from skerry.share.tables import REPLICAS, SHARES, SNAPSHOTS, Share
from skerry.storage.name_fields import NameChanges

PROTOCOLS = ("NFS", "CIFS")
MAX_METADATA = 128

Metadata = Annotated[
    dict[Name, Annotated[str, Meta(min_length=1, max_length=1023)]], Meta(max_length=MAX_METADATA)
]


class ShareChanges(NameChanges, kw_only=True):
    is_public: Flag | UnsetType = UNSET


def get(ctx: Context[ShareService], share_id: str) -> Share:
    """Return a share that the caller may see: one of their own, or a public one."""
    share = SHARES.get(ctx.tx, share_id)
    if not (share.is_public or ctx.caller.may_access(share)):
        raise SHARES.not_found(share_id)
    return share


def get_own(ctx: Context[ShareService], share_id: str) -> Share:
    if not ctx.caller.may_access(share := get(ctx, share_id)):
        raise Forbidden(f"Share {share.id} belongs to another project.")
    return share


def update(ctx: Context[ShareService], share_id: str, body: ShareChanges) -> Share:
    share, changes = get_own(ctx, share_id), body.changes
    if body.is_public is not UNSET:
        changes["is_public"] = publicity(ctx, body.is_public)
    events.emit(ctx.tx, "share.update.end", share)
    return SHARES.update(ctx.tx, share, **changes)


def delete(
    ctx: Context[ShareService], share_id: str, *, force: bool = False, group_id: str | None = None
) -> None:
    share = get_own(ctx, share_id)
    if share.group_id and group_id and group_id != share.group_id:
        raise Invalid(f"Share {share.id} is in share group {share.group_id}, not in {group_id}.")
    ctx.service.dependents.require_none(ctx.tx, share, Change.DELETE)
    if force:
        share = SHARE_LIFECYCLE.reset(ctx.tx, share, "error")
    operation = operations.force_delete_share if force else operations.delete_share
    with translate_error(WrongStatus, Forbidden):
        ctx.service.engine.start(ctx.tx, operation, share)


def set_metadata(ctx: Context[ShareService], share: Share, wanted: Metadata) -> Metadata:
    hints.require_may_change(ctx.caller, share.metadata, wanted)
    if len(wanted.keys() - hints.KEYS) > MAX_METADATA:
        raise Invalid(f"A share can have at most {MAX_METADATA} items of metadata.")
    return SHARES.update(ctx.tx, share, metadata=wanted).metadata


def reset_status(ctx: Context[ShareService], share: Share, status: str) -> None:
    """What the operation that this ends had claimed is given back."""
    for snapshot in SNAPSHOTS.all(ctx.tx, share_id=share.id, status="restoring"):
        SNAPSHOT_LIFECYCLE.move(ctx.tx, snapshot, "available")
    secondaries.call_off_promotion(ctx.tx, share.id)
    share = SHARE_LIFECYCLE.reset(ctx.tx, SHARES.update(ctx.tx, share, wanted_size=None), status)
    secondaries.follow(ctx.tx, share)
    secondaries.call_off_migration(ctx.tx, share.id)


def require_one_instance(ctx: Context[ShareService], share: Share) -> None:
    if other := REPLICAS.first(ctx.tx, share_id=share.id):
        what = "instance of a migration" if other.migration else "replica"
        raise Conflict(f"Share {share.id} still has the {what} {other.id}.")


def require_settled(ctx: Context[ShareService], share: Share) -> None:
    """Refuse to move a share while a snapshot is changing on the instance that it leaves."""
    if share.status != "available":
        raise Invalid(f"Share {share.id} is {share.status}, and must be available.")
    passing = is_held(SNAPSHOTS) | (SNAPSHOTS.c.status == "creating")
    if snapshot := SNAPSHOTS.first(ctx.tx, passing, share_id=share.id):
        raise Conflict(f"Snapshot {snapshot.id} of the share is still {snapshot.status}.")


def require_reachable(ctx: Context[ShareService], share: Share) -> None:
    """Refuse a change that would wait for a node, and keep a replica from replacing that."""
    if share.replication_type and share.pool:
        ctx.service.backend(share.pool).usable()


def require_feature(share: Share, feature: str) -> None:
    if feature not in share.features:
        raise Invalid(f"Share {share.id} was made with a type that lacks {feature}.")


def protocol(text: str | None) -> str:
    if (text or "").upper() not in PROTOCOLS:
        raise Invalid(f"The share protocol must be {' or '.join(PROTOCOLS)}, not '{text or ''}'.")
    return str(text).upper()


def publicity(ctx: Context[ShareService], wanted: Flag) -> bool:
    if public := boolean(wanted, "is_public"):
        ctx.caller.require_admin("make a share public")
    return public
