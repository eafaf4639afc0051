"""Creating, changing and deleting share types."""

from typing import Annotated

from msgspec import UNSET, Struct, UnsetType, field

from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.core.fields import Flag, Name, Text, boolean, given
from skerry.http.microversions import versioned
from skerry.share import microversions as mv
from skerry.share.service import ShareService
from skerry.share.tables import GROUP_TYPE_MEMBERS, REPLICAS, SHARE_TYPES, SHARES
from skerry.storage.api import types
from skerry.storage.types import StorageType


class NewType(Struct):
    name: Name
    extra_specs: types.GivenSpecs
    description: Annotated[Text | None, versioned(since=mv.TYPE_DESCRIPTION)] = None
    is_public: Flag | None = field(name="share_type_access:is_public", default=None)
    os_is_public: Flag = field(name="os-share-type-access:is_public", default=True)


class TypeChanges(Struct):
    name: Name | UnsetType | None = UNSET
    description: Text | UnsetType | None = UNSET
    is_public: Flag | UnsetType | None = field(name="share_type_access:is_public", default=UNSET)


def create_type(
    ctx: Context[ShareService], new: NewType, default_specs: dict[str, str]
) -> StorageType:
    extra_specs = default_specs | types.as_text(new.extra_specs)
    is_public = boolean(new.os_is_public if new.is_public is None else new.is_public, "is_public")
    return SHARE_TYPES.create(
        ctx.tx, new.name, extra_specs, description=new.description, is_public=is_public
    )


def update_type(ctx: Context[ShareService], type_id: str, body: TypeChanges) -> StorageType:
    found = SHARE_TYPES.get(ctx.tx, ctx.caller, type_id)
    if not (changes := {key: value for key, value in given(body).items() if value is not None}):
        raise Invalid("Give a name, a description or 'share_type_access:is_public' to change.")
    if changes.get("description") == "":
        changes["description"] = None
    if "is_public" in changes:
        changes["is_public"] = boolean(changes["is_public"], "share_type_access:is_public")
    return SHARE_TYPES.update(ctx.tx, found, **changes)


def delete_type(ctx: Context[ShareService], type_id: str) -> None:
    found = SHARE_TYPES.get(ctx.tx, ctx.caller, type_id)
    users = SHARES.count(ctx.tx, type_id=found.id) + REPLICAS.count(ctx.tx, type_id=found.id)
    users += GROUP_TYPE_MEMBERS.count(ctx.tx, share_type_id=found.id)
    SHARE_TYPES.delete(ctx.tx, found, users)
