"""What a client inside the process, such as the dashboard, can ask of any route.

It asks in the request's ASGI scope, which nothing that comes over a socket can set.
"""

from dataclasses import dataclass
from typing import Any, NoReturn

from skerry.core import messages
from skerry.core.database import Transaction
from skerry.core.errors import NoValidHost, SkerryError

SCOPE_KEY = "skerry.in_process"


@dataclass
class Window:
    """A part of a list. OpenStack's services each lack search, offsets or a count."""

    limit: int
    offset: int = 0
    search: str = ""
    sort_key: str | None = None
    descending: bool = False
    total: int | None = None  # The rows that match. A list that is never paged leaves it unset.


@dataclass
class DryRun:
    """A request is checked as any other is, and its transaction is then rolled back."""

    refusal: SkerryError | None = None


class Admitted(Exception):
    """A dry run has passed every check that needs no driver."""


def asked_in(scope: Any) -> Window | DryRun | None:
    asked: Window | DryRun | None = scope.get(SCOPE_KEY)
    return asked


def end_dry_run(tx: Transaction) -> NoReturn:
    """Roll back. A request that nothing fits is accepted, and fails in the same transaction."""
    for message in messages.made_in(tx):
        raise NoValidHost(message.text)
    raise Admitted
