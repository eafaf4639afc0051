"""The survey that `skerry adopt` shows: what is on a file server, and what managing it needs.

A survey changes nothing.
"""

from collections.abc import Container, Sequence
from functools import partial

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import DriverError, NotFound, Unavailable
from skerry.network import tables as neutron
from skerry.network.drivers.protocol import Cable
from skerry.share.backends import ShareBackend
from skerry.share.drivers.protocol import PER_USER, FoundShare, ServerInfo
from skerry.share.servers.addresses import (
    PORT_OWNER,
    addresses_in,
    addresses_needing_ports,
    unused_ports_by_address,
)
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
    is_machine: bool = False  # It is a machine of its own, and needs no network of Skerry's.
    is_share_server: bool = True  # If not, it is the one machine of a back end without servers.
    security_services: Sequence[str] = ()
    domain: str | None = None
    per_user: Sequence[str] = ()  # Exports such as Samba's [homes], which stay out with no fault.
    port_owner: str = PORT_OWNER  # The `device_owner` that the missing ports must be given.


def survey_server(ctx: Context[ShareService], identifier: str, host: str | None) -> Survey:
    managed = SERVERS.first(ctx.tx, IS_VISIBLE_SERVER, identifier=identifier, is_built=True)
    host = ctx.service.pools.host(managed.backend) if managed else host
    backend, found, shares = ctx.outside(partial(_examine, ctx.service, identifier, host))
    subnets = SUBNETS.all(ctx.tx, leaving=False, **({"id": managed.subnet_id} if managed else {}))
    cables = ctx.outside(partial(cables_on, ctx.service, backend.name))
    fits = []
    for subnet in subnets if backend.handles_servers else ():
        missing = [] if managed else _missing_ports(ctx.tx, backend, cables, found, subnet)
        if missing is not None:
            owner = (subnet.share_network_id, subnet.id, subnet.project_id)
            fits.append(MatchingNetwork(*owner, subnet.neutron_net_id, missing))
    return Survey(
        str(ctx.service.pools.host(backend.name)),
        backend.settings.pools,
        managed.id if managed else None,
        found.addresses,
        fits,
        shares,
        is_machine=not backend.builds_servers,
        is_share_server=backend.handles_servers,
        security_services=found.security_services,
        domain=found.domain,
        per_user=[each.export_path for each in shares if each.obstacle == PER_USER],
    )


def _examine(
    service: ShareService, identifier: str, host: str | None
) -> tuple[ShareBackend, ServerInfo, Sequence[FoundShare]]:
    """Ask the back end that was named about a server, or else each, those that dial out last."""
    able = [each for each in service.backends if each.handles_servers or not each.builds_servers]
    if host:
        named = [each for each in able if service.pools.host(each.name) == host]
        able = named or [backend_for_host(service, host)]
    reasons = []
    for backend in sorted(able, key=lambda each: not each.builds_servers):
        try:
            return backend, *backend.adopting().examine_server(identifier)
        except (DriverError, Unavailable) as error:
            reasons.append(str(error))
    raise NotFound(" ".join(dict.fromkeys(reasons)) or "No back end has share servers.")


def _missing_ports(
    tx: Transaction,
    backend: ShareBackend,
    cables: Container[Cable],
    found: ServerInfo,
    named: ShareSubnet,
) -> list[str] | None:
    """Return the addresses that lack a port on a subnet, or None if the server is not on it."""
    if backend.settings.standalone or not (backend.builds_servers or named.neutron_net_id):
        return []
    subnet = neutron.SUBNETS.find(tx, named.neutron_subnet_id or "")
    if not (
        subnet and addresses_in(subnet, found) and is_plugged_into(cables, found, subnet.network_id)
    ):
        return None
    wanted = (
        found.addresses if backend.builds_servers else addresses_needing_ports(tx, subnet, found)
    )
    ports = unused_ports_by_address(tx, subnet.network_id, wanted)
    return [ip for ip in wanted if ip not in ports]
