"""Rules that projects, users and roles share."""

from typing import Annotated, TypeVar

from msgspec import Meta

from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Invalid
from skerry.core.table import Table
from skerry.identity.tables import DOMAIN_ID, Named

N = TypeVar("N", bound=Named)
UserName = Annotated[str, Meta(max_length=255, pattern=r"\S")]
ProjectName = Annotated[str, Meta(max_length=64, pattern=r"\S")]


def require_free(tx: Transaction, table: Table[N], name: str, own_id: str = "") -> None:
    if table.first(tx, table.c.id != own_id, name=name):
        raise Conflict(f"A {table.noun} named '{name}' already exists.")


def require_default_domain(domain_id: str | None) -> None:
    if domain_id not in (None, DOMAIN_ID):
        raise Invalid(f"Domain {domain_id} does not exist. The only domain is '{DOMAIN_ID}'.")
