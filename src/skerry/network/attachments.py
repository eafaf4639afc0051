"""This machine as a host on a network, until the operator takes that back."""

from skerry.core.errors import Conflict, DriverError, NotFound
from skerry.core.table import stable_id
from skerry.network import bindings, networks, wiring
from skerry.network.plans import ATTACHED
from skerry.network.ports import FixedIp
from skerry.network.service import NetworkService
from skerry.network.tables import Network


def attach(service: NetworkService, reference: str, ip: str | None) -> list[str]:
    """Return the addresses that this machine has on the network with this name or id."""
    with service.db.write() as tx:
        network = networks.find(tx, reference)
        device = bindings.Device(
            _device_id(service, network), ATTACHED, network.project_id, service.cluster.name
        )
        if is_new := not bindings.of(tx, device.id):
            fixed_ips = [FixedIp(ip_address=ip)] if ip else None
            bindings.make_port(service, tx, device, network.id, fixed_ips)
        (plug,) = bindings.plugs(tx, device.id)
        if ip and not is_new and ip not in plug.interface.ips:
            raise Conflict(f"This machine already has {plug.interface.ips[0]} there. Detach first.")
    wiring.synchronise(service)
    if trouble := service.troubles.get(device.id):
        if is_new:
            detach(service, network.id, running=True)
        raise DriverError(trouble)
    return list(plug.interface.addresses)


def detach(service: NetworkService, reference: str, *, running: bool) -> None:
    with service.db.write() as tx:
        device_id = _device_id(service, networks.find(tx, reference))
        if not bindings.of(tx, device_id):
            raise NotFound(f"This machine is not attached to '{reference}'.")
        bindings.release(tx, device_id)
    if running:
        wiring.synchronise(service)


def _device_id(service: NetworkService, network: Network) -> str:
    return stable_id(f"{service.cluster.name} on {network.id}")
