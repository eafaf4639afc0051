"""Reading and changing the quotas of a project or of a quota class."""

from collections.abc import Mapping

from skerry.core import quota
from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.quota import UNLIMITED
from skerry.storage.types import StorageType
from skerry.volume.service import VolumeService
from skerry.volume.tables import VOLUME_TYPES

_PER_TYPE = ("volumes", "snapshots", "gigabytes")


def get_limits(ctx: Context[VolumeService], scope: str) -> dict[str, int]:
    stored = ctx.service.quota.limits(ctx.tx, scope)
    return {name: stored.get(key, UNLIMITED) for name, key in _stored_names(ctx).items()}


def get_usage(ctx: Context[VolumeService], scope: str) -> dict[str, int]:
    used = ctx.service.quota.usage(ctx.tx, scope)
    return {name: used.get(key, 0) for name, key in _stored_names(ctx).items()}


def update_limits(ctx: Context[VolumeService], scope: str, limits: Mapping[str, int]) -> None:
    """Set limits. One that is below the present usage is allowed, and only stops growth."""
    keys = _stored_names(ctx)
    ctx.service.quota.override(ctx.tx, scope, {keys[name]: limits[name] for name in limits})


def delete_type_limits(tx: Transaction, volume_type: StorageType) -> None:
    names = [f"volume.{name}_{volume_type.id}" for name in _PER_TYPE]
    quota.OVERRIDES.delete_all(tx, quota.OVERRIDES.c.resource.in_(names))


def _stored_names(ctx: Context[VolumeService]) -> dict[str, str]:
    """Map the name of each quota that the caller may see to the name that it is stored under."""
    overall = ctx.service.settings.quota.__struct_fields__
    return {name: name for name in overall} | {
        f"{name}_{each.name}": f"{name}_{each.id}"
        for each in VOLUME_TYPES.table.all(ctx.tx)
        if each.is_usable_by(ctx.caller)
        for name in _PER_TYPE
    }
