"""The routes of backups."""

import sqlalchemy as sa

from skerry.core.errors import Invalid, as_invalid
from skerry.core.fields import Json
from skerry.http import filters
from skerry.http.listing import Listing, Page
from skerry.http.policy import ADMIN, MEMBER, READER
from skerry.http.routes import Routes
from skerry.share import microversions as mv
from skerry.share.api_common import NewStatus, ShareCall, like_filters
from skerry.share.backups.create import NewBackup, create_backup
from skerry.share.backups.records import delete_backup, reset_backup, update_backup
from skerry.share.backups.restore import restore_backup
from skerry.share.backups.views import backup_reply, backup_summary, backup_views
from skerry.share.shares.lookup import get_share
from skerry.share.tables import BACKUPS, SHARES, ShareBackup
from skerry.storage.name_fields import NameChanges
from skerry.storage.pools import on_host

routes = Routes("/v2")

_PATH = "/share-backups/{backup_id}"
_LISTING = Listing(
    BACKUPS,
    ["name", "description", "status", "size", "share_id", "project_id"],
    aliases={"display_name": "name", "display_description": "description"},
    filters=like_filters(BACKUPS),
    admin_filters={
        "host": lambda host: BACKUPS.c.share_id.in_(
            sa.select(SHARES.c.id).where(on_host(SHARES.c.pool, host))
        ),
        "topic": filters.always("manila-share"),
    },
)


@routes.get("/share-backups", since=mv.BACKUPS, allow=READER)
def index(call: ShareCall) -> Json:
    page = _page(call)
    return page.reply(call, "share_backups", [backup_summary(each) for each in page.rows])


@routes.get("/share-backups/detail", since=mv.BACKUPS, allow=READER)
def index_in_detail(call: ShareCall) -> Json:
    page = _page(call)
    return page.reply(call, "share_backups", backup_views(call, page.rows))


@routes.post("/share-backups", since=mv.BACKUPS, allow=MEMBER, status=202, envelope="share_backup")
def create(call: ShareCall, body: NewBackup) -> Json:
    return backup_reply(call, create_backup(call, body))


@routes.get(_PATH, since=mv.BACKUPS, allow=READER)
def show(call: ShareCall, backup_id: str) -> Json:
    return backup_reply(call, call.owned(BACKUPS, backup_id))


@routes.put(_PATH, since=mv.BACKUPS, allow=MEMBER, envelope="share_backup")
def update(call: ShareCall, backup_id: str, body: NameChanges) -> Json:
    return backup_reply(call, update_backup(call, backup_id, body))


@routes.delete(_PATH, since=mv.BACKUPS, allow=MEMBER, status=202)
def delete(call: ShareCall, backup_id: str) -> None:
    delete_backup(call, backup_id)


@routes.action(_PATH, "restore", since=mv.BACKUPS, allow=MEMBER)
def restore(call: ShareCall, backup_id: str, body: str | None) -> Json:
    """The action's value is null, or the id of another share to restore to."""
    if body and not call.at_least(mv.TARGETED_RESTORE):
        raise Invalid(f"Restoring to another share needs API version {mv.TARGETED_RESTORE}.")
    share = restore_backup(call, backup_id, body)
    return {"restore": {"backup_id": backup_id, "share_id": share.id}}


@routes.action(_PATH, "reset_status", since=mv.BACKUPS, allow=ADMIN)
def reset_status(call: ShareCall, backup_id: str, body: NewStatus) -> None:
    reset_backup(call, backup_id, body.status)


def _page(call: ShareCall) -> Page[ShareBackup]:
    if share_id := call.query.text("share_id"):
        with as_invalid():
            get_share(call, share_id)
    return _LISTING.page(call, call.scope(BACKUPS))
