"""What the network service does when a node starts, runs, is audited and stops."""

from collections.abc import Iterable, Iterator
from functools import partial

from skerry.core.backend import require_configured
from skerry.core.context import Caller, Context
from skerry.core.database import Transaction
from skerry.core.inventory import Claim, Item
from skerry.core.periodic import Task
from skerry.core.service_hooks import ServiceHooks
from skerry.network import audit, metadata_clients, periodic, sharing
from skerry.network.local_ports.exec import exec_devices, release_exec_device
from skerry.network.networks.records import new_network_id
from skerry.network.ownership import EXTERNAL, SHARED
from skerry.network.ports import bindings
from skerry.network.service import NetworkService
from skerry.network.subnets.records import NewSubnet, create_subnet
from skerry.network.tables import NETWORKS, PORTS, RBAC_POLICIES, Network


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
        for action in (SHARED, EXTERNAL):
            RBAC_POLICIES.insert(tx, sharing.for_everyone("network", public, action))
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
        return periodic.tasks(self.service)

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
        return audit.claims(self.service, tx, running=running)

    def mark_lost(self, tx: Transaction, node: str) -> None:
        for device_id in {port.device_id for port in PORTS.all(tx, node=node)}:
            bindings.release(tx, device_id)

    def close(self) -> None:
        self.service.metadata_server.stop()

    def inventory(self) -> Iterator[Item]:
        return audit.inventory(self.service)
