"""Transfers of shares to other projects."""

from datetime import datetime

from skerry.core.table import Owned, Table


class Transfer(Owned, frozen=True, kw_only=True):
    """The offer of a share. It stays with the project that made it, until the share has moved."""

    share_id: str
    user_id: str  # The share's, which it gets back if the transfer fails.
    name: str | None
    key_hash: str
    expires_at: datetime
    # These are set when it is accepted.
    destination_project_id: str | None = None
    clears_rules: bool = False


TRANSFERS = Table(
    "share_transfers",
    Transfer,
    "transfer",
    indexes=["project_id", "expires_at"],
    references={"share_id": "shares"},
)
