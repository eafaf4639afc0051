"""Creating, changing and deleting address groups."""

from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType

from skerry.core.context import Context
from skerry.core.errors import Conflict, Invalid, NotFound
from skerry.core.fields import Text
from skerry.network import ownership, sync
from skerry.network.ip_addresses import parse_range
from skerry.network.ownership import LongDescription, NameChanges, NewDescribed
from skerry.network.service import NetworkService
from skerry.network.tables import ADDRESS_GROUPS, SECURITY_RULES, AddressGroup

MAX_ADDRESSES = 1000
Addresses = Annotated[list[Text], Meta(max_length=MAX_ADDRESSES)]


class NewAddressGroup(NewDescribed, kw_only=True, forbid_unknown_fields=True):
    description: LongDescription = ""
    addresses: Addresses = []


class AddressGroupChanges(NameChanges, kw_only=True):
    description: LongDescription | UnsetType = UNSET


class AddressList(Struct, forbid_unknown_fields=True):
    addresses: Addresses


def create_address_group(ctx: Context[NetworkService], new: NewAddressGroup) -> AddressGroup:
    group = AddressGroup(
        project_id=new.owner(ctx.caller),
        name=new.name,
        description=new.description,
        addresses=sorted(_parsed(new.addresses)),
    )
    return ownership.add(ctx.service, ctx.tx, ADDRESS_GROUPS, group)


def update_address_group(
    ctx: Context[NetworkService], group_id: str, changes: AddressGroupChanges
) -> AddressGroup:
    group = ownership.get_own(ctx, ADDRESS_GROUPS, group_id)
    return ownership.change(ctx.tx, ADDRESS_GROUPS, group, **changes.naming)


def add_addresses(ctx: Context[NetworkService], group_id: str, asked: AddressList) -> AddressGroup:
    group, added = ownership.get_own(ctx, ADDRESS_GROUPS, group_id), _parsed(asked.addresses)
    if held := added.intersection(group.addresses):
        raise Invalid(f"Address group {group.id} already has {min(held)}.")
    if len(group.addresses) + len(added) > MAX_ADDRESSES:
        raise Invalid(f"An address group may have at most {MAX_ADDRESSES} addresses.")
    return _store(ctx, group, added.union(group.addresses))


def remove_addresses(
    ctx: Context[NetworkService], group_id: str, asked: AddressList
) -> AddressGroup:
    group, removed = ownership.get_own(ctx, ADDRESS_GROUPS, group_id), _parsed(asked.addresses)
    if lacking := removed.difference(group.addresses):
        raise NotFound(f"Address group {group.id} does not have {min(lacking)}.")
    return _store(ctx, group, set(group.addresses) - removed)


def delete_address_group(ctx: Context[NetworkService], group_id: str) -> None:
    group = ownership.get_own(ctx, ADDRESS_GROUPS, group_id)
    if SECURITY_RULES.first(ctx.tx, remote_address_group_id=group.id):
        text = f"Address group {group.id} is in use by a security group rule."
        raise Conflict(text).named("AddressGroupInUse")
    ownership.drop(ctx.tx, ADDRESS_GROUPS, group)


def _parsed(addresses: list[str]) -> set[str]:
    return {str(parse_range(each, "addresses")) for each in addresses}


def _store(ctx: Context[NetworkService], group: AddressGroup, addresses: set[str]) -> AddressGroup:
    sync.after_commit(ctx)
    return ownership.change(ctx.tx, ADDRESS_GROUPS, group, addresses=sorted(addresses))
