"""Cinder's quotas. One for a type is stored under its id, and shown under its name."""

from collections.abc import Iterable, Mapping

from skerry.core import counters, quota
from skerry.core.context import Context
from skerry.core.counters import Charges
from skerry.core.database import Transaction
from skerry.core.errors import OverQuota
from skerry.core.quota import UNLIMITED
from skerry.storage.types import StorageType
from skerry.volume.service import VolumeService
from skerry.volume.tables import VOLUME_TYPES, VOLUMES, Volume

_BY_TYPE = ("volumes", "snapshots", "gigabytes")
_NEVER_USED = {"backups": 0, "backup_gigabytes": 0}  # Clients insist on these.


def admit(service: VolumeService, tx: Transaction, wanted: Charges) -> None:
    try:
        service.quota.admit(tx, wanted)
    except OverQuota as error:
        text = str(error)
        for each in VOLUME_TYPES.table.all(tx):
            text = text.replace(each.id, each.name)
        raise OverQuota(text) from None


def admit_volume(
    service: VolumeService, tx: Transaction, volume: Volume, before: Volume | None = None
) -> None:
    """Refuse a new volume, or a change to one, that would pass a limit."""
    if size := volume.wanted_size if before else volume.size:
        most = service.quota.limits(tx, quota.scope_of(volume.project_id))["per_volume_gigabytes"]
        if UNLIMITED != most < size:
            raise OverQuota(
                f"Quota exceeded for per_volume_gigabytes: requested {size}, "
                f"but a volume may have {most}."
            )
    charged = VOLUMES.charges(before) if before else {}
    admit(service, tx, counters.difference(charged, VOLUMES.charges(volume)))


def limits(ctx: Context[VolumeService], scope: str) -> dict[str, int]:
    stored = _NEVER_USED | ctx.service.quota.limits(ctx.tx, scope)
    return {name: stored.get(key, UNLIMITED) for name, key in _keys(ctx).items()}


def usage(ctx: Context[VolumeService], scope: str) -> dict[str, int]:
    used = ctx.service.quota.usage(ctx.tx, scope)
    return {name: used.get(key, 0) for name, key in _keys(ctx).items()}


def update(ctx: Context[VolumeService], scope: str, wanted: Mapping[str, int]) -> None:
    """A limit below what is in use is allowed, and only stops growth."""
    keys = _keys(ctx)
    ctx.service.quota.override(ctx.tx, scope, {keys[name]: wanted[name] for name in wanted})


def forget_type(tx: Transaction, volume_type: StorageType) -> None:
    names = [f"volume.{name}_{volume_type.id}" for name in _BY_TYPE]
    quota.OVERRIDES.delete_all(tx, quota.OVERRIDES.c.resource.in_(names))


def _keys(ctx: Context[VolumeService]) -> dict[str, str]:
    """Return the name under which each quota that the caller may see is stored."""
    visible = [] if ctx.caller.is_admin else [VOLUME_TYPES.open_to(ctx.caller.project_id)]
    fixed: Iterable[str] = (*ctx.service.settings.quota.__struct_fields__, *_NEVER_USED)
    return {name: name for name in fixed} | {
        f"{name}_{each.name}": f"{name}_{each.id}"
        for each in VOLUME_TYPES.table.all(ctx.tx, *visible)
        for name in _BY_TYPE
    }
