"""The rules for the names of projects, users, groups and roles."""

from typing import Annotated, TypeVar

from msgspec import Meta

from skerry.core.database import Transaction
from skerry.core.errors import Conflict
from skerry.core.table import Table
from skerry.identity.tables import Named

N = TypeVar("N", bound=Named)
UserName = Annotated[str, Meta(max_length=255, pattern=r"\S")]
ProjectName = Annotated[str, Meta(max_length=64, pattern=r"\S")]


def require_free(
    tx: Transaction, table: Table[N], name: str, own_id: str = "", **within: object
) -> None:
    if table.first(tx, table.c.id != own_id, name=name, **within):
        raise Conflict(f"The {table.noun} name '{name}' is already taken.")
