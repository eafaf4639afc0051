"""Backups as JSON."""

from collections.abc import Sequence

from skerry.backup.lookup import percents
from skerry.core.fields import Json
from skerry.share import microversions as mv
from skerry.share.api_common import ShareCall, timestamps
from skerry.share.backups.create import BACKUP_TYPE
from skerry.share.tables import SHARES, ShareBackup
from skerry.storage.pools import backend_name


def backup_summary(backup: ShareBackup) -> Json:
    return {
        "id": backup.id,
        "name": backup.name,
        "share_id": backup.share_id,
        "status": backup.status,
    }


def backup_reply(call: ShareCall, backup: ShareBackup) -> Json:
    return {"share_backup": backup_views(call, [backup])[0]}


def backup_views(call: ShareCall, rows: Sequence[ShareBackup]) -> list[Json]:
    shares = SHARES.grouped(call.tx, "id", (backup.share_id for backup in rows))
    storing, restoring = percents(call.tx, "backup"), percents(call.tx, "restore")
    views = []
    for backup in rows:
        is_stored = backup.status in ("available", "restoring")
        is_restored = backup.was_restored and backup.status != "restoring"
        host = call.service.pools.host(shares[backup.share_id][0].pool)
        views.append(
            backup_summary(backup)
            | timestamps(backup)
            | {
                "description": backup.description,
                "size": backup.size,
                "availability_zone": backup.zone,
                "progress": str(100 if is_stored else storing.get(backup.id, 0)),
                "restore_progress": str(100 if is_restored else restoring.get(backup.id, 0)),
                **call.versioned(since=mv.BACKUP_TYPE, backup_type=BACKUP_TYPE),
                **call.for_admin({"host": host and backend_name(host), "topic": "manila-share"}),
            }
        )
    return views
