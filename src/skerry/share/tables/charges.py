"""What a row counts against: its owner's quota, and the room in its pool."""

from typing import Protocol

from skerry.core import quota
from skerry.core.counters import Account
from skerry.storage.tables import pool_account


class Charged(Protocol):
    @property
    def project_id(self) -> str: ...

    @property
    def user_id(self) -> str: ...

    @property
    def type_id(self) -> str: ...


def quota_charges(record: Charged, amounts: dict[str, int]) -> dict[Account, int]:
    """Count these amounts against the quotas of a row's project, user and share type."""
    return quota.charge(
        "share", record.project_id, amounts, user=record.user_id, type=record.type_id
    )


def pool_charges(pool: str | None, size: int) -> dict[Account, int]:
    return {pool_account("share", pool): size} if pool else {}
