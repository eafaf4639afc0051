"""What the routes of several resources share."""

from collections.abc import Callable
from typing import Any, Unpack

from msgspec import Struct

from skerry.core.errors import Invalid
from skerry.core.fields import Json
from skerry.core.table import Record, Table
from skerry.http import filters
from skerry.http.call import Call
from skerry.http.filters import Filter
from skerry.http.microversions import Version
from skerry.http.routes import Handler, Options, Permission, Routes
from skerry.http.times import to_microsecond
from skerry.share import microversions as mv
from skerry.share.service import ShareService

ShareCall = Call[ShareService]

RENAMED = mv.V2_7  # The version at which paths and actions lost the prefix "os-".


class NewStatus(Struct):
    status: str


def renamed_action(
    routes: Routes, path: str, name: str, *, allow: Permission, **options: Unpack[Options]
) -> Callable[[Handler], Handler]:
    old = routes.action(path, f"os-{name}", allow=allow, **(options | Options(until=RENAMED)))
    new = routes.action(path, name, allow=allow, **(options | Options(since=RENAMED)))
    return lambda handler: old(new(handler))


def renamed(
    routes: Routes, method: str, path: str, *, allow: Permission, **options: Unpack[Options]
) -> Callable[[Handler], Handler]:
    old = routes.add(method, f"/os-{path[1:]}", allow=allow, **(options | Options(until=RENAMED)))
    new = routes.add(method, path, allow=allow, **(options | Options(since=RENAMED)))
    return lambda handler: old(new(handler))


def require_version(call: ShareCall, version: Version, /, **fields: object) -> None:
    """Refuse a value that an earlier microversion would have ignored."""
    for name, value in fields.items():
        if value and not call.at_least(version):
            raise Invalid(f"'{name}' needs API version {version}.")


def times(record: Record) -> Json:
    return {
        "created_at": to_microsecond(record.created_at),
        "updated_at": to_microsecond(record.updated_at),
    }


def inexact(table: Table[Any]) -> dict[str, Filter]:
    return {f"{name}~": filters.contains(table.c[name]) for name in ("name", "description")}
