"""What the routes of several resources share."""

from collections.abc import Sequence
from typing import Any, TypeVar

from msgspec import Struct

from skerry.core.errors import NotFound
from skerry.core.fields import Json
from skerry.core.table import Record, Table
from skerry.host.luks import Key
from skerry.http import filters
from skerry.http.call import Call
from skerry.http.filters import Filter
from skerry.http.listing import Listing, Page
from skerry.volume import microversions as mv
from skerry.volume.service import VolumeService

R = TypeVar("R", bound=Record)

VolumeCall = Call[VolumeService]

VOLUME_PATH = "/volumes/{volume_id}"
GROUP_PATH = "/groups/{group_id}"
TYPE_PATH = "/types/{type_id}"


class NewStatus(Struct):
    status: str


def cinder_listing(table: Table[R], columns: list[str], **options: Any) -> Listing[R]:
    """Describe a list that pages as Cinder's lists do."""
    return Listing(
        table, columns, link_when_full=True, lost_marker=NotFound, zero_is_none=True, **options
    )


def substring_filters(table: Table[Any]) -> dict[str, Filter]:
    """Return the filters such as `name~`, which match any part of a value."""
    names = ("name", "description", "status")
    by_parameter = {f"{name}~": filters.contains(table.c[name]) for name in names}
    return filters.versioned(by_parameter, since=mv.SUBSTRING_FILTERS, ignored=True)


def wants_detail(call: Call[object]) -> bool:
    return call.path.rstrip("/").endswith("/detail")


def reply_with_count(call: VolumeCall, page: Page[R], key: str, views: Sequence[Json]) -> Json:
    """Render a page, with the number of rows on all pages if the request asks for that."""
    with_count = call.query.flag("with_count", since=mv.LIST_COUNT, ignored=True)
    return page.reply(call, key, views) | ({"count": page.total()} if with_count else {})


def encryption_key_id(call: VolumeCall, key: Key | None) -> Json:
    """Render the field that only an encrypted volume or backup has."""
    return call.versioned(since=mv.ENCRYPTION_KEY_ID, encryption_key_id=key.id) if key else {}
