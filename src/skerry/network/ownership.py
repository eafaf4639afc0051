"""Which rows a project may see and change, and storing them with quota and events."""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar

import sqlalchemy as sa
from msgspec import UNSET, Meta, Struct, UnsetType, structs

from skerry.core import events
from skerry.core.context import Caller, Context
from skerry.core.database import Transaction
from skerry.core.errors import Forbidden
from skerry.core.fields import Json, Name, Text, given
from skerry.core.table import Condition, Table
from skerry.core.visibility import Visibility
from skerry.network import tables
from skerry.network.service import NetworkService
from skerry.network.tables import NETWORKS, PORTS, RBAC_POLICIES, SUBNETS, Described

R = TypeVar("R", bound=Described)

SHARED, EXTERNAL = "access_as_shared", "access_as_external"
EVERYONE = "*"
SHAREABLE: dict[str, Table[Any]] = {
    "network": NETWORKS,
    "security_group": tables.SECURITY_GROUPS,
    "address_group": tables.ADDRESS_GROUPS,
    "address_scope": tables.ADDRESS_SCOPES,
    "subnetpool": tables.SUBNET_POOLS,
}
_VISIBILITIES: dict[object, Visibility[Any]] = {}

LongDescription = Annotated[str, Meta(max_length=1024)]

MAX_TAGS = 50
Tags = Annotated[list[Name], Meta(max_length=MAX_TAGS)]


class NewDescribed(Struct, kw_only=True):
    name: Text = ""
    description: Text = ""
    project_id: Text | None = None
    tenant_id: Text | None = None

    def owner(self, caller: Caller) -> str:
        return caller.owner_for(self.project_id or self.tenant_id)


class NameChanges(Struct, kw_only=True, forbid_unknown_fields=True):
    name: Text | UnsetType = UNSET
    description: Text | UnsetType = UNSET

    @property
    def naming(self) -> Json:
        return {key: text for key, text in given(self).items() if key in ("name", "description")}


def granted(project_id: str, table: Table[R], action: str = SHARED) -> Condition:
    """Select the rows that an RBAC policy opens to a project."""
    policies = RBAC_POLICIES.select(action=action, target_tenant={project_id, EVERYONE})
    return table.c.id.in_(policies.with_only_columns(RBAC_POLICIES.c.object_id))


def shared_among(tx: Transaction, project_id: str, ids: set[str]) -> set[str]:
    """Return those of these rows that an RBAC policy shares with a project."""
    targets = {project_id, EVERYONE}
    found = RBAC_POLICIES.all(tx, object_id=ids, action=SHARED)
    return {each.object_id for each in found if each.target_tenant in targets}


def visible(caller: Caller, table: Table[R]) -> Condition:
    """Select what a project may use: its own rows, and those that are shared with it."""
    own = caller.scope(table, all_projects=True)
    if table in SHAREABLE.values():
        return own | granted(caller.project_id, table)
    if table.sql is SUBNETS.sql:
        return own | _on_networks(table, visible(caller, NETWORKS))
    return own


def listed(caller: Caller, table: Table[R]) -> Condition:
    """Select what a project is shown. Only its routers may use an external network."""
    shown = visible(caller, table)
    if table.sql is NETWORKS.sql:
        return shown | granted(caller.project_id, NETWORKS, EXTERNAL)
    if table.sql is SUBNETS.sql:
        return shown | _on_networks(table, granted(caller.project_id, NETWORKS, EXTERNAL))
    if table.sql is PORTS.sql:
        return shown | _on_networks(table, NETWORKS.c.project_id == caller.project_id)
    return shown


def look_up(tx: Transaction, caller: Caller, table: Table[R], record_id: str) -> R:
    return _visibility(table, listed).get(tx, caller, record_id)


def get(tx: Transaction, caller: Caller, table: Table[R], record_id: str) -> R:
    return _visibility(table, visible).get(tx, caller, record_id)


def get_own(ctx: Context[NetworkService], table: Table[R], record_id: str) -> R:
    record = look_up(ctx.tx, ctx.caller, table, record_id)
    if not ctx.caller.may_access(record):
        raise Forbidden(f"{table.noun.capitalize()} {record.id} belongs to another project.")
    return record


def get_on_own_network(ctx: Context[NetworkService], table: Table[R], record_id: str) -> R:
    """Return a subnet or a port that is the caller's, or is on a network that is."""
    is_host = _on_networks(table, NETWORKS.c.project_id == ctx.caller.project_id)
    return table.first(ctx.tx, is_host, id=record_id) or get_own(ctx, table, record_id)


def add(service: NetworkService, tx: Transaction, table: Table[R], record: R) -> R:
    service.quota.admit(tx, table.charges(record))
    _announce(tx, table, "create", record)
    return table.insert(tx, structs.replace(record, tags=sorted(set(record.tags))))


def change(tx: Transaction, table: Table[R], record: R, /, **changes: object) -> R:
    if record.created_at < tx.now:  # Or it is still being made.
        _announce(tx, table, "update", record)
    return revise(tx, table, record, **changes)


def revise(tx: Transaction, table: Table[R], record: R, /, **changes: object) -> R:
    """Store a change as a new revision. One with no fields stands for a change of its parts."""
    is_new = record.created_at >= tx.now
    return table.update(tx, record, **changes, revision_number=record.revision_number + 1 - is_new)


def drop(tx: Transaction, table: Table[R], record: R) -> None:
    _announce(tx, table, "delete", record)
    if table in SHAREABLE.values():
        RBAC_POLICIES.delete_all(tx, object_id=record.id)
    table.delete(tx, record)


def _visibility(table: Table[R], rule: Callable[[Caller, Table[R]], Condition]) -> Visibility[R]:
    if (table, rule) not in _VISIBILITIES:
        _VISIBILITIES[table, rule] = Visibility(table, lambda caller: rule(caller, table))
    return _VISIBILITIES[table, rule]


def _on_networks(table: Table[R], which: Condition) -> Condition:
    return table.c.network_id.in_(sa.select(NETWORKS.c.id).where(which))


def _announce(tx: Transaction, table: Table[R], verb: str, record: R) -> None:
    events.emit(tx, f"{table.noun.lower().replace(' ', '_')}.{verb}.end", record)
