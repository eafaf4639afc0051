"""A share server's IP addresses: from Neutron ports, or from its back end's standalone range."""

from collections.abc import Sequence
from ipaddress import ip_address, ip_network

from skerry.core.context import Caller
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Invalid
from skerry.host.interfaces import Interface
from skerry.network import ownership
from skerry.network import tables as neutron
from skerry.network.networks.records import find_network, public_network
from skerry.network.ports import bindings
from skerry.network.ports.ip_allocation import FixedIp
from skerry.share.drivers.protocol import ServerInfo
from skerry.share.servers.security_services import require_same_services
from skerry.share.service import ShareService
from skerry.share.settings import StandaloneRange
from skerry.share.tables import SERVERS, SUBNETS, ShareServer

PORT_OWNER = "manila:share"


def allocate_addresses(service: ShareService, tx: Transaction, server: ShareServer) -> None:
    """Give a new server an address, unless an earlier run of the step did."""
    if server.network_id:
        return
    if standalone := service.backend(server.backend).settings.standalone:
        network = find_network(tx, standalone.network)
        addresses = [_free_address(tx, standalone, network)]
    else:
        network, subnet = _neutron_network(tx, server)
        # The port of a hidden server belongs to the public network's project, not to the tenant.
        device = bindings.Device(server.id, PORT_OWNER, (server if subnet else network).project_id)
        fixed_ips = [FixedIp(subnet_id=subnet.id)] if subnet else None
        port = bindings.make_port(service.network, tx, device, network.id, fixed_ips)
        addresses = bindings.plug(tx, port).interface.ips
    _store_addresses(service, tx, server, network, addresses)


def adopt_addresses(
    service: ShareService, tx: Transaction, server: ShareServer, found: ServerInfo
) -> None:
    """Give a server that is being managed the existing ports that hold its addresses."""
    network, ports = require_matching_network(service, tx, server, found)
    for port in ports:
        bindings.take_over_port(tx, bindings.Device(server.id, PORT_OWNER, port.project_id), port)
    if network:
        _store_addresses(service, tx, server, network, found.addresses)
    else:
        SERVERS.update(tx, server, addresses=list(found.addresses))


def require_matching_network(
    service: ShareService, tx: Transaction, server: ShareServer, found: ServerInfo
) -> tuple[neutron.Network | None, list[neutron.Port]]:
    """Refuse to manage a server that is not what its share network describes.

    Return the network that it is on, and the ports that hold its addresses. A machine of its own
    may be on no network of Skerry's.
    """
    require_same_services(tx, server, found)
    backend, needing_ports = service.backend(server.backend), found.addresses
    if standalone := backend.settings.standalone:
        network, needing_ports = find_network(tx, standalone.network), []
    elif backend.builds_servers:
        network, _ = _neutron_network(tx, server)
    elif SUBNETS.get(tx, str(server.subnet_id)).neutron_net_id:
        network, subnet = _neutron_network(tx, server)
        assert subnet
        if not addresses_in(subnet, found):
            raise Invalid(
                f"The server has no address in the share network's subnet, {subnet.cidr}."
            )
        needing_ports = addresses_needing_ports(tx, subnet, found)
    else:
        return None, []
    ports = unused_ports_by_address(tx, network.id, needing_ports)
    if missing := [ip for ip in needing_ports if ip not in ports]:
        raise Invalid(
            f"No unused port with the device owner {PORT_OWNER} on network {network.id} has the "
            f"address {', '.join(missing)}. Create one, or use `skerry adopt --apply`."
        )
    others = SERVERS.all(tx, SERVERS.c.id != server.id, network_id=network.id)
    if taken := {ip for other in others for ip in other.addresses} & {*found.addresses}:
        raise Conflict(f"Another share server has the address {', '.join(sorted(taken))}.")
    return network, list({port.id: port for port in ports.values()}.values())


def addresses_in(subnet: neutron.Subnet, found: ServerInfo) -> list[str]:
    return [ip for ip in found.addresses if ip_address(ip) in ip_network(subnet.cidr)]


def addresses_needing_ports(
    tx: Transaction, subnet: neutron.Subnet, found: ServerInfo
) -> list[str]:
    """A machine may be on other networks too, and may be a guest that has a port already."""
    plugged = neutron.PORTS.all(tx, network_id=subnet.network_id, bound=True)
    held = neutron.ADDRESSES.grouped(tx, "port_id", (port.id for port in plugged))
    in_use = {address.ip for own in held.values() for address in own}
    return [ip for ip in addresses_in(subnet, found) if ip not in in_use]


def unused_ports_by_address(
    tx: Transaction, network_id: str, addresses: Sequence[str]
) -> dict[str, neutron.Port]:
    """Return the ports with these addresses that a server which is being managed could take."""
    spare = neutron.PORTS.all(tx, network_id=network_id, device_owner=PORT_OWNER, bound=False)
    held = neutron.ADDRESSES.grouped(tx, "port_id", (port.id for port in spare))
    return {a.ip: port for port in spare for a in held[port.id] if a.ip in addresses}


def server_interface(service: ShareService, tx: Transaction, server: ShareServer) -> Interface:
    if (standalone := service.backend(server.backend).settings.standalone) is None:
        return bindings.plugs(tx, server.id)[0].interface
    prefix = ip_network(standalone.cidr).prefixlen
    gateways = [standalone.gateway] if standalone.gateway else []
    return Interface([f"{ip}/{prefix}" for ip in server.addresses], gateways)


def _neutron_network(
    tx: Transaction, server: ShareServer
) -> tuple[neutron.Network, neutron.Subnet | None]:
    """Return the Neutron network and subnet of a server. A hidden one is on the public network.

    As in Manila, the Neutron ids that a share network names are not checked until a server needs
    them.
    """
    if server.subnet_id is None:
        return public_network(tx), None
    named, tenant = SUBNETS.get(tx, server.subnet_id), Caller(project_id=server.project_id)
    if not (named.neutron_net_id and named.neutron_subnet_id):
        raise Invalid("The share network names no Neutron network and subnet.")
    network = ownership.get(tx, tenant, neutron.NETWORKS, named.neutron_net_id)
    subnet = ownership.get(tx, tenant, neutron.SUBNETS, named.neutron_subnet_id)
    if subnet.network_id != network.id:
        raise Invalid(f"Subnet {subnet.id} is not part of network {network.id}.")
    return network, subnet


def _store_addresses(
    service: ShareService,
    tx: Transaction,
    server: ShareServer,
    network: neutron.Network,
    addresses: Sequence[str],
) -> None:
    """Store a server's addresses, and show in its share network's subnet what it was built on."""
    SERVERS.update(tx, server, network_id=network.id, addresses=list(addresses))
    if server.subnet_id is None:
        return
    if standalone := service.backend(server.backend).settings.standalone:
        cidr, gateway = standalone.cidr, standalone.gateway
    else:
        subnet = _neutron_network(tx, server)[1]
        assert subnet
        cidr, gateway = subnet.cidr, subnet.gateway_ip
    addressing = {"cidr": cidr, "gateway": gateway, "ip_version": ip_network(cidr).version}
    SUBNETS.update(tx, SUBNETS.get(tx, server.subnet_id), mtu=network.mtu, **addressing)


def _free_address(tx: Transaction, standalone: StandaloneRange, network: neutron.Network) -> str:
    first, last = ip_address(standalone.first), ip_address(standalone.last)
    subnets = neutron.SUBNETS.all(tx, network_id=network.id, ip_version=first.version)
    for start, end in (pool for subnet in subnets for pool in subnet.allocation_pools):
        if int(ip_address(start)) <= int(last) and int(first) <= int(ip_address(end)):
            raise Conflict(
                f"The back end's standalone range overlaps {start}-{end}, from which network "
                f"{network.id} gives addresses to ports."
            )
    taken = {ip for server in SERVERS.all(tx, network_id=network.id) for ip in server.addresses}
    taken |= {standalone.gateway or "", *bindings.addresses_on(tx, network.id)}
    for offset in range(int(last) - int(first) + 1):
        if (ip := str(first + offset)) not in taken:
            return ip
    raise Conflict(f"No address is left in the back end's standalone range, {first}-{last}.")
