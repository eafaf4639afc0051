"""Plugging a share server's network namespace into its Neutron network, and unplugging it."""

from collections.abc import Collection, Container

from skerry.network import tables as neutron
from skerry.network.drivers.protocol import Cable, NetworkDriver
from skerry.share.driver_values import driver_server
from skerry.share.drivers.protocol import ServerInfo
from skerry.share.service import ShareService
from skerry.share.tables import ShareServer


def plug_server(service: ShareService, server: ShareServer) -> None:
    if cable := _cable(service, server):
        with service.db.read() as tx:
            mtu = neutron.NETWORKS.get(tx, cable.network_id).mtu
        _network_driver(service, server.backend).connect(cable, mtu)


def unplug_server(service: ShareService, server: ShareServer) -> None:
    if cable := _cable(service, server):
        _network_driver(service, server.backend).disconnect(cable)


def cables_on(service: ShareService, backend: str) -> Collection[Cable]:
    """Return which namespaces are plugged into which networks, on a back end's node."""
    return _network_driver(service, backend).cables()


def is_plugged_into(plugged: Container[Cable], found: ServerInfo, network_id: str) -> bool:
    """Return whether a server is on a network. One on another machine is assumed to be."""
    return not found.namespace or Cable(found.namespace, network_id) in plugged


def _network_driver(service: ShareService, backend: str) -> NetworkDriver:
    return service.network.driver_on(service.backend(backend).node)


def _cable(service: ShareService, server: ShareServer) -> Cable | None:
    namespace = service.backend(server.backend).usable().namespace(driver_server(server))
    return Cable(namespace, server.network_id) if namespace and server.network_id else None
