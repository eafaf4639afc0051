"""Creating a share, empty or from a snapshot."""

from typing import Annotated

from msgspec import structs

from skerry.core.context import Context
from skerry.core.errors import Conflict, Invalid, NotFound, NoValidHost, as_invalid
from skerry.core.fields import Flag, Name, Positive
from skerry.core.operations import operation, step, stored_as
from skerry.http.microversions import versioned
from skerry.placement.scheduler import require_zone
from skerry.share import microversions as mv
from skerry.share.driver_values import (
    BackendInstance,
    backend_instance,
    store_export_locations,
    with_source_address,
)
from skerry.share.drivers.protocol import Source
from skerry.share.extra_specs import ENCRYPTION, enabled_features, handles_servers
from skerry.share.jobs import ShareJob
from skerry.share.metadata import Metadata, require_may_change
from skerry.share.networks.lookup import network_id_for_type
from skerry.share.scheduler.choose_pool import choose_share_pool
from skerry.share.scheduler.constraints import PoolConstraints
from skerry.share.scheduler.hints import HINT_KEYS, ShareHints, apply_share_hints
from skerry.share.scheduler.zones import allowed_zones
from skerry.share.servers.create import find_or_create_server
from skerry.share.servers.steps import await_server
from skerry.share.service import ShareService
from skerry.share.shares.lookup import (
    get_snapshot,
    parse_is_public,
    require_feature,
    require_qos_type,
    require_size_allowed,
)
from skerry.share.shares.mount_point_name import prefixed_name
from skerry.share.shares.steps import discard_share
from skerry.share.tables import (
    GROUPS,
    SERVERS,
    SHARE_LIFECYCLE,
    SHARE_TYPES,
    SHARES,
    SNAPSHOTS,
    Group,
    Share,
    Snapshot,
)
from skerry.storage.name_fields import Described
from skerry.storage.types import StorageType

PROTOCOLS = ("NFS", "CIFS")


class NewShare(Described, kw_only=True):
    share_proto: str | None = None
    size: Positive | None = None
    metadata: Metadata | None = None
    is_public: Flag = False
    share_type: str | None = None
    volume_type: str | None = None  # The older name of `share_type`.
    availability_zone: str | None = None
    share_network_id: str | None = None
    snapshot_id: str | None = None
    share_group_id: Annotated[str | None, versioned(since=mv.SHARE_GROUPS, ignored=True)] = None
    scheduler_hints: Annotated[
        ShareHints | None, versioned(since=mv.AFFINITY_HINTS, ignored=True)
    ] = None
    mount_point_name: Annotated[Name | None, versioned(since=mv.MOUNT_POINT_NAME)] = None
    encryption_key_ref: Annotated[Name | None, versioned(since=mv.ENCRYPTION_KEY_REF)] = None


def create_share(
    ctx: Context[ShareService], new: NewShare, *, check_type_zones: bool = True
) -> Share:
    """Check the request, charge the quota, choose a pool and a server, and start the operation.

    As in Manila, a share for which no pool is found is still stored, with the status `error`.
    Without `check_type_zones`, the zones that the type allows are not looked at.
    """
    service, tx, constraints = ctx.service, ctx.tx, PoolConstraints()
    if new.availability_zone:
        require_zone(new.availability_zone, service.pools.zones, NotFound)
    if new.snapshot_id:
        new = _inherit_from_snapshot(ctx, new, get_snapshot(ctx, new.snapshot_id), constraints)
    group = None
    if new.share_group_id:
        with as_invalid():
            group = ctx.owned(GROUPS, new.share_group_id)
        new = _inherit_from_group(ctx, new, group)
        constraints.require(lambda pool: pool == group.pool, "is not the share group's pool")
    share_type = SHARE_TYPES.choose(tx, ctx.caller, new.share_type or new.volume_type)
    share = _share_row(ctx, new, share_type)
    share = structs.replace(
        share, mount_point_name=prefixed_name(new.mount_point_name, share, share_type)
    )
    require_qos_type(ctx, share_type)
    if new.encryption_key_ref:
        _require_encrypting_type(share_type)
    types_to_check = [share_type] if check_type_zones else []
    zones = allowed_zones(tx, types_to_check, share.share_network_id, share.zone)
    require_size_allowed(ctx, share, share.size)
    service.quota.admit(tx, SHARES.charges(share))
    share = apply_share_hints(ctx, share, new.scheduler_hints or ShareHints(), constraints)
    try:
        pool = choose_share_pool(service, tx, share, zones, constraints)
    except NoValidHost as error:
        return service.engine.refuse(tx, create_share_operation, share, str(error))
    server_id = group and group.share_server_id
    server_id = server_id or find_or_create_server(
        service, tx, share.project_id, share.share_network_id, pool.name
    )
    share = structs.replace(share, pool=pool.name, zone=pool.zone, share_server_id=server_id)
    return service.engine.create(tx, create_share_operation, share)


def _share_row(ctx: Context[ShareService], new: NewShare, share_type: StorageType) -> Share:
    if new.size is None:
        raise Invalid("A share needs a 'size', in GiB.")
    require_may_change(ctx.caller, HINT_KEYS, {}, new.metadata or {})
    return Share(
        project_id=ctx.caller.project_id,
        user_id=ctx.caller.user_id,
        status="creating",
        name=new.name_and_description[0],
        description=new.name_and_description[1],
        metadata=new.metadata or {},
        size=new.size,
        protocol=_parse_protocol(new.share_proto),
        is_public=parse_is_public(ctx, new.is_public),
        type_id=share_type.id,
        features=enabled_features(share_type.extra_specs),
        replication_type=share_type.extra_specs.get("replication_type"),
        zone=new.availability_zone or None,
        share_network_id=network_id_for_type(ctx, new.share_network_id, share_type),
        snapshot_id=new.snapshot_id or None,
        group_id=new.share_group_id or None,
    )


def _require_encrypting_type(share_type: StorageType) -> None:
    """Make Manila's check. A type that passes it suits no pool, because none can encrypt."""
    if not (ENCRYPTION in share_type.extra_specs and handles_servers(share_type.extra_specs)):
        raise Invalid(
            f"'encryption_key_ref' needs a share type with {ENCRYPTION} and share servers. No back "
            "end of this cloud can encrypt."
        )


def _parse_protocol(text: str | None) -> str:
    if (text or "").upper() not in PROTOCOLS:
        raise Invalid(f"The share protocol must be {' or '.join(PROTOCOLS)}, not '{text or ''}'.")
    return str(text).upper()


def _inherit_from_snapshot(
    ctx: Context[ShareService], new: NewShare, snapshot: Snapshot, constraints: PoolConstraints
) -> NewShare:
    """Check a request against the snapshot's share, and fill in what it leaves out from that.

    The new share prefers its parent's pool, where the snapshot is cloned at once.
    """
    parent = SHARES.get(ctx.tx, snapshot.share_id)
    require_feature(parent, "create_share_from_snapshot_support")
    if snapshot.status != "available":
        raise Invalid(f"Snapshot {snapshot.id} is {snapshot.status}, and must be available.")
    if parent.is_moving:
        raise Conflict(f"The snapshot's share is {parent.status}. Try again when it has moved.")
    if (new.size or snapshot.size) < snapshot.size:
        raise Invalid(f"The share must be as large as its snapshot, {snapshot.size} GiB.")
    named = new.share_type or new.volume_type
    if named and SHARE_TYPES.get(ctx.tx, ctx.caller, named).id != parent.type_id:
        raise Invalid("A share from a snapshot must have the type of the snapshot's share.")
    if new.share_network_id not in (None, parent.share_network_id):
        raise Invalid("A share from a snapshot must be on the snapshot's share network.")
    if parent.pool:
        constraints.prefer = parent.pool
        backend = ctx.service.backend
        driver = backend(parent.pool).settings.driver
        constraints.require(
            lambda pool: backend(pool).settings.driver == driver, "has another driver"
        )
    return structs.replace(
        new,
        size=new.size or snapshot.size,
        share_proto=new.share_proto or parent.protocol,
        share_type=parent.type_id,
        share_network_id=parent.share_network_id,
    )


def _inherit_from_group(ctx: Context[ShareService], new: NewShare, group: Group) -> NewShare:
    """Check a request against the group that the share joins, and fill in what it leaves out."""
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


def _undo(job: ShareJob) -> None:
    discard_share(job)
    release_pool(job)


@operation("share.create.v1", SHARE_LIFECYCLE, during="creating", failed="error", undo=_undo)
def create_share_operation(job: ShareJob) -> None:
    while not provision(job):  # Most servers are ready, and waiting first would cost a commit.
        await_server(job)


@step
def provision(job: ShareJob) -> bool:
    """Create the share on its back end. Return false, doing nothing, if its server is not ready."""
    with job.read() as (tx, share):
        server = SERVERS.find(tx, share.share_server_id or "")
        if server and (server.operation_id or server.status != "active"):
            return False
        instance = backend_instance(job.service, tx, share)
    served = instance.driver.create_share(
        instance.share, _snapshot_source(job, instance), instance.server
    )
    with job.write() as (tx, share):
        store_export_locations(tx, share.instance_id, served.export_paths)
        SHARE_LIFECYCLE.settle(tx, share, "available")
    return True


def _snapshot_source(job: ShareJob, reader: BackendInstance) -> Source | None:
    """Return where to copy the share's data from, if it is created from a snapshot."""
    with job.read() as (tx, share):
        if share.snapshot_id is None:
            return None
        snapshot = SNAPSHOTS.get(tx, share.snapshot_id)
        instance = backend_instance(job.service, tx, SHARES.get(tx, snapshot.share_id))
    path = instance.driver.snapshot_source(instance.snapshot(snapshot), instance.server)
    return with_source_address(job.service, reader, instance, Source(path))


@step
@stored_as("leave_pool")
def release_pool(job: ShareJob) -> None:
    """Give back the room that a failed share had claimed in its pool."""
    with job.write() as (tx, share):
        SHARES.update(tx, share, pool=None)
