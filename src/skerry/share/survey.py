"""What adopting a share server would take. Looking changes nothing."""

from collections.abc import Container, Sequence
from functools import partial
from ipaddress import ip_address, ip_network

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.errors import DriverError, NotFound, Unavailable
from skerry.network import tables as neutron
from skerry.network.drivers.protocol import Cable
from skerry.share import hosting, servers
from skerry.share.backends import ShareBackend
from skerry.share.drivers.protocol import FoundShare, Hosting
from skerry.share.service import ShareService
from skerry.share.tables import SERVERS, SUBNETS, ShareSubnet


class Fit(Struct):
    """A share network that the server could be managed onto."""

    share_network_id: str
    share_network_subnet_id: str
    project_id: str
    network_id: str | None
    missing_ports: list[str]


class Survey(Struct):
    host: str
    pools: Sequence[str]
    share_server_id: str | None  # If it is managed already.
    addresses: Sequence[str]
    fits: list[Fit]
    shares: Sequence[FoundShare]


def look(ctx: Context[ShareService], identifier: str, host: str | None) -> Survey:
    known = SERVERS.first(ctx.tx, servers.VISIBLE, identifier=identifier, is_built=True)
    host = ctx.service.pools.host(known.backend) if known else host
    backend, found, shares = ctx.outside(partial(_examine, ctx.service, identifier, host))
    subnets = SUBNETS.all(ctx.tx, leaving=False, **({"id": known.subnet_id} if known else {}))
    cables = ctx.outside(partial(hosting.cables, ctx.service, backend.name))
    fits = []
    for subnet in subnets:
        if backend.settings.standalone or known:
            missing = []
        elif subnet.neutron_net_id and _is_on(ctx, cables, found, subnet):
            ports = hosting.ports_by_address(ctx.tx, subnet.neutron_net_id, found.addresses)
            missing = [ip for ip in found.addresses if ip not in ports]
        else:
            continue
        owner = (subnet.share_network_id, subnet.id, subnet.project_id)
        fits.append(Fit(*owner, subnet.neutron_net_id, missing))
    host = str(ctx.service.pools.host(backend.name))
    server_id = known.id if known else None
    return Survey(host, backend.settings.pools, server_id, found.addresses, fits, shares)


def _examine(
    service: ShareService, identifier: str, host: str | None
) -> tuple[ShareBackend, Hosting, Sequence[FoundShare]]:
    """Ask the back end that was named, or else each in turn."""
    reason = "No back end has share servers."
    choices = [servers.backend_at(service, host)] if host else service.backends
    for backend in (each for each in choices if each.handles_servers):
        try:
            return backend, *backend.adopting().examine_server(identifier)
        except (DriverError, Unavailable) as error:
            reason = str(error)
    raise NotFound(reason)


def _is_on(
    ctx: Context[ShareService], cables: Container[Cable], found: Hosting, named: ShareSubnet
) -> bool:
    subnet = neutron.SUBNETS.find(ctx.tx, named.neutron_subnet_id or "")
    return bool(
        subnet
        and any(ip_address(ip) in ip_network(subnet.cidr) for ip in found.addresses)
        and hosting.is_plugged_into(cables, found, subnet.network_id)
    )
