"""Creating, changing and deleting address scopes."""

from typing import Literal

from msgspec import UNSET, UnsetType

from skerry.core.context import Context
from skerry.core.errors import Conflict
from skerry.network import ownership, sharing
from skerry.network.ownership import NameChanges, NewDescribed
from skerry.network.service import NetworkService
from skerry.network.tables import ADDRESS_SCOPES, SUBNET_POOLS, AddressScope


class NewScope(NewDescribed, kw_only=True, forbid_unknown_fields=True):
    ip_version: Literal[4, 6]
    shared: bool = False


class ScopeChanges(NameChanges, kw_only=True):
    shared: bool | UnsetType = UNSET


def create_scope(ctx: Context[NetworkService], new: NewScope) -> AddressScope:
    scope = AddressScope(
        project_id=new.owner(ctx.caller),
        name=new.name,
        description=new.description,
        ip_version=new.ip_version,
    )
    scope = ownership.add(ctx.service, ctx.tx, ADDRESS_SCOPES, scope)
    sharing.set_shared(ctx, "address_scope", scope, new.shared)
    return scope


def update_scope(
    ctx: Context[NetworkService], scope_id: str, changes: ScopeChanges
) -> AddressScope:
    scope = ownership.get_own(ctx, ADDRESS_SCOPES, scope_id)
    if changes.shared is not UNSET:
        sharing.set_shared(ctx, "address_scope", scope, changes.shared)
    return ownership.change(ctx.tx, ADDRESS_SCOPES, scope, **changes.naming)


def delete_scope(ctx: Context[NetworkService], scope_id: str) -> None:
    scope = ownership.get_own(ctx, ADDRESS_SCOPES, scope_id)
    if SUBNET_POOLS.first(ctx.tx, address_scope_id=scope.id):
        text = f"Address scope {scope.id} is in use by a subnet pool."
        raise Conflict(text).named("AddressScopeInUse")
    ownership.drop(ctx.tx, ADDRESS_SCOPES, scope)
