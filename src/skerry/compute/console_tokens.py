"""The short-lived tokens that each open one console of one server."""

from datetime import datetime, timedelta

from skerry.core.database import Transaction
from skerry.core.errors import Unauthenticated
from skerry.core.table import Record, Table
from skerry.identity import tokens


class ConsoleToken(Record, frozen=True, kw_only=True):
    """The id is a hash of the secret, so the database does not give the token away."""

    server_id: str
    kind: str  # "vnc" or "serial".
    expires_at: datetime


CONSOLE_TOKENS = Table("console_tokens", ConsoleToken, "console token", indexes=["expires_at"])

NOT_VALID = "The console token is unknown or has expired, or its server was deleted."


def issue(tx: Transaction, server_id: str, kind: str, seconds: int) -> str:
    """Store a new token, and return its secret."""
    CONSOLE_TOKENS.delete_all(tx, CONSOLE_TOKENS.c.expires_at <= tx.now)
    secret, token_id = tokens.new_secret()
    expires_at = tx.now + timedelta(seconds=seconds)
    token = ConsoleToken(id=token_id, server_id=server_id, kind=kind, expires_at=expires_at)
    CONSOLE_TOKENS.insert(tx, token)
    return secret


def lookup(tx: Transaction, secret: str) -> ConsoleToken:
    token = CONSOLE_TOKENS.find(tx, tokens.id_of(secret))
    if token is None or token.expires_at <= tx.now:
        raise Unauthenticated(NOT_VALID)
    return token
