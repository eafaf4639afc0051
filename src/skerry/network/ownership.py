"""Who sees and who changes the rows of the network service."""

from typing import TypeVar

import sqlalchemy as sa
from msgspec import UNSET, Struct, UnsetType

from skerry.core import events
from skerry.core.context import Caller, Context
from skerry.core.database import Transaction
from skerry.core.errors import Forbidden
from skerry.core.fields import Text, given
from skerry.core.table import Condition, Table
from skerry.network.service import NetworkService
from skerry.network.tables import NETWORKS, SUBNETS, Described

R = TypeVar("R", bound=Described)


class NewDescribed(Struct, kw_only=True):
    name: Text = ""
    description: Text = ""
    project_id: Text | None = None
    tenant_id: Text | None = None

    def owner(self, caller: Caller) -> str:
        return caller.owner_for(self.project_id or self.tenant_id)


class Renaming(Struct, kw_only=True, forbid_unknown_fields=True):
    name: Text | UnsetType = UNSET
    description: Text | UnsetType = UNSET


def visible(caller: Caller, table: Table[R]) -> Condition:
    """Select a project's own rows, and shared networks with their subnets."""
    own = caller.scope(table, all_projects=True)
    if table.sql is NETWORKS.sql:
        return own | NETWORKS.c.shared
    if table.sql is SUBNETS.sql:
        return own | SUBNETS.c.network_id.in_(
            sa.select(NETWORKS.c.id).where(visible(caller, NETWORKS))
        )
    return own


def get(tx: Transaction, caller: Caller, table: Table[R], record_id: str) -> R:
    if (record := table.first(tx, visible(caller, table), id=record_id)) is None:
        raise table.not_found(record_id)
    return record


def get_own(ctx: Context[NetworkService], table: Table[R], record_id: str) -> R:
    record = get(ctx.tx, ctx.caller, table, record_id)
    if not ctx.caller.may_access(record):
        raise Forbidden(f"{table.noun.capitalize()} {record.id} belongs to another project.")
    return record


def add(service: NetworkService, tx: Transaction, table: Table[R], record: R) -> R:
    service.quota.admit(tx, table.charges(record))
    events.emit(tx, f"{table.noun}.create.end", record)
    return table.insert(tx, record)


def change(tx: Transaction, table: Table[R], record: R, changes: Renaming) -> R:
    events.emit(tx, f"{table.noun}.update.end", record)
    return table.update(tx, record, **given(changes))


def drop(tx: Transaction, table: Table[R], record: R) -> None:
    events.emit(tx, f"{table.noun}.delete.end", record)
    table.delete(tx, record)
