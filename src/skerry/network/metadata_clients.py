"""Finding the guest that a request for metadata comes from."""

from functools import partial

from skerry.network.metadata_server import Client
from skerry.network.service import NetworkService
from skerry.network.tables import ADDRESSES, PORTS, SUBNETS


def identify(service: NetworkService, network_id: str, address: str) -> Client | None:
    """Return the guest that has an address, if the rows and the driver agree on its port.

    They differ while an address moves from one port to another.
    """
    with service.db.read() as tx:
        subnet_ids = {subnet.id for subnet in SUBNETS.all(tx, network_id=network_id)}
        held = ADDRESSES.first(tx, ip=address, subnet_id=subnet_ids)
        port = PORTS.first(tx, id=held.port_id, bound=True) if held else None
    if port and service.backend.driver.is_sole_sender(port.id, address):
        return Client(port.project_id, partial(service.devices.respond, port.device_id))
    return None
