from skerry.core.counters import Account
from skerry.core.lifecycle import Resource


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


def pool_charge(service: str, stored: Stored) -> dict[Account, int]:
    return {pool_account(service, stored.pool): stored.size} if stored.pool else {}
