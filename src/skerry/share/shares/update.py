"""Changing a share's name, description or visibility."""

from msgspec import UNSET, UnsetType

from skerry.core import events
from skerry.core.context import Context
from skerry.core.fields import Flag
from skerry.share.service import ShareService
from skerry.share.shares.lookup import get_changeable_share, parse_is_public
from skerry.share.tables import SHARES, Share
from skerry.storage.name_fields import NameChanges


class ShareChanges(NameChanges, kw_only=True):
    is_public: Flag | UnsetType = UNSET


def update_share(ctx: Context[ShareService], share_id: str, body: ShareChanges) -> Share:
    share, changes = get_changeable_share(ctx, share_id), body.changes
    if body.is_public is not UNSET:
        changes["is_public"] = parse_is_public(ctx, body.is_public)
    events.emit(ctx.tx, "share.update.end", share)
    return SHARES.update(ctx.tx, share, **changes)
