"""The columns and indexes that volumes and shares have in common."""

from skerry.core import counters
from skerry.core.counters import Account
from skerry.core.database import Transaction
from skerry.core.lifecycle import Resource

# The indexes that keep a page as quick among many rows as among few: a project's, everyone's, and
# those with one name. The last finds the rows that operations hold.
LISTED = (
    ("project_id", "created_at", "id"),
    ("created_at", "id"),
    ("name", "project_id", "created_at", "id"),
    "operation_id",
)


class Stored(Resource, frozen=True, kw_only=True):
    """A volume or a share."""

    user_id: str
    name: str | None
    description: str | None
    metadata: dict[str, str]
    size: int  # GiB.
    type_id: str
    zone: str | None
    pool: str | None = None  # "alpha#pool1". None while nothing of it is on a back end.


def pool_account(service: str, pool: str) -> Account:
    return Account(f"pool:{pool}", f"{service}.gigabytes")


def provisioned_by_pool(tx: Transaction, service: str) -> dict[str, int]:
    """Return the GiB that rows take of each pool. An empty pool is left out."""
    return counters.read_kind(tx, "pool", pool_account(service, "").resource)
