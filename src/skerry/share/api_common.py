"""What the routes of several resources share."""

from collections.abc import Callable
from typing import Any, Unpack

from msgspec import Struct

from skerry.core.fields import Json
from skerry.core.table import Record, Table
from skerry.http import filters
from skerry.http.call import Call
from skerry.http.filters import Filter
from skerry.http.listing import Page
from skerry.http.microversions import Version
from skerry.http.policy import Permission
from skerry.http.routes import Handler, Options, Routes
from skerry.http.times import to_microsecond
from skerry.share import microversions as mv
from skerry.share.service import ShareService

ShareCall = Call[ShareService]

SHARE_PATH = "/shares/{share_id}"
SNAPSHOT_PATH = "/snapshots/{snapshot_id}"


class NewStatus(Struct):
    status: str


def renamed_route(
    routes: Routes, method: str, path: str, *, allow: Permission, **options: Unpack[Options]
) -> Callable[[Handler], Handler]:
    """Serve a path at every version: as /os-PATH at first, and then without that prefix."""
    old = routes.add(
        method, f"/os-{path[1:]}", allow=allow, **(options | Options(until=mv.NO_OS_PREFIX))
    )
    new = routes.add(method, path, allow=allow, **(options | Options(since=mv.NO_OS_PREFIX)))
    return lambda handler: old(new(handler))


def renamed_action(
    routes: Routes, path: str, name: str, *, allow: Permission, **options: Unpack[Options]
) -> Callable[[Handler], Handler]:
    """Serve an action at every version: as os-NAME at first, and then without that prefix."""
    old = routes.action(
        path, f"os-{name}", allow=allow, **(options | Options(until=mv.NO_OS_PREFIX))
    )
    new = routes.action(path, name, allow=allow, **(options | Options(since=mv.NO_OS_PREFIX)))
    return lambda handler: old(new(handler))


def timestamps(record: Record) -> Json:
    return {
        "created_at": to_microsecond(record.created_at),
        "updated_at": to_microsecond(record.updated_at),
    }


def like_filters(table: Table[Any]) -> dict[str, Filter]:
    """Return the filters `name~` and `description~`, which match a part of the text."""
    by_part = {f"{name}~": filters.contains(table.c[name]) for name in ("name", "description")}
    return filters.versioned(by_part, since=mv.LIKE_FILTERS, ignored=True)


def count_field(call: ShareCall, page: Page[Any], since: Version) -> Json:
    """Return the number of rows on all pages, if the request asks `with_count`."""
    is_asked = call.query.flag("with_count", since=since, ignored=True)
    return {"count": page.total()} if is_asked else {}


def is_too_early_for(call: ShareCall, version: Version) -> bool:
    """Return whether to withhold what Manila has only from `version`.

    A release of Skerry that ended at 2.67 allowed it, so those versions still do.
    """
    return mv.ONLY_HOST_HINT < call.version < version
