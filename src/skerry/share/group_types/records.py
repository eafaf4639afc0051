"""Creating and deleting group types, and the share types that each lists."""

from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta, Struct

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.fields import Flag, Name, boolean
from skerry.share.service import ShareService
from skerry.share.tables import (
    GROUP_TYPE_MEMBERS,
    GROUP_TYPES,
    GROUPS,
    SHARE_TYPES,
    GroupTypeMember,
)
from skerry.storage.api.types import GivenSpecs, as_text
from skerry.storage.types import StorageType


class NewGroupType(Struct):
    name: Name
    share_types: Annotated[list[str], Meta(min_length=1, max_length=64)]
    is_public: Flag = True
    group_specs: GivenSpecs | None = None


def create_group_type(ctx: Context[ShareService], new: NewGroupType) -> StorageType:
    share_types = [SHARE_TYPES.get(ctx.tx, ctx.caller, each) for each in new.share_types]
    is_public, group_specs = boolean(new.is_public, "is_public"), as_text(new.group_specs or {})
    group_type = GROUP_TYPES.create(ctx.tx, new.name, group_specs, is_public=is_public)
    add_share_types(ctx.tx, group_type, share_types)
    return group_type


def add_share_types(
    tx: Transaction, group_type: StorageType, share_types: Iterable[StorageType]
) -> None:
    for type_id in dict.fromkeys(each.id for each in share_types):
        member = GroupTypeMember(group_type_id=group_type.id, share_type_id=type_id)
        GROUP_TYPE_MEMBERS.insert(tx, member)


def share_type_ids(tx: Transaction, group_type: StorageType) -> list[str]:
    return [each.share_type_id for each in GROUP_TYPE_MEMBERS.all(tx, group_type_id=group_type.id)]


def delete_group_type(ctx: Context[ShareService], type_id: str) -> None:
    found = GROUP_TYPES.get(ctx.tx, ctx.caller, type_id)
    GROUP_TYPE_MEMBERS.delete_all(ctx.tx, group_type_id=found.id)
    GROUP_TYPES.delete(ctx.tx, found, users=GROUPS.count(ctx.tx, group_type_id=found.id))
