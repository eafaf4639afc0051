from collections.abc import Iterable, Iterator

from skerry.core.caretaker import Caretaker
from skerry.core.context import Caller, Context
from skerry.core.database import Transaction
from skerry.core.inventory import Claim, Item
from skerry.network import bindings, subnets, visitors
from skerry.network.service import NetworkService
from skerry.network.tables import NETWORKS, PORTS, ROUTERS, Network


class NetworkCaretaker(Caretaker[NetworkService]):
    def seed(self, tx: Transaction, admin_project_id: str) -> None:
        public = Network(project_id=admin_project_id, name="public", shared=True, is_public=True)
        NETWORKS.insert(tx, public)
        cidr = self.service.settings.public_cidr
        subnet = subnets.NewSubnet(name="public", network_id=public.id, cidr=cidr)
        subnets.create(Context(self.service, tx, Caller(project_id=admin_project_id)), subnet)

    def restore(self) -> None:
        self.tend()

    def tend(self) -> None:
        if self.service.backend.gaps:
            return
        with self.service.db.read() as tx:
            present = visitors.present(tx)
        for device_id, alive in present.items():
            if not alive:
                visitors.dismiss(self.service, device_id)
        self.service.backend.driver.mend()

    def halt(self) -> Iterable[str]:
        with self.service.db.read() as tx:
            present = visitors.present(tx)
        for device_id in present:
            visitors.dismiss(self.service, device_id)
        self.tend()
        return ()

    def claims(self, tx: Transaction, *, running: bool) -> Iterator[Claim]:
        for router in ROUTERS.all(tx):
            yield from bindings.claims(tx, router.id, plugged=False)
        for device_id, alive in visitors.present(tx).items():
            if alive:
                yield from bindings.claims(tx, device_id, plugged=None)

    def inventory(self) -> Iterator[Item]:
        yield from self.service.backend.driver.inventory()
        with self.service.db.read() as tx:
            for port in PORTS.all(tx, bound=True):
                yield Item(port.id, bindings.BOUND_PORT)
