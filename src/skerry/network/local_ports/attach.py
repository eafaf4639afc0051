"""`skerry net attach`: a port for this machine itself, until the operator detaches it."""

from skerry.core.errors import Conflict, DriverError, NotFound
from skerry.core.table import stable_id
from skerry.network import sync
from skerry.network.driver_values import ATTACHED
from skerry.network.networks.records import find_network
from skerry.network.ports import bindings
from skerry.network.ports.ip_allocation import FixedIp
from skerry.network.service import NetworkService
from skerry.network.tables import Network


def attach_machine(service: NetworkService, reference: str, ip: str | None) -> list[str]:
    """Return the addresses that this machine has on the network with this name or id."""
    with service.db.write() as tx:
        network = find_network(tx, reference)
        device = bindings.Device(
            _device_id(service, network), ATTACHED, network.project_id, service.cluster.name
        )
        if is_new := not bindings.ports_of(tx, device.id):
            fixed_ips = [FixedIp(ip_address=ip)] if ip else None
            bindings.make_port(service, tx, device, network.id, fixed_ips)
        (plug,) = bindings.plugs(tx, device.id)
        if ip and not is_new and ip not in plug.interface.ips:
            raise Conflict(f"This machine already has {plug.interface.ips[0]} there. Detach first.")
    sync.synchronise(service)
    if failure := service.failures.get(device.id):
        if is_new:
            detach_machine(service, network.id, running=True)
        raise DriverError(failure)
    return list(plug.interface.addresses)


def detach_machine(service: NetworkService, reference: str, *, running: bool) -> None:
    with service.db.write() as tx:
        device_id = _device_id(service, find_network(tx, reference))
        if not bindings.ports_of(tx, device_id):
            raise NotFound(f"This machine is not attached to '{reference}'.")
        bindings.release(tx, device_id)
    if running:
        sync.synchronise(service)


def _device_id(service: NetworkService, network: Network) -> str:
    return stable_id(f"{service.cluster.name} on {network.id}")
