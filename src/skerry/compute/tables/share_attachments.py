"""The rows of shares that are attached to servers."""

from skerry.core.table import Owned, Table


class ShareAttachment(Owned, frozen=True, kw_only=True):
    server_id: str
    share_id: str
    tag: str  # What the guest mounts.
    lock_id: str  # The share service's lock against deletion.


SHARE_ATTACHMENTS = Table(
    "server_shares",
    ShareAttachment,
    "share attachment",
    indexes=["share_id"],
    unique=[("server_id", "share_id")],
)
