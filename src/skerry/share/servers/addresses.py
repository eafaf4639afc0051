"""A share server's IP addresses: from Neutron ports, or from its back end's standalone range."""

from collections.abc import Sequence
from ipaddress import ip_address, ip_network
from itertools import combinations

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
from skerry.share.servers.plug import further_ports
from skerry.share.servers.security_services import require_same_services
from skerry.share.service import ShareService
from skerry.share.settings import StandaloneRange
from skerry.share.tables import SERVERS, SUBNETS, ShareServer, ShareSubnet

PORT_OWNER = "manila:share"


def allocate_addresses(service: ShareService, tx: Transaction, server: ShareServer) -> None:
    """Give a new server an address on each subnet, unless an earlier run of the step did."""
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
    subnets = [SUBNETS.get(tx, subnet_id) for subnet_id in server.subnet_ids]
    if server.further_subnet_ids:
        require_usable_together(tx, subnets)
    for named in subnets[1:]:
        allocate_further_port(service, tx, server, named)


def allocate_further_port(
    service: ShareService, tx: Transaction, server: ShareServer, named: ShareSubnet
) -> None:
    network, subnet = neutron_subnet(tx, named)
    device = bindings.Device(server.id, PORT_OWNER, server.project_id)
    bindings.make_port(service.network, tx, device, network.id, [FixedIp(subnet_id=subnet.id)])
    _show_addressing(tx, named, network, subnet.cidr, subnet.gateway_ip)


def require_usable_together(tx: Transaction, named: Sequence[ShareSubnet]) -> None:
    """Refuse subnets that Neutron lacks, or whose clients one server could not tell apart."""
    for subnet, other in combinations([neutron_subnet(tx, each)[1] for each in named], 2):
        if other.id != subnet.id and ip_network(other.cidr).overlaps(ip_network(subnet.cidr)):
            raise Invalid(
                f"One share server cannot be on both {subnet.cidr} and {other.cidr} (subnets "
                f"{subnet.id} and {other.id}), because an access rule would admit clients of both."
            )


def hand_over_addresses(tx: Transaction, source: ShareServer, destination: ShareServer) -> None:
    """Give an unplugged server's ports to one whose subnets name the same Neutron subnets."""
    bindings.hand_over_ports(tx, source.id, destination.id)
    SERVERS.update(tx, destination, network_id=source.network_id, addresses=source.addresses)
    SERVERS.update(tx, source, network_id=None, addresses=[])
    for named in (SUBNETS.get(tx, subnet_id) for subnet_id in destination.subnet_ids):
        network, subnet = neutron_subnet(tx, named)
        _show_addressing(tx, named, network, subnet.cidr, subnet.gateway_ip)


def adopt_addresses(
    service: ShareService, tx: Transaction, server: ShareServer, found: ServerInfo
) -> None:
    """Give a server that is being managed the existing ports that hold its addresses."""
    network, ports = require_matching_network(service, tx, server, found)
    for port in ports:
        bindings.take_over_port(tx, bindings.Device(server.id, PORT_OWNER, port.project_id), port)
    if network:
        first = found.addresses[: len(found.addresses) - len(server.further_subnet_ids)]
        _store_addresses(service, tx, server, network, first)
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
    if server.further_subnet_ids:
        return network, _port_on_each_subnet(tx, server, found)
    ports = _require_ports(tx, network.id, needing_ports)
    others = SERVERS.all(tx, SERVERS.c.id != server.id, network_id=network.id)
    if taken := {ip for other in others for ip in other.addresses} & {*found.addresses}:
        raise Conflict(f"Another share server has the address {', '.join(sorted(taken))}.")
    return network, list({port.id: port for port in ports.values()}.values())


def _port_on_each_subnet(
    tx: Transaction, server: ShareServer, found: ServerInfo
) -> list[neutron.Port]:
    subnets = [neutron_subnet(tx, SUBNETS.get(tx, each))[1] for each in server.subnet_ids]
    pairs = list(zip(subnets, found.addresses, strict=False))
    if len(subnets) != len(found.addresses) or any(
        ip not in addresses_in(subnet, found) for subnet, ip in pairs
    ):
        raise Invalid(
            f"The server must have one address in each of {', '.join(s.cidr for s in subnets)}, "
            f"in that order, and has {', '.join(found.addresses)}."
        )
    return [_require_ports(tx, subnet.network_id, [ip])[ip] for subnet, ip in pairs]


def _require_ports(
    tx: Transaction, network_id: str, addresses: Sequence[str]
) -> dict[str, neutron.Port]:
    ports = unused_ports_by_address(tx, network_id, addresses)
    if missing := [ip for ip in addresses if ip not in ports]:
        raise Invalid(
            f"No unused port with the device owner {PORT_OWNER} on network {network_id} has the "
            f"address {', '.join(missing)}. Create one, or use `skerry adopt --apply`."
        )
    return ports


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


def further_interfaces(tx: Transaction, server: ShareServer) -> list[Interface]:
    return [bindings.plug(tx, port).interface for port in further_ports(tx, server)]


def _neutron_network(
    tx: Transaction, server: ShareServer
) -> tuple[neutron.Network, neutron.Subnet | None]:
    """Return a server's first Neutron network and subnet. A hidden one is on the public network."""
    if server.subnet_id is None:
        return public_network(tx), None
    return neutron_subnet(tx, SUBNETS.get(tx, server.subnet_id))


def neutron_subnet(tx: Transaction, named: ShareSubnet) -> tuple[neutron.Network, neutron.Subnet]:
    """Look up what a subnet names. As in Manila, that is not done until a server needs it."""
    tenant = Caller(project_id=named.project_id)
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
    _show_addressing(tx, SUBNETS.get(tx, server.subnet_id), network, cidr, gateway)


def _show_addressing(
    tx: Transaction, named: ShareSubnet, network: neutron.Network, cidr: str, gateway: str | None
) -> None:
    version = ip_network(cidr).version
    SUBNETS.update(tx, named, mtu=network.mtu, cidr=cidr, gateway=gateway, ip_version=version)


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
