"""What the routes of several resources share."""

from collections.abc import Sequence
from typing import Any, TypeVar

from msgspec import Struct

from skerry.core.errors import NotFound
from skerry.core.fields import Json
from skerry.core.table import Record, Table
from skerry.http import filters
from skerry.http.call import Call
from skerry.http.filters import Filter
from skerry.http.listing import Listing, Page
from skerry.volume import microversions as mv
from skerry.volume.service import VolumeService

R = TypeVar("R", bound=Record)

VolumeCall = Call[VolumeService]

VOLUME, SNAPSHOT = "/volumes/{volume_id}", "/snapshots/{snapshot_id}"


class NewStatus(Struct):
    status: str


def listing(table: Table[R], columns: list[str], **options: Any) -> Listing[R]:
    """List a table in Cinder's manner."""
    return Listing(
        table, columns, link_when_full=True, lost_marker=NotFound, zero_is_none=True, **options
    )


def inexact(
    table: Table[Any], names: Sequence[str] = ("name", "description", "status")
) -> dict[str, Filter]:
    return {f"{name}~": filters.contains(table.c[name]) for name in names}


def in_detail(call: Call[object]) -> bool:
    return call.path.rstrip("/").endswith("/detail")


def counted(call: VolumeCall, page: Page[R], key: str, views: Sequence[Json]) -> Json:
    wanted = call.at_least(mv.V3_45) and call.query.flag("with_count")
    return page.reply(call, key, views) | ({"count": page.total()} if wanted else {})
