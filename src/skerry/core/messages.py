"""User messages: why something failed after its request had been accepted."""

from datetime import datetime, timedelta

from skerry.core import logs
from skerry.core.database import Transaction
from skerry.core.table import Owned, Table

LIFETIME = timedelta(days=30)


class Message(Owned, frozen=True, kw_only=True):
    service: str
    resource_type: str
    resource_id: str
    action: str
    text: str
    request_id: str | None
    expires_at: datetime


MESSAGES = Table(
    "messages", Message, "message", indexes=[("project_id", "created_at"), "expires_at"]
)


def create(tx: Transaction, action: str, noun: str, subject: Owned, text: str) -> None:
    """Store a message that tells the resource's project why an action failed."""
    message = Message(
        project_id=subject.project_id,
        service=action.partition(".")[0],
        resource_type=noun.upper().replace(" ", "_"),
        resource_id=subject.id,
        action=action,
        text=text,
        request_id=logs.request_id.get(),
        expires_at=tx.now + LIFETIME,
    )
    MESSAGES.insert(tx, message)


def made_in(tx: Transaction) -> list[Message]:
    columns = MESSAGES.c
    is_own = (columns.expires_at == tx.now + LIFETIME) & (
        columns.request_id == logs.request_id.get()
    )
    return MESSAGES.query(tx, MESSAGES.select(is_own))


def prune(tx: Transaction) -> None:
    MESSAGES.delete_all(tx, MESSAGES.c.expires_at < tx.now)
