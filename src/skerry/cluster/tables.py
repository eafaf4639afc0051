from datetime import datetime

from skerry.core.fields import Json
from skerry.core.table import Record, Table


class Node(Record, frozen=True, kw_only=True):
    """The id is its name."""

    address: str | None  # "HOST:PORT". None if it runs alone.
    version: str
    simulated: bool
    offers: list[Json] = []  # Its back ends, as other nodes need to know them.
    beat_at: datetime = datetime.min  # By the database's clock, so the nodes' need not agree.
    removed: bool = False


class Lease(Record, frozen=True, kw_only=True):
    """The right to run a shared back end, whose name is the id, while the holder beats."""

    holder: str
    number: int  # It rises with each holder.


class Key(Record, frozen=True, kw_only=True):
    pem: str


NODES = Table("nodes", Node, "node")
LEASES = Table("leases", Lease, "lease")
KEYS = Table("cluster_keys", Key, "cluster key")
