"""Share servers, as administrators see them."""

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.dependents import Change
from skerry.core.errors import (
    Conflict,
    Forbidden,
    Invalid,
    WrongStatus,
    as_invalid,
    translate_error,
)
from skerry.core.fields import Name, Text
from skerry.share import networks, operations
from skerry.share.backends import ShareBackend
from skerry.share.service import ShareService
from skerry.share.tables import SERVERS, SUBNETS, ShareServer, ShareSubnet

VISIBLE = SERVERS.c.share_network_id.is_not(None)
DriverOptions = dict[Name, Text | int | float | bool] | None


class ManageServer(Struct):
    host: Name
    identifier: Name
    share_network_id: str | None = None
    share_network_subnet_id: str | None = None
    driver_options: DriverOptions = None


def get(ctx: Context[ShareService], server_id: str) -> ShareServer:
    if (server := SERVERS.first(ctx.tx, VISIBLE, id=server_id)) is None:
        raise SERVERS.not_found(server_id)
    return server


def delete(ctx: Context[ShareService], server_id: str) -> None:
    server = get(ctx, server_id)
    with translate_error(WrongStatus, Forbidden):
        ctx.service.engine.start(ctx.tx, operations.delete_server, server)
    ctx.service.dependents.require_none(ctx.tx, server, Change.DELETE)


def manage(ctx: Context[ShareService], request: ManageServer) -> ShareServer:
    backend = backend_at(ctx.service, request.host)
    with as_invalid():
        subnet = _subnet(ctx, request, backend)
    for known in SERVERS.all(ctx.tx):
        if _is_alike(request.identifier, known):
            raise Invalid(
                f"The identifier '{request.identifier}' is too like that of share server "
                f"{known.id}, '{known.identifier}'."
            )
    server = ShareServer(
        project_id=subnet.project_id,
        status="manage_starting",
        backend=backend.name,
        identifier=request.identifier,
        share_network_id=subnet.share_network_id,
        subnet_id=subnet.id,
        is_imported=True,
        is_auto_deletable=False,
        driver_options=as_text(request.driver_options),
    )
    return ctx.service.engine.create(ctx.tx, operations.manage_server, server)


def unmanage(ctx: Context[ShareService], server_id: str, *, force: bool) -> None:
    server = get(ctx, server_id)
    operation = operations.force_unmanage_server if force else operations.unmanage_server
    ctx.service.engine.start(ctx.tx, operation, server)
    if ctx.service.dependents.first(ctx.tx, server, Change.DELETE):
        refusal = Conflict if ctx.service.blueprint_replies else Invalid
        raise refusal(f"Share server {server.id} still has shares. Unmanage them first.")


def backend_at(service: ShareService, host: str) -> ShareBackend:
    """Return the back end with share servers that "node@backend" names."""
    known = {service.pools.host(b.name): b for b in service.backends if b.handles_servers}
    if host not in known:
        names = ", ".join(map(str, known))
        raise Invalid(f"'{host}' is not a back end with share servers. These are: {names}.")
    known[host].usable()
    return known[host]


def _subnet(
    ctx: Context[ShareService], request: ManageServer, backend: ShareBackend
) -> ShareSubnet:
    network_id, subnet_id = request.share_network_id, request.share_network_subnet_id
    if subnet_id:
        network_id = network_id or SUBNETS.get(ctx.tx, subnet_id).share_network_id
    if not network_id:
        raise Invalid("Managing a share server needs a 'share_network_id'.")
    network = networks.get_usable(ctx, network_id)
    subnets = SUBNETS.all(ctx.tx, share_network_id=network.id, leaving=False)
    if subnet_id:
        fitting = [subnet for subnet in subnets if subnet.id == subnet_id]
    else:
        fitting = [s for zone in (None, backend.zone) for s in subnets if s.zone == zone]
    if not fitting:
        which = f"subnet {subnet_id}" if subnet_id else f"subnet for the zone {backend.zone}"
        raise Invalid(f"Share network {network.id} has no {which}.")
    return fitting[0]


def _is_alike(identifier: str, known: ShareServer) -> bool:
    """Back ends decorate and shorten a server's UUID, so such forms of it name the same server."""
    given, own = (text.replace("_", "-") for text in (identifier, known.identifier))
    is_uuid = len(own) == len(known.id) and own.count("-") == known.id.count("-")
    return identifier == known.identifier or (
        is_uuid and (own in given or own.endswith(f"-{given}"))
    )


def as_text(options: DriverOptions) -> dict[str, str]:
    return {name: str(value) for name, value in (options or {}).items()}
