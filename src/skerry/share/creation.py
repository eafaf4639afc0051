"""Accepting a request for a share."""

from msgspec import structs

from skerry.core.context import Context
from skerry.core.errors import Conflict, Invalid, NotFound, NoValidHost, as_invalid
from skerry.core.fields import Flag, Positive
from skerry.placement.scheduler import require_zone
from skerry.share import hints, networks, operations, placing, shares, sizing, snapshots, specs
from skerry.share.service import ShareService
from skerry.share.tables import GROUPS, SHARE_TYPES, SHARES, Group, Share, Snapshot
from skerry.storage.name_fields import Described
from skerry.storage.types import StorageType


class NewShare(Described, kw_only=True):
    share_proto: str | None = None
    size: Positive | None = None
    metadata: shares.Metadata | None = None
    is_public: Flag = False
    share_type: str | None = None
    volume_type: str | None = None
    availability_zone: str | None = None
    share_network_id: str | None = None
    snapshot_id: str | None = None
    share_group_id: str | None = None
    scheduler_hints: hints.Hints | None = None


def create(ctx: Context[ShareService], new: NewShare, *, type_limits_zones: bool = True) -> Share:
    service, tx, wishes = ctx.service, ctx.tx, placing.Wishes()
    if new.availability_zone:
        require_zone(new.availability_zone, service.pools.zones, NotFound)
    if new.snapshot_id:
        new = _like_parent(ctx, new, snapshots.get(ctx, new.snapshot_id), wishes)
    group = None
    if new.share_group_id:
        with as_invalid():
            group = ctx.owned(GROUPS, new.share_group_id)
        new = _like_group(ctx, new, group)
        wishes.require(lambda pool: pool == group.pool, "is not the share group's pool")
    share_type = SHARE_TYPES.choose(tx, ctx.caller, new.share_type or new.volume_type)
    share = _row(ctx, new, share_type)
    limiting = [share_type] if type_limits_zones else []
    zones = placing.allowed_zones(tx, limiting, share.share_network_id, share.zone)
    sizing.require_allowed(ctx, share, share.size)
    service.quota.admit(tx, SHARES.charges(share))
    share = hints.apply(ctx, share, new.scheduler_hints or hints.Hints(), wishes)
    try:
        pool = placing.best_pool(service, tx, share, zones, wishes)
    except NoValidHost as error:
        return service.engine.refuse(tx, operations.create_share, share, str(error))
    server_id = group and group.share_server_id
    server_id = server_id or placing.server_for(
        service, tx, share.project_id, share.share_network_id, pool.name
    )
    share = structs.replace(share, pool=pool.name, zone=pool.zone, share_server_id=server_id)
    return service.engine.create(tx, operations.create_share, share)


def _row(ctx: Context[ShareService], new: NewShare, share_type: StorageType) -> Share:
    if new.size is None:
        raise Invalid("A share needs a 'size', in GiB.")
    hints.require_may_change(ctx.caller, {}, new.metadata or {})
    return Share(
        project_id=ctx.caller.project_id,
        user_id=ctx.caller.user_id,
        status="creating",
        name=new.labels[0],
        description=new.labels[1],
        metadata=new.metadata or {},
        size=new.size,
        protocol=shares.protocol(new.share_proto),
        is_public=shares.publicity(ctx, new.is_public),
        type_id=share_type.id,
        features=specs.features(share_type.extra_specs),
        replication_type=share_type.extra_specs.get("replication_type"),
        zone=new.availability_zone or None,
        share_network_id=networks.for_type(ctx, new.share_network_id, share_type),
        snapshot_id=new.snapshot_id or None,
        group_id=new.share_group_id or None,
    )


def _like_parent(
    ctx: Context[ShareService], new: NewShare, snapshot: Snapshot, wishes: placing.Wishes
) -> NewShare:
    """A clone stays in its parent's pool if it can, where it is made at once."""
    parent = SHARES.get(ctx.tx, snapshot.share_id)
    shares.require_feature(parent, "create_share_from_snapshot_support")
    if snapshot.status != "available":
        raise Invalid(f"Snapshot {snapshot.id} is {snapshot.status}, and must be available.")
    if parent.status in ("migrating", "replication_change"):
        raise Conflict(f"The snapshot's share is {parent.status}. Try again when it has moved.")
    if (new.size or snapshot.size) < snapshot.size:
        raise Invalid(f"The share must be as large as its snapshot, {snapshot.size} GiB.")
    named = new.share_type or new.volume_type
    if named and SHARE_TYPES.get(ctx.tx, ctx.caller, named).id != parent.type_id:
        raise Invalid("A share from a snapshot must have the type of the snapshot's share.")
    if new.share_network_id not in (None, parent.share_network_id):
        raise Invalid("A share from a snapshot must be on the snapshot's share network.")
    if parent.pool:
        backend, wishes.prefer = ctx.service.backend, parent.pool
        driver = backend(parent.pool).settings.driver
        wishes.require(lambda pool: backend(pool).settings.driver == driver, "has another driver")
    return structs.replace(
        new,
        size=new.size or snapshot.size,
        share_proto=new.share_proto or parent.protocol,
        share_type=parent.type_id,
        share_network_id=parent.share_network_id,
    )


def _like_group(ctx: Context[ShareService], new: NewShare, group: Group) -> NewShare:
    if group.status != "available":
        raise Invalid(f"Share group {group.id} is {group.status}, and must be available.")
    named = new.share_type or new.volume_type
    if not named and len(group.share_type_ids) == 1:
        named = group.share_type_ids[0]
    if (share_type := SHARE_TYPES.choose(ctx.tx, ctx.caller, named)).id not in group.share_type_ids:
        raise Invalid(f"Share group {group.id} does not take the share type {share_type.name}.")
    if new.availability_zone not in (None, group.zone):
        raise Invalid(f"Share group {group.id} is in the availability zone {group.zone}.")
    if new.share_network_id not in (None, group.share_network_id):
        raise Invalid("A share must be on the share network of its group.")
    return structs.replace(new, share_type=share_type.id, share_network_id=group.share_network_id)
