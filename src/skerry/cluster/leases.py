"""Leases, by which one node at a time runs a back end that several can reach.

Like a heartbeat, each change is one statement that does not wait for the write lock.
"""

from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from skerry.cluster.membership import NOW, up_nodes
from skerry.cluster.tables import LEASES
from skerry.core.database import Transaction

# A lease's number comes from the clock, so that it rises even after a database is restored.
_MILLISECONDS = sa.cast(sa.extract("epoch", sa.func.clock_timestamp()) * 1000, sa.BigInteger)


def acquire_lease(tx: Transaction, backend: str, node: str, timeout: float) -> None:
    """Take a lease that nobody holds, or whose holder is down."""
    first = {"id": backend, "created_at": NOW, "updated_at": NOW, "number": _MILLISECONDS}
    number = sa.func.greatest(LEASES.c.number + 1, _MILLISECONDS)
    tx.execute(
        insert(LEASES.sql)
        .values(**first, holder=node)
        .on_conflict_do_update(
            index_elements=["id"],
            set_={"holder": node, "number": number, "updated_at": NOW},
            where=LEASES.c.holder.not_in(up_nodes(timeout)),
        )
    )


def give_up_leases(tx: Transaction, node: str, keep: Sequence[str]) -> None:
    LEASES.delete_all(tx, LEASES.c.id.not_in(keep), holder=node)
