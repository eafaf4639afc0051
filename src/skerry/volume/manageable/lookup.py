"""Finds the unmanaged disks of a pool, and says whether each is safe to manage."""

from collections.abc import Iterable, Mapping

from skerry.core.context import Context
from skerry.core.errors import Conflict, Invalid, NotFound
from skerry.core.lifecycle import is_held
from skerry.storage.backend_states import backend_on_host
from skerry.storage.pools import pool_name
from skerry.volume.service import VolumeService
from skerry.volume.tables import SNAPSHOTS, VOLUMES

DiskReference = dict[str, str] | str


def find_pool(service: VolumeService, host: str) -> str:
    """Return the pool that a host names. "#POOL" may be left out if the back end has only one."""
    backend = backend_on_host(service.pools, host)
    pools = service.settings_of(backend).pools
    if (pool := pool_name(host) or (pools[0] if len(pools) == 1 else None)) not in pools:
        raise NotFound(f"The host must end in one of these pools: #{', #'.join(pools)}.")
    return f"{backend}#{pool}"


def list_manageable(ctx: Context[VolumeService], pool: str) -> Mapping[str, int]:
    """Return the size in GiB of each unmanaged disk of a pool, by name."""
    return ctx.outside(lambda: ctx.service.driver(pool).manageable(pool_name(pool)))


def reasons_not_safe(
    ctx: Context[VolumeService], pool: str, names: Iterable[str]
) -> Mapping[str, str | None]:
    """Return why each of these disks cannot be managed as it is, or None for one that can."""
    return ctx.outside(lambda: {name: _reason_not_safe(ctx.service, pool, name) for name in names})


def get_manageable_disk(
    ctx: Context[VolumeService], pool: str, ref: DiskReference
) -> tuple[str, int]:
    """Return the name and the size of the disk that a manage request names, if it may have it."""
    name = ref if isinstance(ref, str) else ref.get("source-name") or ref.get("source-id")
    if not name:
        raise Invalid("'ref' must give the disk's file name as 'source-name'.")
    if (size := list_manageable(ctx, pool).get(name)) is None:
        raise Invalid(f"'ref' names {name}, which is not among the unmanaged disks of {pool}.")
    declared = None if isinstance(ref, str) else ref.get("source-format")
    if declared not in (None, "raw"):
        raise Invalid(f"Only a raw disk can be managed, and 'source-format' is {declared}.")
    if not declared and (reason := reasons_not_safe(ctx, pool, [name])[name]):
        raise Invalid(reason)
    for table in (VOLUMES, SNAPSHOTS):
        if table.first(ctx.tx, is_held(table), pool=pool, managed_from=name):
            raise Conflict(f"The disk {name} is already being managed.")
    return name, size


def _reason_not_safe(service: VolumeService, pool: str, name: str) -> str | None:
    if (found := service.driver(pool).unmanaged_format(pool_name(pool), name)) == "raw":
        return None
    return (
        f"{name} is a {found} image, and a volume is a raw disk. Convert it with `qemu-img convert "
        "-O raw`. If it is a raw disk that holds an image, add 'source-format': 'raw' to 'ref'."
    )
