"""The routes of backups."""

import sqlalchemy as sa
from msgspec import structs

from skerry.core.fields import Json
from skerry.core.table import Condition
from skerry.http.policy import ADMIN, MEMBER, READER
from skerry.http.routes import Routes
from skerry.volume import microversions as mv
from skerry.volume.api_common import (
    NewStatus,
    VolumeCall,
    cinder_listing,
    reply_with_count,
    substring_filters,
    wants_detail,
)
from skerry.volume.backups import views
from skerry.volume.backups.create import NewBackup, create_backup
from skerry.volume.backups.delete import delete_backup
from skerry.volume.backups.exchange import BackupRecord, export_record, import_record
from skerry.volume.backups.reset_status import reset_backup_status
from skerry.volume.backups.restore import Restore, restore_backup
from skerry.volume.backups.update import BackupChanges, update_backup
from skerry.volume.tables import BACKUPS, IS_READING_BACKUP, VOLUMES

routes = Routes("/v3")

_PATH = "/backups/{backup_id}"


def _shows_status(status: str) -> Condition:
    is_read = sa.exists().where(IS_READING_BACKUP, VOLUMES.c.backup_id == BACKUPS.c.id)
    is_restoring = is_read & (BACKUPS.c.status == "available")
    return is_restoring if status == "restoring" else (BACKUPS.c.status == status) & ~is_restoring


LISTING = cinder_listing(
    BACKUPS,
    [
        *("name", "description", "status", "size", "container", "data_timestamp"),
        *("volume_id", "snapshot_id", "parent_id", "project_id", "user_id"),
    ],
    aliases={"availability_zone": "zone", "display_name": "name"},
    filters={"status": _shows_status, **substring_filters(BACKUPS)},
)


@routes.get("/backups", allow=READER)
@routes.get("/backups/detail", allow=READER)
def index(call: VolumeCall) -> Json:
    page = LISTING.page(call, call.scope(BACKUPS))
    if wants_detail(call):
        return reply_with_count(call, page, "backups", views.details(call, page.rows))
    return reply_with_count(call, page, "backups", [views.summary(call, b) for b in page.rows])


@routes.post("/backups", allow=MEMBER, status=202, envelope="backup")
def create(call: VolumeCall, body: NewBackup) -> Json:
    return {"backup": views.summary(call, create_backup(call, body))}


@routes.get(_PATH, allow=READER)
def show(call: VolumeCall, backup_id: str) -> Json:
    return {"backup": views.details(call, [call.owned(BACKUPS, backup_id)])[0]}


@routes.put(_PATH, since=mv.UPDATE_BACKUP, allow=MEMBER, envelope="backup")
def update(call: VolumeCall, backup_id: str, body: BackupChanges) -> Json:
    return {"backup": views.summary(call, update_backup(call, backup_id, body))}


@routes.delete(_PATH, allow=MEMBER, status=202)
def delete(call: VolumeCall, backup_id: str) -> None:
    delete_backup(call, backup_id)


@routes.post(f"{_PATH}/restore", allow=MEMBER, status=202, envelope="restore")
def restore(call: VolumeCall, backup_id: str, body: Restore | None) -> Json:
    return {"restore": views.restore(backup_id, restore_backup(call, backup_id, body or Restore()))}


@routes.get(f"{_PATH}/export_record", allow=ADMIN)
def export(call: VolumeCall, backup_id: str) -> Json:
    return {"backup-record": structs.asdict(export_record(call, backup_id))}


@routes.post("/backups/import_record", allow=ADMIN, status=201, envelope="backup-record")
def import_(call: VolumeCall, body: BackupRecord) -> Json:
    return {"backup": views.summary(call, import_record(call, body))}


@routes.action(_PATH, "os-force_delete", allow=ADMIN)
def force_delete(call: VolumeCall, backup_id: str) -> None:
    delete_backup(call, backup_id, force=True)


@routes.action(_PATH, "os-reset_status", allow=ADMIN)
def reset_status(call: VolumeCall, backup_id: str, body: NewStatus) -> None:
    reset_backup_status(call, backup_id, body.status)
