"""Deleting a share group."""

from skerry.core import events
from skerry.core.context import Context
from skerry.core.dependents import Change
from skerry.core.errors import Conflict, WrongStatus, translate_error
from skerry.share.servers.delete import restart_idle_time
from skerry.share.service import ShareService
from skerry.share.tables import GROUP_LIFECYCLE, GROUPS


def delete_group(ctx: Context[ShareService], group_id: str, *, force: bool = False) -> None:
    """Delete an empty group at once. No operation is needed, as back ends hold only shares."""
    group = ctx.owned(GROUPS, group_id)
    ctx.service.dependents.require_none(ctx.tx, group, Change.DELETE)
    if not force:
        with translate_error(WrongStatus, Conflict):
            GROUP_LIFECYCLE.require(group, "deleting")
    events.emit(ctx.tx, "share.group.delete.end", group)
    GROUPS.delete(ctx.tx, group)
    restart_idle_time(ctx.tx, group.share_server_id)
