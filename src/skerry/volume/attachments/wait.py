"""Delaying a reply until an attachment's operation has ended."""

from datetime import timedelta
from functools import partial

from skerry.core import waiting
from skerry.core.context import Context
from skerry.core.errors import Unavailable
from skerry.core.waiting import Awaited
from skerry.volume.service import VolumeService
from skerry.volume.tables import ATTACHMENTS

_TIMEOUT = timedelta(seconds=60)


def reply_when_done(ctx: Context[VolumeService], attachment_id: str) -> None:
    """Hold the reply back, because Cinder's clients use the connection as soon as they have it."""
    db, deadline = ctx.service.db, ctx.tx.now + _TIMEOUT

    def still_pending() -> Awaited | None:
        with db.read() as tx:
            found = ATTACHMENTS.find(tx, attachment_id)
        if found and found.operation_id:
            if tx.now > deadline:
                raise Unavailable(f"Attachment {found.id} is still {found.status}.")
            return Awaited(f"attachment {found.id}", (found.id,), seconds=1)
        if found and found.in_doubt:
            raise Unavailable(f"Attachment {found.id} is {found.status}. {found.fault}")
        return None

    ctx.tx.follow_ups.append(partial(waiting.wait, still_pending))
