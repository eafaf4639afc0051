"""Start-up, periodic tasks, shut-down and audit of the network service."""

from collections.abc import Iterable, Iterator
from functools import partial

from skerry.core.backend import require_configured
from skerry.core.context import Caller, Context
from skerry.core.database import Transaction
from skerry.core.inventory import Claim, Item
from skerry.core.periodic import Task
from skerry.core.service_hooks import ServiceHooks
from skerry.host.machine import file_lock
from skerry.network import driver_values, metadata_clients, sync
from skerry.network.drivers.protocol import CONNECTOR
from skerry.network.local_ports.exec import exec_devices, release_exec_device
from skerry.network.networks.records import new_network_id
from skerry.network.ports import bindings
from skerry.network.service import NetworkService
from skerry.network.subnets.records import NewSubnet, create_subnet
from skerry.network.tables import NETWORKS, PORTS, Network


class NetworkHooks(ServiceHooks[NetworkService]):
    def seed(self, tx: Transaction, admin_project_id: str) -> None:
        public = Network(
            id=new_network_id(tx),
            project_id=admin_project_id,
            name="public",
            shared=True,
            external=True,
            is_public=True,
        )
        NETWORKS.insert(tx, public)
        cidr = self.service.settings.public_cidr
        subnet = NewSubnet(name="public", network_id=public.id, cidr=cidr)
        create_subnet(Context(self.service, tx, Caller(project_id=admin_project_id)), subnet)

    def verify(self, tx: Transaction) -> None:
        in_use = [network.provider for network in NETWORKS.all(tx) if network.provider]
        if self.service.cluster.is_oldest:
            require_configured("network provider", in_use, self.service.settings.providers)

    def start_up(self) -> None:
        self.service.metadata_server.start(partial(metadata_clients.identify, self.service))
        self.run_tasks()

    def tasks(self) -> Iterator[Task]:
        if not self.service.backend.blockers:
            yield Task("bring the networks in step with their records", self._synchronise)
            yield Task("restart the networks' daemons", self.service.backend.driver.repair)

    def shut_down(self) -> Iterable[str]:
        self.close()
        if self.service.backend.blockers:
            return ()
        with self.service.db.read() as tx:
            present = exec_devices(tx, self.service.cluster.name)
        for device_id in present:
            release_exec_device(self.service, device_id)
        failures = self.service.backend.driver.sync_connectors([])
        self.service.backend.driver.repair()
        return failures.values()

    def claims(self, tx: Transaction, *, running: bool) -> Iterator[Claim]:
        node = self.service.cluster.name
        yield from ((port.id, None) for port in PORTS.all(tx, PORTS.c.node != node))
        for device_id, alive in exec_devices(tx, node).items():
            if alive:
                yield from bindings.claims(tx, device_id, plugged=None)
        for port in PORTS.all(tx, PORTS.c.device_owner.in_(driver_values.OWN_DEVICES), bound=True):
            yield port.id, {bindings.BOUND_PORT}
        for _, connector in driver_values.connectors(self.service, tx) if running else ():
            yield connector.id, {CONNECTOR}
            yield from ((network_id, None) for network_id in connector.network_ids)

    def mark_lost(self, tx: Transaction, node: str) -> None:
        for device_id in {port.device_id for port in PORTS.all(tx, node=node)}:
            bindings.release(tx, device_id)

    def close(self) -> None:
        self.service.metadata_server.stop()

    def inventory(self) -> Iterator[Item]:
        with file_lock(self.service.lock):  # Let a change that is being put in force finish.
            yield from list(self.service.backend.driver.inventory())
        with self.service.db.read() as tx:
            for port in PORTS.all(tx, bound=True):
                yield Item(port.id, bindings.BOUND_PORT)

    def _synchronise(self) -> None:
        with self.service.db.read() as tx:
            present = exec_devices(tx, self.service.cluster.name)
        for device_id, alive in present.items():
            if not alive:
                release_exec_device(self.service, device_id)
        sync.synchronise(self.service)
