"""What the routes and views of several resources share."""

import hashlib
import uuid
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import lru_cache

import re2
import sqlalchemy as sa
from msgspec import Struct

from skerry.compute import microversions as mv
from skerry.compute.service import ComputeService
from skerry.core.clock import as_utc
from skerry.core.database import Transaction
from skerry.core.errors import Invalid
from skerry.core.table import Condition, Record
from skerry.http.call import Call

ComputeCall = Call[ComputeService]

SERVER = "/servers/{server_id}"
PAGING = ("limit", "marker")


class Body(Struct, forbid_unknown_fields=True):
    """An object in a request. Nova refuses a key that it does not know, at every version."""


def number_of(record: Record) -> int:
    """Derive an integer id, for where Nova shows one. It fits the 53 bits that JSON keeps."""
    return uuid.UUID(record.id).int % 2**53


@lru_cache(maxsize=1024)
def host_id(project_id: str, host: str | None) -> str:
    """Tell a project's hosts apart without naming them."""
    return hashlib.sha224(f"{project_id}{host}".encode()).hexdigest() if host else ""


def matcher(tx: Transaction, pattern: str) -> Callable[[str], bool]:
    """Return a test for a regular expression, which is what Nova's filters on names take.

    RE2 runs in linear time, so no pattern can stall a thread.
    """
    tx.refuse_brevity()  # A pattern can still take milliseconds for each row.
    options = re2.Options()
    options.case_sensitive = options.log_errors = False
    try:
        expression = re2.compile(pattern, options)
    except re2.error:  # Clients look a resource up by its name, whatever characters that has.
        expression = re2.compile(re2.escape(pattern), options)
    return lambda text: text == pattern or bool(expression.search(text))


def changed_within(call: ComputeCall, updated_at: sa.Column[datetime]) -> Iterator[Condition]:
    """Apply `changes-since` and `changes-before`."""
    since = call.query.text("changes-since")
    before = call.query.text("changes-before", since=mv.CHANGES_BEFORE, ignored=True)
    if since and before and as_utc(before) < as_utc(since):
        raise Invalid("'changes-before' cannot be earlier than 'changes-since'.")
    if since is not None:
        yield updated_at >= as_utc(since)
    if before is not None:
        yield updated_at <= as_utc(before)
