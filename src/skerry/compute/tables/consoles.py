"""The rows of console tokens."""

from datetime import datetime

from skerry.core.table import Record, Table


class ConsoleToken(Record, frozen=True, kw_only=True):
    """The id is a hash of the secret, so the database does not give the token away."""

    server_id: str
    kind: str  # "vnc" or "serial".
    expires_at: datetime


CONSOLE_TOKENS = Table("console_tokens", ConsoleToken, "console token", indexes=["expires_at"])
