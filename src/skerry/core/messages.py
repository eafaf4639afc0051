"""User messages: why something failed after its request had been accepted, or what it cost."""

from datetime import datetime, timedelta

from msgspec import structs

from skerry.core import events, logs
from skerry.core.database import Transaction
from skerry.core.table import Condition, Owned, Table

LIFETIME = timedelta(days=30)


class Message(Owned, frozen=True, kw_only=True):
    service: str
    resource_type: str
    resource_id: str
    action: str
    text: str
    request_id: str | None
    expires_at: datetime
    related_id: str | None = None  # A second resource that it concerns, such as a volume's server.
    is_warning: bool = False  # The action did not fail, but its owner must know something of it.


MESSAGES = Table(
    "messages",
    Message,
    "message",
    indexes=[("project_id", "created_at"), "expires_at", "resource_id", "related_id"],
)


def create(
    tx: Transaction,
    action: str,
    noun: str,
    subject: Owned,
    text: str,
    related_id: str | None = None,
) -> None:
    """Store a message that tells the resource's project why an action failed."""
    message = _message(tx, action, noun, subject, text)
    MESSAGES.insert(tx, structs.replace(message, related_id=related_id))


def warn(tx: Transaction, action: str, noun: str, subject: Owned, text: str) -> None:
    """Store a message about an action that goes on or has succeeded."""
    message = _message(tx, action, noun, subject, text)
    MESSAGES.insert(tx, structs.replace(message, is_warning=True))


def concerning(resource_id: str) -> Condition:
    return (MESSAGES.c.resource_id == resource_id) | (MESSAGES.c.related_id == resource_id)


def outstanding(tx: Transaction, resource_id: str) -> Condition:
    """Select a resource's messages since the last thing that succeeded on it."""
    since = events.last_success(tx, resource_id) or tx.now - events.LIFETIME
    return concerning(resource_id) & (MESSAGES.c.created_at >= since)


def made_in(tx: Transaction) -> list[Message]:
    columns = MESSAGES.c
    is_own = (columns.expires_at == tx.now + LIFETIME) & (
        columns.request_id == logs.request_id.get()
    )
    return MESSAGES.query(tx, MESSAGES.select(is_own, is_warning=False))


def prune(tx: Transaction) -> None:
    MESSAGES.delete_all(tx, MESSAGES.c.expires_at < tx.now)


def _message(tx: Transaction, action: str, noun: str, subject: Owned, text: str) -> Message:
    return Message(
        project_id=subject.project_id,
        service=action.partition(".")[0],
        resource_type=noun.upper().replace(" ", "_"),
        resource_id=subject.id,
        action=action,
        text=text,
        request_id=logs.request_id.get(),
        expires_at=tx.now + LIFETIME,
    )
