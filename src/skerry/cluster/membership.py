"""The rows of nodes: joining, heartbeats, being down and being removed.

Heartbeats do not wait for the write lock, which a node that has just been cut off may hold. Each is
one statement, on a connection of its own.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import sqlalchemy as sa

from skerry.cluster.tables import LEASES, NODES, Lease, Node
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Invalid, NotFound
from skerry.core.fields import Json

# The notification for a changed roster. A node's name instead means that it has new work.
EVERYONE = "*"

NOW = sa.func.timezone("utc", sa.func.clock_timestamp(), type_=sa.DateTime)


class Roster(NamedTuple):
    nodes: Mapping[str, Node]  # Oldest first.
    up: frozenset[str]
    leases: Mapping[str, Lease]


def register(tx: Transaction, node: Node, *, has_state: bool) -> None:
    """Add a node or update its row, unless it cannot be part of this cloud."""
    known = NODES.find(tx, node.id)
    if known and known.removed:
        raise Conflict(
            f"The node {node.id} was removed from this cloud. "
            "Join under another name, with an empty state directory."
        )
    if known and known.offers and not has_state:
        raise Conflict(
            f"The node {node.id} has its data in another state directory. Choose another name "
            "with --node, or bring that data here and use `skerry restore`."
        )
    for other in NODES.all(tx, NODES.c.id != node.id, removed=False):
        if node.address is None:
            raise Invalid(f"The database has the node {other.id}, so this one needs --advertise.")
        if other.address is None:
            raise Invalid(f"The node {other.id} runs alone. Start it with --advertise first.")
        if other.simulated != node.simulated:
            flag = "with" if other.simulated else "without"
            raise Invalid(f"The node {other.id} runs {flag} --simulate, and so must this one.")
    if known:
        NODES.update(
            tx,
            known,
            address=node.address,
            version=node.version,
            rpc_version=node.rpc_version,
            operations=node.operations,
            halted=False,
        )
    else:
        NODES.insert(tx, node)


def remove(tx: Transaction, name: str, timeout: float) -> None:
    if (node := NODES.first(tx, id=name, removed=False)) is None:
        known = ", ".join(each.id for each in NODES.all(tx, removed=False))
        raise NotFound(f"There is no node '{name}'. The nodes are: {known}.")
    if name in read(tx, timeout).up:
        raise Conflict(f"The node {name} is up. Stop it, and wait until it shows as down.")
    NODES.update(tx, node, removed=True)
    tx.announce(EVERYONE)


def mark_down(tx: Transaction, name: str) -> None:
    """Make a node count as down at once, so that it is given no more work."""
    NODES.update(tx, NODES.get(tx, name), beat_at=datetime.min)
    tx.announce(EVERYONE)


def mark_halted(tx: Transaction, name: str) -> None:
    NODES.update(tx, NODES.get(tx, name), halted=True)


def set_fenced(tx: Transaction, name: str, *, fenced: bool) -> None:
    if (node := NODES.get(tx, name)).fenced != fenced:
        NODES.update(tx, node, fenced=fenced)
        tx.announce(EVERYONE)


def read(tx: Transaction, timeout: float) -> Roster:
    leases = {lease.id: lease for lease in LEASES.all(tx)}
    return Roster({node.id: node for node in NODES.all(tx)}, names_up(tx, timeout), leases)


def names_up(tx: Transaction, timeout: float) -> frozenset[str]:
    """Return the nodes with a recent heartbeat. This works on every format of the database."""
    return frozenset(tx.execute(up_nodes(timeout)).scalars())


def beat(tx: Transaction, name: str, offers: Sequence[Json]) -> None:
    own = sa.update(NODES.sql).where(NODES.c.id == name, ~NODES.c.fenced)
    tx.execute(own.values(beat_at=NOW, offers=offers))


def up_nodes(timeout: float) -> sa.Select[str]:
    recent = NODES.c.beat_at > NOW - timedelta(seconds=timeout)
    return sa.select(NODES.c.id).where(recent, ~NODES.c.removed)
