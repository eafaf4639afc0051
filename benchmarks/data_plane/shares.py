"""File servers, through Skerry's API."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks import clouds, timing
from benchmarks.data_plane import filers
from benchmarks.data_plane.statuses import await_status
from skerry.cli import loading
from skerry.host import namespaces
from skerry.host.machine import Machine
from skerry.network.local_ports.exec import exec_namespace
from skerry.node.credentials import ADMIN_CLOUD
from tests.network.factories import make_subnet
from tests.share import factories
from tests.support.scenarios import id_in


@contextmanager
def through_skerry(skerry: clouds.Skerry) -> Iterator["Shares"]:
    subnet = make_subnet(skerry.user())
    with (
        loading.existing(skerry.state.path) as cloud,
        exec_namespace(cloud.network, subnet["network_id"], None) as namespace,
    ):
        yield Shares(skerry, subnet, filers.FileClient(namespace))


class Shares:
    def __init__(self, skerry: clouds.Skerry, subnet: object, client: filers.FileClient) -> None:
        self.client = client
        self._skerry, self._user, self._subnet = skerry, skerry.user(), subnet
        self._place: dict[str, str] = {}
        self._count = 0
        self._share = self._snapshot = self._export = ""

    def new_server(self) -> None:
        self._place, self._count = factories.isolated(self._user, self._subnet), 0

    def add_share(self, *, allowed: bool) -> str:
        self._share, self._count = self._make(size=2), self._count + 1
        if allowed:
            self.allow()
        self._export = factories.export_of(self._user, self._share)
        return self._export

    def allow(self) -> None:
        rule = factories.request_rule(self._user, self._share, self.client.ip)
        await_status(self._user, rule, "active")

    def fill_to(self, shares: int) -> None:
        timing.in_parallel([partial(self._make, size=1)] * (shares - self._count), 4)
        self._count = shares

    def store(self, mib: int) -> None:
        self.add_share(allowed=True)
        filers.store_in(self._subvolume, mib)

    def read_stored(self) -> float:
        return self.client.read_stored(self._export)

    def write(self, mib: int) -> float:
        return self.client.write(self._export, self._subvolume, mib)

    def add_smb_share(self) -> None:
        self._share = self._make(size=2, share_proto="CIFS")
        self.allow()
        self._export = factories.export_of(self._user, self._share)

    def put(self, source: Path) -> float:
        return self.client.put(self._export, self._subvolume, source)

    def snapshot(self) -> None:
        self._snapshot = factories.request_snapshot(self._user, self._share)
        await_status(self._user, self._snapshot, "available")

    def clone(self) -> None:
        self._make(size=2, snapshot_id=id_in(self._snapshot))

    def memory(self) -> float:
        server_id = self._skerry.client(ADMIN_CLOUD).get(self._share)["share_server_id"]
        names = namespaces.names(Machine(self._skerry.state.path).tag)
        (namespace,) = [name for name in names if name.endswith(server_id)]
        return filers.memory_of(namespace)

    @property
    def _subvolume(self) -> Path:
        name = self._export.replace("\\", "/").rpartition("/")[2]
        (subvolume,) = self._skerry.state.path.glob(f"shares/*/servers/*/disks/*/*/{name}")
        return subvolume

    def _make(self, **fields: object) -> str:
        share = factories.request_share(self._user, **self._place, **fields)
        await_status(self._user, share, "available")
        return share
