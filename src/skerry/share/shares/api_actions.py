"""The actions of a share. Those for access rules and migration are with their own resources."""

from skerry.core.fields import boolean
from skerry.http.call import Reply
from skerry.http.policy import ADMIN, MEMBER
from skerry.http.routes import Routes
from skerry.share import microversions as mv
from skerry.share.api_common import SHARE_PATH, NewStatus, ShareCall, renamed_action
from skerry.share.shares.delete import delete_share
from skerry.share.shares.lookup import get_changeable_share
from skerry.share.shares.recycle_bin import restore_share, soft_delete_share
from skerry.share.shares.reset_status import reset_share_status
from skerry.share.shares.resize import LargerSize, NewSize, extend_share, shrink_share
from skerry.share.shares.revert import Revert, revert_share
from skerry.share.shares.unmanage import unmanage_share

routes = Routes("/v2")


@renamed_action(routes, SHARE_PATH, "extend", allow=MEMBER)
def extend(call: ShareCall, share_id: str, body: LargerSize) -> None:
    extend_share(call, share_id, body.new_size, force=boolean(body.force, "force"))


@renamed_action(routes, SHARE_PATH, "shrink", allow=MEMBER)
def shrink(call: ShareCall, share_id: str, body: NewSize) -> None:
    shrink_share(call, share_id, body.new_size)


@routes.action(SHARE_PATH, "revert", since=mv.REVERT_TO_SNAPSHOT, allow=MEMBER)
def revert(call: ShareCall, share_id: str, body: Revert) -> None:
    revert_share(call, share_id, body.snapshot_id)


@routes.action(SHARE_PATH, "soft_delete", since=mv.RECYCLE_BIN, allow=MEMBER)
def soft_delete(call: ShareCall, share_id: str) -> None:
    soft_delete_share(call, share_id)


@routes.action(SHARE_PATH, "restore", since=mv.RECYCLE_BIN, allow=MEMBER)
def restore(call: ShareCall, share_id: str) -> Reply:
    return Reply(status=202 if restore_share(call, share_id) else 200)


@renamed_action(routes, SHARE_PATH, "reset_status", allow=ADMIN)
def reset_status(call: ShareCall, share_id: str, body: NewStatus) -> None:
    reset_share_status(call, get_changeable_share(call, share_id), body.status)


@renamed_action(routes, SHARE_PATH, "force_delete", allow=ADMIN)
def force_delete(call: ShareCall, share_id: str) -> None:
    delete_share(call, share_id, force=True)


@routes.post(
    "/os-share-unmanage/{share_id}/unmanage", until=mv.NO_OS_PREFIX, allow=ADMIN, status=202
)
@routes.action(SHARE_PATH, "unmanage", since=mv.NO_OS_PREFIX, allow=ADMIN)
def unmanage(call: ShareCall, share_id: str) -> None:
    unmanage_share(call, share_id, allow_share_servers=call.at_least(mv.MANAGE_SHARE_SERVERS))
