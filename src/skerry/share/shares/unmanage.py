"""Unmanaging a share: removing Skerry's record of it, and leaving its data and its export."""

from skerry.core.context import Context
from skerry.core.dependents import Change
from skerry.core.errors import Forbidden, WrongStatus, translate_error
from skerry.core.operations import operation
from skerry.core.refusals import refusable
from skerry.share import microversions as mv
from skerry.share.jobs import ShareJob
from skerry.share.service import ShareService
from skerry.share.shares.lookup import get_changeable_share, require_one_instance
from skerry.share.shares.steps import forget_share, release_share
from skerry.share.tables import SERVERS, SHARE_LIFECYCLE, Share


def unmanage_share(ctx: Context[ShareService], share_id: str, *, allow_share_servers: bool) -> None:
    share = get_changeable_share(ctx, share_id)
    require_may_unmanage(ctx, share, allow_share_servers=allow_share_servers)
    ctx.service.dependents.require_none(ctx.tx, share, Change.DELETE)
    if share.group_id:
        raise Forbidden(f"Share {share.id} belongs to share group {share.group_id}.")
    with translate_error(WrongStatus, Forbidden):
        ctx.service.engine.start(ctx.tx, unmanage_share_operation, share)
    if share.share_server_id and share.status != "manage_error":
        # The server now holds data that Skerry does not know of.
        SERVERS.update(ctx.tx, SERVERS.get(ctx.tx, share.share_server_id), is_auto_deletable=False)


def require_may_unmanage(
    ctx: Context[ShareService], share: Share, *, allow_share_servers: bool
) -> None:
    """Check what unmanaging needs of a share, whether it or one of its snapshots is to go."""
    require_one_instance(ctx, share)
    if share.share_network_id and not allow_share_servers:
        raise Forbidden(
            "What is on a share server can be unmanaged only from API version "
            f"{mv.MANAGE_SHARE_SERVERS}."
        )


@operation(
    "share.unmanage.v1", SHARE_LIFECYCLE, during="unmanage_starting", failed="unmanage_error"
)
def unmanage_share_operation(job: ShareJob) -> None:
    refusable(release_share, job)
    forget_share(job)
