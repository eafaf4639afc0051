"""How a schedule makes and deletes each kind of thing. It asks as a member of its project would."""

from collections.abc import Callable
from typing import Any, NamedTuple

from skerry.core.context import Caller, Context
from skerry.core.database import Transaction
from skerry.core.lifecycle import Resource
from skerry.core.table import Table
from skerry.schedule.service import ScheduleService
from skerry.schedule.tables import Schedule
from skerry.share import tables as share_tables
from skerry.share.backups import create as share_backup_create
from skerry.share.backups import records as share_backup_records
from skerry.share.snapshots import create as share_snapshot_create
from skerry.share.snapshots import delete as share_snapshot_delete
from skerry.volume import tables as volume_tables
from skerry.volume.backups import create as volume_backup_create
from skerry.volume.backups import delete as volume_backup_delete
from skerry.volume.snapshots import create as volume_snapshot_create
from skerry.volume.snapshots import delete as volume_snapshot_delete

SOURCES: dict[str, Table[Any]] = {"share": share_tables.SHARES, "volume": volume_tables.VOLUMES}


class Target(NamedTuple):
    table: Table[Any]
    create: Callable[[Context[Any], Schedule, str], Resource]  # It is given a name too.
    delete: Callable[[Context[Any], str], object]
    # Statuses of the source that soon pass, although no operation holds it.
    waits_for: tuple[str, ...] = ()


def _snapshot_share(ctx: Context[Any], schedule: Schedule, name: str) -> Resource:
    new = share_snapshot_create.NewSnapshot(share_id=schedule.resource_id or "", name=name)
    return share_snapshot_create.create_snapshot(ctx, new)


def _back_up_share(ctx: Context[Any], schedule: Schedule, name: str) -> Resource:
    options = {"force": True, "live": schedule.live}
    new = share_backup_create.NewBackup(
        share_id=schedule.resource_id or "", name=name, backup_options={**options}
    )
    return share_backup_create.create_backup(ctx, new)


def _snapshot_volume(ctx: Context[Any], schedule: Schedule, name: str) -> Resource:
    new = volume_snapshot_create.NewSnapshot(volume_id=schedule.resource_id, name=name, force=True)
    return volume_snapshot_create.create_snapshot(ctx, new)


def _back_up_volume(ctx: Context[Any], schedule: Schedule, name: str) -> Resource:
    new = volume_backup_create.NewBackup(
        volume_id=schedule.resource_id or "", name=name, force=True
    )
    return volume_backup_create.create_backup(ctx, new)


_TARGETS = {
    ("share", "snapshot"): Target(
        share_tables.SNAPSHOTS, _snapshot_share, share_snapshot_delete.delete_snapshot
    ),
    ("share", "backup"): Target(
        share_tables.BACKUPS,
        _back_up_share,
        share_backup_records.delete_backup,
        ("backup_creating",),
    ),
    ("volume", "snapshot"): Target(
        volume_tables.SNAPSHOTS,
        _snapshot_volume,
        volume_snapshot_delete.delete_snapshot,
        ("backing-up",),
    ),
    ("volume", "backup"): Target(
        volume_tables.BACKUPS, _back_up_volume, volume_backup_delete.delete_backup, ("backing-up",)
    ),
}


def target_of(schedule: Schedule) -> Target:
    return _TARGETS[schedule.resource_type, schedule.action]


def as_member(service: ScheduleService, tx: Transaction, schedule: Schedule) -> Context[Any]:
    caller = Caller(schedule.user_id, schedule.project_id, frozenset({"member", "reader"}))
    is_share = schedule.resource_type == "share"
    return Context(service.shares if is_share else service.volumes, tx, caller)


def source_of(tx: Transaction, schedule: Schedule) -> Resource | None:
    """Return a schedule's share or volume, unless that was deleted or given to another project."""
    table = SOURCES[schedule.resource_type]
    return table.first(tx, id=schedule.resource_id, project_id=schedule.project_id)
