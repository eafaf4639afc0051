"""Share servers."""

from skerry.core.counters import Charges
from skerry.core.database import Transaction
from skerry.core.lifecycle import Resource
from skerry.core.table import Table
from skerry.share.tables.charges import pool_charges
from skerry.share.tables.networks import ShareSubnet


class ShareServer(Resource, frozen=True, kw_only=True):
    """A file server that exports shares on one network.

    A driver that serves from its own node needs a server even for shares without a share network.
    Each project gets a hidden one for those: it has no `share_network_id`, and the API never shows
    it.
    """

    backend: str
    identifier: str  # The back end's name for it.
    share_network_id: str | None = None
    subnet_id: str | None = None
    further_subnet_ids: list[str] = []  # For each it has a port and a card, in this order.
    new_subnet_id: str | None = None  # The last of those, while it is being added.
    is_imported: bool = False  # It was managed, and not created by Skerry.
    is_auto_deletable: bool = True
    is_built: bool = False  # Its back end has it, whatever its status says.
    network_id: str | None = None  # The network that it is plugged into, once it has addresses.
    addresses: list[str] = []
    details: dict[str, str] = {}
    driver_options: dict[str, str] = {}
    task_state: str | None = None  # The state of its latest migration.
    source_server_id: str | None = None  # The server that it is, or was, the destination of.
    # Another server serves its data: it is a migration's destination until the switch, or its
    # source after that.
    is_copy: bool = False
    pools: dict[str, str] = {}  # A destination's pool for each pool of its source, by name.
    reserved: dict[str, int] = {}  # The GiB that a copy takes in each pool.
    progress: int = 0  # The percentage that the first pass has copied to a destination.

    @property
    def in_doubt(self) -> bool:
        return super().in_doubt or self.is_copy

    @property
    def is_switching(self) -> bool:
        """Whether its migration is being completed, so that only that may stop and start it."""
        is_migrating = bool(self.operation_id) and self.status.startswith("server_migrating")
        return is_migrating and self.task_state == "migration_completing"

    @property
    def subnet_ids(self) -> list[str]:
        return [self.subnet_id, *self.further_subnet_ids] if self.subnet_id else []


def _server_charges(server: ShareServer) -> Charges:
    reserved = (pool_charges(pool, size) for pool, size in server.reserved.items())
    return {account: size for each in reserved for account, size in each.items()}


SERVERS = Table(
    "share_servers",
    ShareServer,
    "share server",
    indexes=["operation_id", "project_id"],
    references={"share_network_id": "share_networks", "subnet_id": "share_subnets"},
    charges=_server_charges,
)
IS_VISIBLE_SERVER = SERVERS.c.share_network_id.is_not(None)


def servers_on(tx: Transaction, subnet: ShareSubnet) -> list[ShareServer]:
    found = SERVERS.all(tx, share_network_id=subnet.share_network_id)
    return [server for server in found if subnet.id in server.subnet_ids]
