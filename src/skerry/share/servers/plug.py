"""Plugging a share server's network namespace into its Neutron networks, and unplugging it."""

from collections.abc import Collection, Container

from skerry.core.database import Transaction
from skerry.network import tables as neutron
from skerry.network.drivers.protocol import Cable, NetworkDriver
from skerry.network.ports import bindings
from skerry.share.driver_values import driver_server
from skerry.share.drivers.protocol import ServerInfo
from skerry.share.service import ShareService
from skerry.share.tables import ShareServer


def plug_server(service: ShareService, server: ShareServer) -> None:
    for cable in _cables(service, server):
        with service.db.read() as tx:
            mtu = neutron.NETWORKS.get(tx, cable.network_id).mtu
        _network_driver(service, server.backend).connect(cable, mtu)


def unplug_server(service: ShareService, server: ShareServer, first_card: int = 0) -> None:
    for cable in _cables(service, server)[first_card:]:
        _network_driver(service, server.backend).disconnect(cable)


def network_ids_of(tx: Transaction, server: ShareServer) -> list[str]:
    """Return the network that each of a server's cards is on."""
    if server.network_id is None:
        return []
    return [server.network_id, *(port.network_id for port in further_ports(tx, server))]


def further_ports(tx: Transaction, server: ShareServer) -> list[neutron.Port]:
    """Return the port on each subnet but the first. An adopted server's one card may have many."""
    return bindings.ports_of(tx, server.id)[1:] if server.further_subnet_ids else []


def cables_on(service: ShareService, backend: str) -> Collection[Cable]:
    """Return which namespaces are plugged into which networks, on a back end's node."""
    return _network_driver(service, backend).cables()


def is_plugged_into(plugged: Container[Cable], found: ServerInfo, network_id: str) -> bool:
    """Return whether a server is on a network. One on another machine is assumed to be."""
    return not found.namespace or Cable(found.namespace, network_id) in plugged


def _network_driver(service: ShareService, backend: str) -> NetworkDriver:
    return service.network.driver_on(service.backend(backend).node)


def _cables(service: ShareService, server: ShareServer) -> list[Cable]:
    if not (namespace := service.backend(server.backend).usable().namespace(driver_server(server))):
        return []
    with service.db.read() as tx:
        network_ids = network_ids_of(tx, server)
    return [Cable(namespace, network_id, card) for card, network_id in enumerate(network_ids)]
