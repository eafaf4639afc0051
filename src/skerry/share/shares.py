from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType, structs

from skerry.core import counters, events
from skerry.core.context import Context
from skerry.core.errors import (
    Conflict,
    Forbidden,
    Invalid,
    NotFound,
    NoValidHost,
    WrongStatus,
    as_invalid,
    retold,
)
from skerry.core.fields import (
    Flag,
    Name,
    Positive,
    Text,
    Unsupported,
    boolean,
    given,
    refuse_unsupported,
)
from skerry.placement.choice import Demand, choose, require_zone
from skerry.share import networks, operations, placing, specs
from skerry.share.service import ShareService
from skerry.share.tables import (
    SHARE_LIFECYCLE,
    SHARE_TYPES,
    SHARES,
    SNAPSHOT_LIFECYCLE,
    SNAPSHOTS,
    Share,
    Snapshot,
)
from skerry.storage.pools import GIB_UNIT
from skerry.storage.types import StorageType

PROTOCOLS = ("NFS", "CIFS")
MAX_METADATA = 128

Metadata = Annotated[
    dict[Name, Annotated[str, Meta(min_length=1, max_length=1023)]], Meta(max_length=MAX_METADATA)
]


class Described(Struct, kw_only=True):
    """Manila takes the name and the description under two keys each."""

    name: Text | None = None
    display_name: Text | None = None
    description: Text | None = None
    display_description: Text | None = None

    @property
    def labels(self) -> tuple[str | None, str | None]:
        return self.name or self.display_name, self.description or self.display_description


class NewShare(Described, kw_only=True):
    share_proto: str | None = None
    size: Positive | None = None
    metadata: Metadata | None = None
    is_public: Flag = False
    share_type: str | None = None
    volume_type: str | None = None
    availability_zone: str | None = None
    share_network_id: str | None = None
    snapshot_id: str | None = None
    share_group_id: Unsupported = None


class Relabelling(Struct, kw_only=True):
    name: Text | UnsetType | None = UNSET
    display_name: Text | UnsetType | None = UNSET
    description: Text | UnsetType | None = UNSET
    display_description: Text | UnsetType | None = UNSET

    @property
    def changes(self) -> dict[str, object]:
        return {name.removeprefix("display_"): value for name, value in given(self).items()}


class ShareChanges(Relabelling, kw_only=True):
    is_public: Flag | UnsetType = UNSET


def get(ctx: Context[ShareService], share_id: str) -> Share:
    """Return a share that the caller may see: one of their own, or a public one."""
    share = SHARES.get(ctx.tx, share_id)
    return share if share.is_public else ctx.owned(SHARES, share_id)


def get_own(ctx: Context[ShareService], share_id: str) -> Share:
    if not ctx.caller.may_access(share := get(ctx, share_id)):
        raise Forbidden(f"Share {share.id} belongs to another project.")
    return share


def create(ctx: Context[ShareService], new: NewShare, *, type_limits_zones: bool) -> Share:
    service, tx, caller = ctx.service, ctx.tx, ctx.caller
    refuse_unsupported(new)
    if new.availability_zone:
        require_zone(new.availability_zone, service.pools.zones, NotFound)
    snapshot = ctx.owned(SNAPSHOTS, new.snapshot_id) if new.snapshot_id else None
    parent = SHARES.get(tx, snapshot.share_id) if snapshot else None
    if snapshot and parent:
        new = _like_parent(ctx, new, snapshot, parent)
    if new.size is None:
        raise Invalid("A share needs a 'size', in GiB.")
    share_type = SHARE_TYPES.choose(tx, caller, new.share_type or new.volume_type)
    share = Share(
        project_id=caller.project_id,
        user_id=caller.user_id,
        status="creating",
        name=new.labels[0],
        description=new.labels[1],
        metadata=new.metadata or {},
        size=new.size,
        protocol=protocol(new.share_proto),
        is_public=publicity(ctx, new.is_public),
        type_id=share_type.id,
        features=specs.features(share_type.extra_specs),
        zone=new.availability_zone,
        share_network_id=_network_id(ctx, new.share_network_id, share_type),
        snapshot_id=new.snapshot_id,
    )
    limiting = share_type if type_limits_zones else None
    zones = placing.allowed_zones(tx, limiting, share.share_network_id, share.zone)
    service.quota.admit(tx, SHARES.charges(share))
    try:
        pool = placing.best_pool(service, tx, share, zones, parent)
    except NoValidHost as error:
        return service.engine.refuse(tx, operations.create_share, share, str(error))
    server_id = placing.server_for(service, tx, share.project_id, share.share_network_id, pool.name)
    share = structs.replace(share, pool=pool.name, zone=pool.zone, share_server_id=server_id)
    return service.engine.create(tx, operations.create_share, share)


def update(ctx: Context[ShareService], share_id: str, body: ShareChanges) -> Share:
    share, changes = get_own(ctx, share_id), body.changes
    if body.is_public is not UNSET:
        changes["is_public"] = publicity(ctx, body.is_public)
    events.emit(ctx.tx, "share.update.end", share)
    return SHARES.update(ctx.tx, share, **changes)


def delete(ctx: Context[ShareService], share_id: str, *, force: bool = False) -> None:
    share = get_own(ctx, share_id)
    require_no_dependants(ctx, share)
    if force:
        share = SHARE_LIFECYCLE.reset(ctx.tx, share, "error")
    operation = operations.force_delete_share if force else operations.delete_share
    with retold(WrongStatus, Forbidden):
        ctx.service.engine.start(ctx.tx, operation, share)


def extend(ctx: Context[ShareService], share_id: str, size: int) -> None:
    service, share = ctx.service, get_own(ctx, share_id)
    SHARE_LIFECYCLE.require(share, "extending")
    if size <= share.size:
        raise Invalid(f"The new size must be more than the present one, {share.size} GiB.")
    larger = structs.replace(share, wanted_size=size)
    service.quota.admit(ctx.tx, counters.difference(SHARES.charges(share), SHARES.charges(larger)))
    own_pool = [pool for pool in service.pools.candidates(ctx.tx) if pool.name == share.pool]
    choose(own_pool, Demand({GIB_UNIT: size - share.size}))
    service.engine.start(ctx.tx, operations.extend_share, share, wanted_size=size)


def shrink(ctx: Context[ShareService], share_id: str, size: int) -> None:
    share = get_own(ctx, share_id)
    SHARE_LIFECYCLE.require(share, "shrinking")
    if size >= share.size:
        raise Invalid(f"The new size must be less than the present one, {share.size} GiB.")
    ctx.service.engine.start(ctx.tx, operations.shrink_share, share, wanted_size=size)


def revert(ctx: Context[ShareService], share_id: str, snapshot_id: str) -> None:
    share = get_own(ctx, share_id)
    with as_invalid():
        snapshot = ctx.owned(SNAPSHOTS, snapshot_id)
    require_feature(share, "revert_to_snapshot_support")
    if snapshot.share_id != share.id:
        raise Invalid(f"Snapshot {snapshot.id} is not one of share {share.id}.")
    if (latest := SNAPSHOTS.all(ctx.tx, share_id=share.id)[-1]).id != snapshot.id:
        raise Conflict(f"A share can be reverted only to its latest snapshot, {latest.id}.")
    larger = structs.replace(share, wanted_size=snapshot.size)
    growth = counters.difference(SHARES.charges(share), SHARES.charges(larger))
    ctx.service.quota.admit(ctx.tx, growth)
    with retold(WrongStatus, Conflict):
        ctx.service.engine.start(ctx.tx, operations.revert_share, share, wanted_size=snapshot.size)
        SNAPSHOT_LIFECYCLE.move(ctx.tx, snapshot, "restoring")


def set_metadata(ctx: Context[ShareService], share: Share, wanted: Metadata) -> Metadata:
    if len(wanted) > MAX_METADATA:
        raise Invalid(f"A share can have at most {MAX_METADATA} items of metadata.")
    return SHARES.update(ctx.tx, share, metadata=wanted).metadata


def reset_status(ctx: Context[ShareService], share: Share, status: str) -> None:
    """What the operation that this ends had claimed is given back."""
    for snapshot in SNAPSHOTS.all(ctx.tx, share_id=share.id, status="restoring"):
        SNAPSHOT_LIFECYCLE.move(ctx.tx, snapshot, "available")
    SHARE_LIFECYCLE.reset(ctx.tx, SHARES.update(ctx.tx, share, wanted_size=None), status)


def require_no_dependants(ctx: Context[ShareService], share: Share) -> None:
    if count := SNAPSHOTS.count(ctx.tx, share_id=share.id):
        raise Forbidden(f"Share {share.id} still has snapshots: {count}.")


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


def _like_parent(
    ctx: Context[ShareService], new: NewShare, snapshot: Snapshot, parent: Share
) -> NewShare:
    require_feature(parent, "create_share_from_snapshot_support")
    if snapshot.status != "available":
        raise Invalid(f"Snapshot {snapshot.id} is {snapshot.status}, and must be available.")
    if (new.size or snapshot.size) < snapshot.size:
        raise Invalid(f"The share must be as large as its snapshot, {snapshot.size} GiB.")
    named = new.share_type or new.volume_type
    if named and SHARE_TYPES.get(ctx.tx, ctx.caller, named).id != parent.type_id:
        raise Invalid("A share from a snapshot must have the type of the snapshot's share.")
    if new.share_network_id not in (None, parent.share_network_id):
        raise Invalid("A share from a snapshot must be on the snapshot's share network.")
    return structs.replace(
        new,
        size=new.size or snapshot.size,
        share_proto=new.share_proto or parent.protocol,
        share_type=parent.type_id,
        share_network_id=parent.share_network_id,
    )


def _network_id(ctx: Context[ShareService], named: str | None, kind: StorageType) -> str | None:
    network = networks.get_usable(ctx, named) if named else None
    if specs.handles_servers(kind.extra_specs) != (network is not None):
        raise Invalid(
            f"The share type {kind.name} has no share servers, so it takes no share network."
            if network
            else f"The share type {kind.name} has share servers, so it needs a share network."
        )
    return named
