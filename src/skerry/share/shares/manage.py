"""Managing a share: taking over one that a back end already exports, with its access rules."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import sqlalchemy as sa
from msgspec import Struct, structs

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, DriverError, Invalid, NoValidHost, as_invalid
from skerry.core.fields import Flag, Name, truth
from skerry.core.operations import operation, step
from skerry.http.microversions import versioned
from skerry.placement.scheduler import choose
from skerry.share import microversions as mv
from skerry.share.driver_values import DriverOptions, options_as_text, store_export_locations
from skerry.share.drivers.protocol import REPLICATION, SIZE_ENFORCED, Granted
from skerry.share.extra_specs import enabled_features, handles_servers, zones_of_type
from skerry.share.jobs import ShareJob, active_instance
from skerry.share.scheduler.choose_pool import named_pool, share_demand
from skerry.share.servers.lookup import get_server
from skerry.share.service import ShareService
from skerry.share.shares.lookup import parse_is_public, require_qos_type
from skerry.share.shares.mount_point_name import prefixed_name
from skerry.share.shares.steps import release_share
from skerry.share.tables import (
    EXPORT_LOCATIONS,
    IS_VISIBLE_SERVER,
    RULES,
    SERVERS,
    SHARE_LIFECYCLE,
    SHARE_TYPES,
    SHARES,
    AccessRule,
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
    share_server_id: Annotated[
        str | None, versioned(since=mv.MANAGE_SHARE_SERVERS, ignored=True)
    ] = None
    project_id: Name | None = None  # Skerry's own. In Manila, the caller's project gets the share.
    is_public: Annotated[Flag, versioned(since=mv.MANAGE_PUBLIC_SHARE, ignored=True)] = False
    driver_options: DriverOptions = None
    mount_point_name: Annotated[
        Name | None, versioned(since=mv.MANAGE_MOUNT_POINT_NAME, ignored=True)
    ] = None


def manage_share(ctx: Context[ShareService], request: ManageShare) -> Share:
    service, tx = ctx.service, ctx.tx
    path = request.export_path if isinstance(request.export_path, str) else request.export_path.path
    pool = named_pool(service, tx, request.service_host)
    share_type = SHARE_TYPES.choose(tx, ctx.caller, request.share_type)
    server = _named_server(ctx, request, handles_servers(share_type.extra_specs), pool.name)
    server = server or _hidden_server_at(ctx, pool.name, path)
    _require_not_managed(ctx, pool.name, server, path)
    share = Share(
        project_id=ctx.caller.owner_for(request.project_id),
        user_id=ctx.caller.user_id,
        status="manage_starting",
        name=request.name_and_description[0],
        description=request.name_and_description[1],
        metadata={},
        size=0,  # Until the driver has measured it.
        protocol=request.protocol.upper(),
        is_public=parse_is_public(ctx, request.is_public),
        type_id=share_type.id,
        features=enabled_features(share_type.extra_specs),
        replication_type=share_type.extra_specs.get("replication_type"),
        pool=pool.name,
        zone=pool.zone,
        share_network_id=server.share_network_id if server else None,
        share_server_id=server.id if server else None,
        managed_from=path,
        driver_options=options_as_text(request.driver_options),
    )
    require_qos_type(ctx, share_type)
    if name := prefixed_name(request.mount_point_name, share, share_type):
        _require_exported_as(path, name)
        share = structs.replace(share, mount_point_name=name)
    if server and request.share_server_id:
        with as_invalid(), ctx.as_owner(share) as owner:
            owner.owned(SERVERS, server.id)
    demand = share_demand(tx, share, 0, zones_of_type(share_type.extra_specs))
    # What is measured is true of new shares. The driver will say what this one lacks.
    measured = service.pools.measured_capabilities(pool.name)
    specs = {name: value for name, value in demand.specs.items() if name not in measured}
    try:
        choose([pool], replace(demand, specs=specs))
    except NoValidHost as error:
        reason = f"The share and its type do not fit the pool {request.service_host}. {error}"
        return service.engine.refuse(tx, manage_share_operation, share, reason)
    if server is None and service.backend(pool.name).driver.local:
        reason = f"No share of back end {backend_name(pool.name)} is exported at '{path}'."
        return service.engine.refuse(tx, manage_share_operation, share, reason)
    return service.engine.create(tx, manage_share_operation, share)


def _require_exported_as(path: str, name: str) -> None:
    if path.replace("\\", "/").rstrip("/").rpartition("/")[2] != name:
        raise Invalid(
            f"The mount point name '{name}' is not the end of '{path}'. Managing a share does not "
            "rename its export, because its clients would lose it."
        )


def _named_server(
    ctx: Context[ShareService], request: ManageShare, is_needed: bool, pool: str
) -> ShareServer | None:
    if is_needed != bool(request.share_server_id):
        raise Invalid("'share_server_id' must be given exactly when the type has share servers.")
    if not request.share_server_id:
        return None
    with as_invalid():
        server = get_server(ctx, request.share_server_id)
    if server.status != "active":
        raise Invalid(f"Share server {server.id} is {server.status}, and must be active.")
    if server.backend != backend_name(pool):
        raise Invalid(f"Share server {server.id} is not on {request.service_host}.")
    return server


def _hidden_server_at(ctx: Context[ShareService], pool: str, path: str) -> ShareServer | None:
    """Find the server of a share that has no share network, by the address in its export path."""
    address = path.lstrip("\\[").split("\\")[0].split("]")[0].split(":/")[0]
    hidden = SERVERS.all(ctx.tx, ~IS_VISIBLE_SERVER, backend=backend_name(pool), status="active")
    return next((server for server in hidden if address in server.addresses), None)


def _require_not_managed(
    ctx: Context[ShareService], pool: str, server: ShareServer | None, path: str
) -> None:
    """Refuse a path that is already a share's on the same server.

    The server counts, because servers on different networks can have the same address, and so the
    same paths.
    """
    exported = sa.select(EXPORT_LOCATIONS.c.instance_id).where(EXPORT_LOCATIONS.c.path == path)
    being_managed = (SHARES.c.status == "manage_starting") & (SHARES.c.managed_from == path)
    on_backend = SHARES.c.pool.startswith(f"{backend_name(pool)}#", autoescape=True)
    same = SHARES.c.instance_id.in_(exported) | being_managed
    if existing := SHARES.first(ctx.tx, on_backend, same, share_server_id=server and server.id):
        raise Conflict(f"'{path}' is already managed, as share {existing.id}.")


@operation(
    "share.manage.v1",
    SHARE_LIFECYCLE,
    during="manage_starting",
    failed="manage_error",
    undo=release_share,
)
def manage_share_operation(job: ShareJob) -> None:
    """Take the share over. Its data already exists, so it is charged even beyond quota and room."""
    take_over(job)


@step
def take_over(job: ShareJob) -> None:
    instance, share = active_instance(job), job.current()
    path, options = share.managed_from or "", share.driver_options
    served = instance.backend.adopting().manage_existing(
        instance.share, path, options, instance.server
    )
    with job.write() as (tx, share):
        specs = SHARE_TYPES.table.get(tx, share.type_id).extra_specs
        if SIZE_ENFORCED in served.lacks and truth(specs.get(SIZE_ENFORCED)):
            raise DriverError(
                f"The share type has '{SIZE_ENFORCED}', and nothing limits the share."
            )
        store_export_locations(tx, share.instance_id, served.export_paths)
        record_existing_rules(tx, share, served.access)
        SHARE_LIFECYCLE.settle(
            tx,
            share,
            "available",
            size=served.size_gib,
            features=[name for name in share.features if name not in served.lacks],
            replication_type=None if REPLICATION in served.lacks else share.replication_type,
            other_clients=list(served.other_clients),
            # A resize may give it a limit, so that lack is not stored.
            lacks=[name for name in served.lacks if name != SIZE_ENFORCED],
        )


def record_existing_rules(
    tx: Transaction, target: Share | Snapshot, access: Sequence[Granted]
) -> None:
    """Store as access rules the clients that a managed share or snapshot already admits."""
    for rule, key in access:
        row = AccessRule(
            project_id=target.project_id,
            status="active",
            share_id=target.id if isinstance(target, Share) else target.share_id,
            snapshot_id=None if isinstance(target, Share) else target.id,
            access_type=rule.kind,
            access_to=rule.to,
            access_level=rule.level,
            access_key=key,
        )
        RULES.insert(tx, row)
