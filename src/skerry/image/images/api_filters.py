"""The query parameters that filter, sort and page a list of images."""

import csv
import operator
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from skerry.core.clock import as_utc
from skerry.core.errors import Invalid
from skerry.core.json_columns import has_item, has_pair
from skerry.core.table import Condition
from skerry.http import filters
from skerry.http.call import Call
from skerry.http.filters import Filter
from skerry.http.listing import Listing, Page
from skerry.image.images.lookup import visible_to
from skerry.image.tables import IMAGES, Image

_COMPARISONS = {"gt": "gt", "gte": "ge", "eq": "eq", "neq": "ne", "lt": "lt", "lte": "le"}
_CHOICES = {
    "visibility": ("all", "community", "private", "public", "shared"),
    "member_status": ("accepted", "all", "pending", "rejected"),
}
# Like the listing's own filters, these parameters do not name a property of images.
_NOT_PROPERTIES = {
    "limit",
    "marker",
    "offset",
    "sort",
    "sort_key",
    "sort_dir",
    "tag",
    "member_status",
}


def _one_of(column: sa.Column[Any]) -> Filter:
    """Match a value, or any of `in:a,"b,c"`."""

    def matches(text: str) -> Condition:
        try:
            values = next(csv.reader([text[3:]])) if text.startswith("in:") else [text]
        except csv.Error:
            raise Invalid(f"'{column.name}' has a line break outside quotes.") from None
        return column.in_(values if column.name == "name" else [v.strip().lower() for v in values])

    return matches


def _compare_time(column: sa.Column[Any], text: str) -> Condition:
    """Match a comparison such as "gte:TIME" to the second, as images show their times."""
    word, _, rest = text.partition(":")
    word, rest = (word, rest) if word in _COMPARISONS else ("eq", text)
    start = as_utc(rest)
    end = start.replace(microsecond=999_999)
    if word in ("eq", "neq"):
        return column.between(start, end) if word == "eq" else ~column.between(start, end)
    compare = getattr(operator, _COMPARISONS[word])
    return sa.and_(compare(column, end if word in ("gt", "lte") else start))


_IN_FILTERS = ("id", "name", "status", "disk_format", "container_format")
_LISTING = Listing(
    IMAGES,
    [
        "name",
        "status",
        "size",
        "disk_format",
        "container_format",
        "protected",
        "os_hidden",
        "min_disk",
        "min_ram",
    ],
    filters={
        **{key: _one_of(IMAGES.c[key]) for key in _IN_FILTERS},
        "visibility": lambda text: sa.true() if text == "all" else IMAGES.c.visibility == text,
        "size_min": filters.at_least(IMAGES.c.size),
        "size_max": filters.at_most(IMAGES.c.size),
    },
    aliases={"owner": "project_id", "checksum": "md5", "os_hash_value": "sha512"},
)


def list_images(call: Call[object]) -> Page[Image]:
    query = call.query
    for name, choices in _CHOICES.items():
        if query.text(name) not in (None, *choices):
            raise Invalid(f"'{name}' must be one of {', '.join(choices)}.")
    visible = visible_to(
        call.caller,
        community=query.text("visibility") in ("all", "community"),
        member_status=query.text("member_status") or "accepted",
    )
    hidden = IMAGES.c.os_hidden == query.flag("os_hidden")
    return _LISTING.page(call, visible, hidden, *_tag_time_and_property_filters(call))


def _tag_time_and_property_filters(call: Call[object]) -> Iterator[Condition]:
    """Yield conditions that must all hold. As in Glance, an unknown parameter names a property."""
    known = {*_NOT_PROPERTIES, *_LISTING.columns, *_LISTING.filters, *_LISTING.aliases}
    for name, values in call.query.whole().items():
        for value in values:
            if name == "tag":
                yield has_item(IMAGES.c.tags, value)
            elif name in ("created_at", "updated_at"):
                yield _compare_time(IMAGES.c[name], value)
            elif name not in known:
                yield has_pair(IMAGES.c.properties, name, value)
