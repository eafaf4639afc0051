"""The rows of a cluster: its nodes, its leases and its key."""

from datetime import datetime

from skerry.core.fields import Json
from skerry.core.table import Record, Table


class Node(Record, frozen=True, kw_only=True):
    """One node of the cloud. Its id is its name."""

    address: str | None  # "HOST:PORT". None if it runs alone.
    version: str
    rpc_version: int = 0  # Format 1 had none.
    operations: list[str] = []  # The names of those that its release can run.
    simulated: bool
    offers: list[Json] = []  # Its back ends, as other nodes need to know them.
    # By the database's clock, so the nodes' clocks need not agree.
    beat_at: datetime = datetime.min
    removed: bool = False
    halted: bool = False  # `skerry down` has stopped its guests, and it has not started since.
    # It may have guests that were evacuated. Until it has ended them, it counts as down and the
    # other nodes drop its tenants' traffic.
    fenced: bool = False


class Lease(Record, frozen=True, kw_only=True):
    """The right to run a shared back end, while the holder is up. Its id names the back end."""

    holder: str
    number: int  # It rises with each holder.


class Key(Record, frozen=True, kw_only=True):
    pem: str


NODES = Table("nodes", Node, "node")
LEASES = Table("leases", Lease, "lease")
KEYS = Table("cluster_keys", Key, "cluster key")
