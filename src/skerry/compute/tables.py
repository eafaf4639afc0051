from datetime import datetime

from skerry.core import quota
from skerry.core.counters import Account, Charges
from skerry.core.lifecycle import Lifecycle, Resource
from skerry.core.table import Record, Table

RAM, VCPUS, DISK = "MiB of RAM", "vCPUs", "GiB of disk"


class Flavor(Record, frozen=True, kw_only=True):
    name: str
    ram: int  # MiB.
    vcpus: int
    disk: int  # GiB.


class Server(Resource, frozen=True, kw_only=True):
    user_id: str
    name: str
    metadata: dict[str, str]
    user_data: str | None  # In base64.
    flavor_id: str
    ram: int
    vcpus: int
    disk: int  # Of the local disk. It is 0 if the server boots from a volume.
    image_id: str | None  # Of the local disk.
    zone: str | None
    host: str | None = None  # None while nothing of it is on a host.
    interrupted_state: str = "building"  # Its state when the current operation began.
    launched_at: datetime | None = None
    shutdown_deadline: datetime | None = None

    @property
    def state(self) -> str:
        """Nova's `vm_state`, which an operation leaves as it is until it ends."""
        return self.interrupted_state if self.operation_id else self.status

    @property
    def needs(self) -> dict[str, int]:
        return {RAM: self.ram, VCPUS: self.vcpus, DISK: self.disk}


def host_account(host: str, unit: str) -> Account:
    return Account(f"host:{host}", f"compute.{unit}")


def _charges(server: Server) -> Charges:
    amounts = {"instances": 1, "cores": server.vcpus, "ram": server.ram}
    charges = quota.charge("compute", server.project_id, amounts)
    if server.host:
        charges |= {host_account(server.host, unit): n for unit, n in server.needs.items()}
    return charges


FLAVORS = Table("flavors", Flavor, "flavor", unique=["name"])
SERVERS = Table(
    "servers",
    Server,
    "server",
    indexes=["project_id created_at id", "operation_id", "status"],
    charges=_charges,
)
LIFECYCLE = Lifecycle(
    SERVERS,
    {
        "building": "active error deleting",
        "active": "powering-off deleting",
        "powering-off": "stopped error deleting",
        "stopped": "powering-on deleting",
        "powering-on": "active stopped deleting",
        "error": "powering-off deleting",
        "deleting": "error",
    },
)
