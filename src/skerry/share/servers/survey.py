"""The survey that `skerry adopt` shows: what is on a file server, and what managing it needs.

A survey changes nothing.
"""

from collections.abc import Container, Sequence
from functools import partial
from ipaddress import ip_address, ip_network

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.errors import DriverError, NotFound, Unavailable
from skerry.network import tables as neutron
from skerry.network.drivers.protocol import Cable
from skerry.share.backends import ShareBackend
from skerry.share.drivers.protocol import FoundShare, ServerInfo
from skerry.share.servers.addresses import unused_ports_by_address
from skerry.share.servers.lookup import backend_for_host
from skerry.share.servers.plug import cables_on, is_plugged_into
from skerry.share.service import ShareService
from skerry.share.tables import IS_VISIBLE_SERVER, SERVERS, SUBNETS, ShareSubnet


class MatchingNetwork(Struct):
    """A share network that the server could be managed onto."""

    share_network_id: str
    share_network_subnet_id: str
    project_id: str
    network_id: str | None
    missing_ports: list[str]  # The server's addresses that have no Neutron port yet.


class Survey(Struct):
    host: str
    pools: Sequence[str]
    share_server_id: str | None  # If it is managed already.
    addresses: Sequence[str]
    fits: list[MatchingNetwork]
    shares: Sequence[FoundShare]


def survey_server(ctx: Context[ShareService], identifier: str, host: str | None) -> Survey:
    managed = SERVERS.first(ctx.tx, IS_VISIBLE_SERVER, identifier=identifier, is_built=True)
    host = ctx.service.pools.host(managed.backend) if managed else host
    backend, found, shares = ctx.outside(partial(_examine, ctx.service, identifier, host))
    subnets = SUBNETS.all(ctx.tx, leaving=False, **({"id": managed.subnet_id} if managed else {}))
    cables = ctx.outside(partial(cables_on, ctx.service, backend.name))
    fits = []
    for subnet in subnets:
        if backend.settings.standalone or managed:
            missing = []
        elif subnet.neutron_net_id and _is_on_subnet(ctx, cables, found, subnet):
            ports = unused_ports_by_address(ctx.tx, subnet.neutron_net_id, found.addresses)
            missing = [ip for ip in found.addresses if ip not in ports]
        else:
            continue
        owner = (subnet.share_network_id, subnet.id, subnet.project_id)
        fits.append(MatchingNetwork(*owner, subnet.neutron_net_id, missing))
    host = str(ctx.service.pools.host(backend.name))
    server_id = managed.id if managed else None
    return Survey(host, backend.settings.pools, server_id, found.addresses, fits, shares)


def _examine(
    service: ShareService, identifier: str, host: str | None
) -> tuple[ShareBackend, ServerInfo, Sequence[FoundShare]]:
    """Ask the back end that was named about a server, or else ask each in turn."""
    reason = "No back end has share servers."
    choices = [backend_for_host(service, host)] if host else service.backends
    for backend in (each for each in choices if each.handles_servers):
        try:
            return backend, *backend.adopting().examine_server(identifier)
        except (DriverError, Unavailable) as error:
            reason = str(error)
    raise NotFound(reason)


def _is_on_subnet(
    ctx: Context[ShareService], cables: Container[Cable], found: ServerInfo, named: ShareSubnet
) -> bool:
    subnet = neutron.SUBNETS.find(ctx.tx, named.neutron_subnet_id or "")
    return bool(
        subnet
        and any(ip_address(ip) in ip_network(subnet.cidr) for ip in found.addresses)
        and is_plugged_into(cables, found, subnet.network_id)
    )
