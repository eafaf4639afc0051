"""The routes that show what the repository holds, which OpenStack's views have no fields for."""

from collections.abc import Sequence

import sqlalchemy as sa

from skerry.backup.discard import discard
from skerry.backup.lookup import percents
from skerry.backup.tables import COPIES, Copy
from skerry.core.errors import Invalid
from skerry.core.fields import Json
from skerry.http.call import Call
from skerry.http.listing import Listing
from skerry.http.policy import ADMIN, READER
from skerry.http.routes import Routes
from skerry.http.times import to_microsecond
from skerry.node.cloud import Cloud

routes = Routes("/v1")

_PATH = "/backups/{backup_id}"
# A backup of the cloud is shown by the copy of its images. Its records follow that.
_IS_SHOWN = (COPIES.c.kind != "records") & ~COPIES.c.is_discarded
_BY_BACKUP = COPIES.prepare(_IS_SHOWN, COPIES.c.backup_id == sa.bindparam("backup_id"))
_LISTING = Listing(
    COPIES,
    ["project_id"],
    {"resource_type": lambda text: COPIES.c.kind == ("images" if text == "cloud" else text)},
    {"resource_id": "source_id", "id": "backup_id"},
)


@routes.get("/backups", allow=READER)
def index(call: Call[Cloud]) -> Json:
    """List the backups of volumes, of shares and, for an administrator, of the cloud."""
    whose = call.scope(COPIES)
    if call.caller.is_admin:
        whose |= COPIES.c.kind == "images"
    page = _LISTING.page(call, whose, _IS_SHOWN)
    return page.reply(call, "backups", _views(call, page.rows))


@routes.get(_PATH, allow=READER)
def show(call: Call[Cloud], backup_id: str) -> Json:
    """Show a backup's progress in percent, and what it has added to the repository."""
    return {"backup": _views(call, [_get(call, backup_id)])[0]}


@routes.delete(_PATH, allow=ADMIN, status=204)
def delete(call: Call[Cloud], backup_id: str) -> None:
    """Delete a backup of the cloud."""
    if (kind := _get(call, backup_id).kind) != "images":
        raise Invalid(f"Backup {backup_id} is of a {kind}. Delete it through that service's API.")
    discard(call.tx, backup_id)


def _get(call: Call[Cloud], backup_id: str) -> Copy:
    copy = _BY_BACKUP.first(call.tx, backup_id=backup_id)
    if copy is None or not call.caller.may_access(copy):
        raise COPIES.not_found(backup_id)
    return copy


def _views(call: Call[Cloud], rows: Sequence[Copy]) -> list[Json]:
    storing, restoring = percents(call.tx, "backup"), percents(call.tx, "restore")
    return [
        {
            "id": copy.backup_id,
            "resource_type": "cloud" if copy.kind == "images" else copy.kind,
            "resource_id": copy.source_id,
            "project_id": copy.project_id,
            "created_at": to_microsecond(copy.created_at),
            "progress": 100 if copy.snapshot else storing.get(copy.backup_id, 0),
            "restore_progress": restoring.get(copy.backup_id),
            "bytes": copy.size,
            # Deduplication would tell a tenant what other projects have stored.
            **call.for_admin({"added_bytes": copy.added, "snapshot": copy.snapshot}),
        }
        for copy in rows
    ]
