"""Creating, updating and deleting volume types and group types, which take the same requests."""

from msgspec import Struct, field

from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.core.fields import Flag, Name, Text, boolean, given
from skerry.core.json_columns import has_item
from skerry.storage.api.types import GivenSpecs, as_text
from skerry.storage.types import StorageType, TypeCatalog
from skerry.volume.quotas.records import delete_type_limits
from skerry.volume.tables import (
    DEFAULT_TYPES,
    ENCRYPTION_TYPES,
    GROUP_TYPES,
    GROUPS,
    QOS_SPECS,
    VOLUME_TYPES,
    VOLUMES,
)
from skerry.volume.types.qos_specs import find_qos_specs


class NewType(Struct):
    name: Name
    description: Text | None = None
    extra_specs: GivenSpecs | None = None
    group_specs: GivenSpecs | None = None
    is_public: Flag = True
    access_is_public: Flag = field(name="os-volume-type-access:is_public", default=True)


class TypeChanges(Struct):
    name: Name | None = None
    description: Text | None = None
    is_public: Flag | None = None


def create_type(
    ctx: Context[object], catalog: TypeCatalog, new: NewType, specs: GivenSpecs | None
) -> StorageType:
    is_public = boolean(new.is_public, "is_public") and boolean(new.access_is_public, "is_public")
    return catalog.create(
        ctx.tx, new.name, as_text(specs or {}), description=new.description, is_public=is_public
    )


def update_type(
    ctx: Context[object], catalog: TypeCatalog, reference: str, request: TypeChanges
) -> StorageType:
    found = catalog.get(ctx.tx, ctx.caller, reference)
    if not (changes := {key: value for key, value in given(request).items() if value is not None}):
        raise Invalid("Give a 'name', a 'description' or 'is_public' to change.")
    if "is_public" in changes:
        changes["is_public"] = boolean(changes["is_public"], "is_public")
    return catalog.update(ctx.tx, found, **changes)


def delete_volume_type(ctx: Context[object], reference: str) -> None:
    tx, found = ctx.tx, VOLUME_TYPES.get(ctx.tx, ctx.caller, reference)
    users = (
        VOLUMES.count(tx, (VOLUMES.c.type_id == found.id) | (VOLUMES.c.wanted_type_id == found.id))
        + GROUPS.count(tx, has_item(GROUPS.c.type_ids, found.id))
        + DEFAULT_TYPES.count(tx, type_id=found.id)
    )
    ENCRYPTION_TYPES.delete_all(tx, type_id=found.id)
    VOLUME_TYPES.delete(tx, found, users)
    delete_type_limits(tx, found)
    if qos := find_qos_specs(tx, found.id):
        QOS_SPECS.update(tx, qos, type_ids=[each for each in qos.type_ids if each != found.id])


def delete_group_type(ctx: Context[object], reference: str) -> None:
    found = GROUP_TYPES.get(ctx.tx, ctx.caller, reference)
    GROUP_TYPES.delete(ctx.tx, found, GROUPS.count(ctx.tx, group_type_id=found.id))
