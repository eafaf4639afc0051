"""Managing and unmanaging shares and snapshots."""

import sqlalchemy as sa
from msgspec import Struct, structs

from skerry.core.context import Context
from skerry.core.dependents import Change
from skerry.core.errors import (
    Conflict,
    Forbidden,
    Invalid,
    NoValidHost,
    WrongStatus,
    as_invalid,
    translate_error,
)
from skerry.core.fields import Flag, Name
from skerry.placement.scheduler import choose
from skerry.share import operations, placing, servers, shares, snapshots, specs
from skerry.share.servers import DriverOptions, as_text
from skerry.share.service import ShareService
from skerry.share.tables import (
    EXPORT_LOCATIONS,
    SERVERS,
    SHARE_TYPES,
    SHARES,
    SNAPSHOTS,
    Share,
    ShareServer,
    Snapshot,
)
from skerry.storage.name_fields import Described
from skerry.storage.pools import backend_name


class ExportPath(Struct):
    path: Name


class ManageShare(Described, kw_only=True):
    service_host: Name
    protocol: Name
    export_path: Name | ExportPath
    share_type: str | None = None
    share_server_id: str | None = None
    project_id: Name | None = None  # Beyond OpenStack, where the administrator's project gets it.
    is_public: Flag = False
    driver_options: DriverOptions = None


class ManageSnapshot(Described, kw_only=True):
    share_id: Name
    provider_location: Name
    driver_options: DriverOptions = None


def manage_share(ctx: Context[ShareService], request: ManageShare) -> Share:
    service, tx = ctx.service, ctx.tx
    path = request.export_path if isinstance(request.export_path, str) else request.export_path.path
    pool = placing.named_pool(service, tx, request.service_host)
    share_type = SHARE_TYPES.choose(tx, ctx.caller, request.share_type)
    server = _named_server(ctx, request, specs.handles_servers(share_type.extra_specs), pool.name)
    server = server or _server_of_path(ctx, pool.name, path)
    _require_unknown(ctx, pool.name, server, path)
    share = Share(
        project_id=ctx.caller.owner_for(request.project_id),
        user_id=ctx.caller.user_id,
        status="manage_starting",
        name=request.labels[0],
        description=request.labels[1],
        metadata={},
        size=0,
        protocol=request.protocol.upper(),
        is_public=shares.publicity(ctx, request.is_public),
        type_id=share_type.id,
        features=specs.features(share_type.extra_specs),
        replication_type=share_type.extra_specs.get("replication_type"),
        pool=pool.name,
        zone=pool.zone,
        share_network_id=server.share_network_id if server else None,
        share_server_id=server.id if server else None,
        managed_from=path,
        driver_options=as_text(request.driver_options),
    )
    if server and request.share_server_id:
        with as_invalid(), ctx.as_owner(share) as owner:
            owner.owned(SERVERS, server.id)
    try:
        choose([pool], placing.demand(tx, share, 0, specs.zones(share_type.extra_specs)))
    except NoValidHost as error:
        reason = f"The share and its type do not fit the pool {request.service_host}. {error}"
        return service.engine.refuse(tx, operations.manage_share, share, reason)
    if server is None and service.backend(pool.name).driver.local:
        reason = f"No share of back end {backend_name(pool.name)} is exported at '{path}'."
        return service.engine.refuse(tx, operations.manage_share, share, reason)
    return service.engine.create(tx, operations.manage_share, share)


def unmanage_share(ctx: Context[ShareService], share_id: str, *, on_servers: bool) -> None:
    share = ctx.owned(SHARES, share_id)
    _require_releasable(ctx, share, on_servers=on_servers)
    ctx.service.dependents.require_none(ctx.tx, share, Change.DELETE)
    if share.group_id:
        raise Forbidden(f"Share {share.id} belongs to share group {share.group_id}.")
    with translate_error(WrongStatus, Forbidden):
        ctx.service.engine.start(ctx.tx, operations.unmanage_share, share)
    if share.share_server_id and share.status != "manage_error":
        SERVERS.update(ctx.tx, SERVERS.get(ctx.tx, share.share_server_id), is_auto_deletable=False)


def manage_snapshot(ctx: Context[ShareService], request: ManageSnapshot) -> Snapshot:
    share, location = ctx.owned(SHARES, request.share_id), request.provider_location
    shares.require_feature(share, "snapshot_support")
    shares.require_one_instance(ctx, share)
    if share.status != "available":
        raise Invalid(f"Share {share.id} is {share.status}, and must be available.")
    live = SNAPSHOTS.c.status != "manage_error"
    if known := SNAPSHOTS.first(ctx.tx, live, share_id=share.id, location=location):
        raise Conflict(f"'{location}' is already managed, as snapshot {known.id}.")
    snapshot = structs.replace(
        snapshots.of(ctx, share, request),
        location=location,
        driver_options=as_text(request.driver_options),
    )
    return ctx.service.engine.create(ctx.tx, operations.manage_snapshot, snapshot)


def unmanage_snapshot(ctx: Context[ShareService], snapshot_id: str, *, on_servers: bool) -> None:
    snapshot = snapshots.get(ctx, snapshot_id)
    _require_releasable(ctx, SHARES.get(ctx.tx, snapshot.share_id), on_servers=on_servers)
    ctx.service.dependents.require_none(ctx.tx, snapshot, Change.DELETE)
    with translate_error(WrongStatus, Forbidden):
        ctx.service.engine.start(ctx.tx, operations.unmanage_snapshot, snapshot)


def _require_releasable(ctx: Context[ShareService], share: Share, *, on_servers: bool) -> None:
    shares.require_one_instance(ctx, share)
    if share.share_network_id and not on_servers:
        raise Forbidden("What is on a share server can be unmanaged only from API version 2.49.")


def _named_server(
    ctx: Context[ShareService], request: ManageShare, is_needed: bool, pool: str
) -> ShareServer | None:
    if is_needed != bool(request.share_server_id):
        raise Invalid("'share_server_id' must be given exactly when the type has share servers.")
    if not request.share_server_id:
        return None
    with as_invalid():
        server = servers.get(ctx, request.share_server_id)
    if server.status != "active":
        raise Invalid(f"Share server {server.id} is {server.status}, and must be active.")
    if server.backend != backend_name(pool):
        raise Invalid(f"Share server {server.id} is not on {request.service_host}.")
    return server


def _server_of_path(ctx: Context[ShareService], pool: str, path: str) -> ShareServer | None:
    """A plain share's server is the one at the address that its path begins with."""
    address = path.lstrip("\\[").split("\\")[0].split("]")[0].split(":/")[0]
    hidden = SERVERS.all(ctx.tx, ~servers.VISIBLE, backend=backend_name(pool), status="active")
    return next((server for server in hidden if address in server.addresses), None)


def _require_unknown(
    ctx: Context[ShareService], pool: str, server: ShareServer | None, path: str
) -> None:
    """Servers on different networks can have the same address, and so the same paths."""
    exported = sa.select(EXPORT_LOCATIONS.c.instance_id).where(EXPORT_LOCATIONS.c.path == path)
    arriving = (SHARES.c.status == "manage_starting") & (SHARES.c.managed_from == path)
    there = SHARES.c.pool.startswith(f"{backend_name(pool)}#", autoescape=True)
    same = SHARES.c.instance_id.in_(exported) | arriving
    if known := SHARES.first(ctx.tx, there, same, share_server_id=server and server.id):
        raise Conflict(f"'{path}' is already managed, as share {known.id}.")
