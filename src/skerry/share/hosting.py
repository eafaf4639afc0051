"""A share server on its network: its addresses, and bringing it up and down."""

from collections.abc import Collection, Container, Sequence
from ipaddress import ip_address, ip_network

from skerry.core.context import Caller
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Invalid
from skerry.host.interfaces import Interface
from skerry.network import bindings, networks, ownership
from skerry.network import tables as neutron
from skerry.network.drivers.protocol import Cable, NetworkDriver
from skerry.network.ports import FixedIp
from skerry.share.drivers.protocol import Hosting
from skerry.share.located import server_of
from skerry.share.service import ShareService
from skerry.share.settings import StandaloneRange
from skerry.share.tables import NETWORKS, SECURITY_SERVICES, SERVERS, SUBNETS, ShareServer

PORT_OWNER = "manila:share"


def allocate(service: ShareService, tx: Transaction, server: ShareServer) -> None:
    """Give a new server an address: from its back end's range, or with a Neutron port."""
    if server.network_id:
        return
    if standalone := service.backend(server.backend).settings.standalone:
        network = networks.find(tx, standalone.network)
        addresses = [_free_address(tx, standalone, network)]
    else:
        network, subnet = network_of(tx, server)
        # A plain share's port is the cloud's affair, and not the tenant's.
        device = bindings.Device(server.id, PORT_OWNER, (server if subnet else network).project_id)
        fixed_ips = [FixedIp(subnet_id=subnet.id)] if subnet else None
        port = bindings.make_port(service.network, tx, device, network.id, fixed_ips)
        addresses = bindings.plug(tx, port).interface.ips
    _store(service, tx, server, network, addresses)


def recognise(service: ShareService, tx: Transaction, server: ShareServer, found: Hosting) -> None:
    """Give an adopted server the ports that hold its addresses."""
    network, ports = require_fit(service, tx, server, found)
    for port in ports:
        bindings.take_port(tx, bindings.Device(server.id, PORT_OWNER, port.project_id), port)
    _store(service, tx, server, network, found.addresses)


def require_fit(
    service: ShareService, tx: Transaction, server: ShareServer, found: Hosting
) -> tuple[neutron.Network, list[neutron.Port]]:
    """Refuse a server that is not what its share network describes."""
    if (wanted := security_services(tx, server)) != sorted(found.security_services):
        raise Invalid(
            f"The server authenticates with {', '.join(found.security_services) or 'nothing'}, and "
            f"the share network's security services are {', '.join(wanted) or 'none'}."
        )
    standalone = service.backend(server.backend).settings.standalone
    network = networks.find(tx, standalone.network) if standalone else network_of(tx, server)[0]
    ports = {} if standalone else ports_by_address(tx, network.id, found.addresses)
    if missing := [ip for ip in found.addresses if not standalone and ip not in ports]:
        raise Invalid(
            f"No unused port with the device owner {PORT_OWNER} on network {network.id} has the "
            f"address {', '.join(missing)}. Create one, or use `skerry adopt --apply`."
        )
    others = SERVERS.all(tx, SERVERS.c.id != server.id, network_id=network.id)
    if taken := {ip for other in others for ip in other.addresses} & {*found.addresses}:
        raise Conflict(f"Another share server has the address {', '.join(sorted(taken))}.")
    return network, list({port.id: port for port in ports.values()}.values())


def require_plugged(service: ShareService, backend: str, found: Hosting, network_id: str) -> None:
    if not is_plugged_into(cables(service, backend), found, network_id):
        raise Invalid(
            f"The namespace {found.namespace} is not plugged into network {network_id}. "
            "`skerry net link` does that."
        )


def cables(service: ShareService, backend: str) -> Collection[Cable]:
    return _network_of(service, backend).cables()


def is_plugged_into(cables: Container[Cable], found: Hosting, network_id: str) -> bool:
    """A server that does not run on its back end's node is taken to be."""
    return not found.namespace or Cable(found.namespace, network_id) in cables


def ports_by_address(
    tx: Transaction, network_id: str, addresses: Sequence[str]
) -> dict[str, neutron.Port]:
    """Return the ports that an adopted server could take."""
    spare = neutron.PORTS.all(tx, network_id=network_id, device_owner=PORT_OWNER, bound=False)
    held = neutron.ADDRESSES.grouped(tx, "port_id", (port.id for port in spare))
    return {a.ip: port for port in spare for a in held[port.id] if a.ip in addresses}


def network_of(
    tx: Transaction, server: ShareServer
) -> tuple[neutron.Network, neutron.Subnet | None]:
    """A share network's Neutron ids are checked only now, as OpenStack does."""
    if server.subnet_id is None:
        return networks.public(tx), None
    named, tenant = SUBNETS.get(tx, server.subnet_id), Caller(project_id=server.project_id)
    if not (named.neutron_net_id and named.neutron_subnet_id):
        raise Invalid("The share network names no Neutron network and subnet.")
    network = ownership.get(tx, tenant, neutron.NETWORKS, named.neutron_net_id)
    subnet = ownership.get(tx, tenant, neutron.SUBNETS, named.neutron_subnet_id)
    if subnet.network_id != network.id:
        raise Invalid(f"Subnet {subnet.id} is not part of network {network.id}.")
    return network, subnet


def security_services(tx: Transaction, server: ShareServer) -> list[str]:
    if server.share_network_id is None:
        return []
    attached = NETWORKS.get(tx, server.share_network_id).security_service_ids
    return sorted(SECURITY_SERVICES.get(tx, each).type for each in attached)


def interface(service: ShareService, tx: Transaction, server: ShareServer) -> Interface:
    if (standalone := service.backend(server.backend).settings.standalone) is None:
        return bindings.plugs(tx, server.id)[0].interface
    prefix = ip_network(standalone.cidr).prefixlen
    gateways = [standalone.gateway] if standalone.gateway else []
    return Interface([f"{ip}/{prefix}" for ip in server.addresses], gateways)


def connect(service: ShareService, server: ShareServer) -> None:
    if cable := _cable(service, server):
        with service.db.read() as tx:
            mtu = neutron.NETWORKS.get(tx, cable.network_id).mtu
        _network_of(service, server.backend).connect(cable, mtu)


def disconnect(service: ShareService, server: ShareServer) -> None:
    if cable := _cable(service, server):
        _network_of(service, server.backend).disconnect(cable)


def bring_up(service: ShareService, server: ShareServer) -> None:
    connect(service, server)
    service.backend(server.backend).usable().start_server(server_of(server))


def take_down(service: ShareService, server: ShareServer) -> None:
    disconnect(service, server)
    service.backend(server.backend).usable().stop_server(server_of(server))


def _network_of(service: ShareService, backend: str) -> NetworkDriver:
    return service.network.driver_on(service.backend(backend).node)


def _cable(service: ShareService, server: ShareServer) -> Cable | None:
    namespace = service.backend(server.backend).usable().namespace(server_of(server))
    return Cable(namespace, server.network_id) if namespace and server.network_id else None


def _store(
    service: ShareService,
    tx: Transaction,
    server: ShareServer,
    network: neutron.Network,
    addresses: Sequence[str],
) -> None:
    SERVERS.update(tx, server, network_id=network.id, addresses=list(addresses))
    if server.subnet_id is None:
        return
    if standalone := service.backend(server.backend).settings.standalone:
        cidr, gateway = standalone.cidr, standalone.gateway
    else:
        subnet = network_of(tx, server)[1]
        assert subnet
        cidr, gateway = subnet.cidr, subnet.gateway_ip
    learnt = {"cidr": cidr, "gateway": gateway, "ip_version": ip_network(cidr).version}
    SUBNETS.update(tx, SUBNETS.get(tx, server.subnet_id), mtu=network.mtu, **learnt)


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
