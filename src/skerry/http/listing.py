"""Filtering, sorting and paging, in the spellings that OpenStack's services use."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar
from urllib.parse import urlencode

import sqlalchemy as sa

from skerry.core.errors import Invalid, SkerryError
from skerry.core.fields import Json
from skerry.core.table import Condition, Record, Table
from skerry.http.call import Call, Query
from skerry.http.filters import Filter, Versioned, equals

R = TypeVar("R", bound=Record)

MAX_PAGE = 1000


@dataclass(frozen=True)
class Page(Generic[R]):
    rows: Sequence[R]
    next_path: str | None  # With its query, from the service's root.
    total: Callable[[], int]  # Counts the rows of all pages.

    def reply(self, call: Call[object], key: str, views: Sequence[Json]) -> Json:
        if self.next_path is None:
            return {key: views}
        return {key: views, f"{key}_links": [{"rel": "next", "href": call.root + self.next_path}]}


@dataclass(frozen=True)
class Listing(Generic[R]):
    """How one table is listed. Parameters that it does not know are ignored."""

    table: Table[R]
    columns: list[str]  # Those that a client may filter and sort by.
    filters: Mapping[str, Filter] = field(default_factory=dict)  # Further parameters, by name.
    aliases: Mapping[str, str] = field(default_factory=dict)  # Other names for `columns`.
    admin_filters: Mapping[str, Filter] = field(default_factory=dict)
    sort_aliases: Mapping[str, str] = field(default_factory=dict)  # Keys that do not filter.
    order: str = "created_at:desc"
    link_when_full: bool = False  # A full page links to a next one, even if that is empty.
    lost_marker: type[SkerryError] = Invalid
    zero_is_none: bool = False  # Otherwise a limit of 0 is no limit.

    def page(self, call: Call[object], *where: Condition) -> Page[R]:
        query, table = call.query, self.table
        limit = min(query.number("limit") or MAX_PAGE, MAX_PAGE)
        order = self._order(query)
        matching = (*where, *self._conditions(call))
        statement = table.select(*matching).order_by(*(_sorted(*key) for key in order))
        if marker := query.text("marker"):
            # Looked up among the visible rows, so that it reveals nothing of other projects.
            if (last := table.first(call.tx, *where, id=marker)) is None:
                raise self.lost_marker(f"The marker {marker} could not be found.")
            statement = statement.where(_after(last, order))
        rows = table.query(call.tx, statement.offset(query.number("offset")).limit(limit + 1))
        next_path = None
        if len(rows) > limit or (self.link_when_full and len(rows) == limit):
            del rows[limit:]
            kept = {name: values for name, values in query.values.items() if name != "offset"}
            next_path = f"{call.path}?{urlencode(kept | {'marker': [rows[-1].id]}, doseq=True)}"
        if self.zero_is_none and query.number("limit") == 0:
            rows, next_path = [], None
        return Page(rows, next_path, lambda: table.count(call.tx, *matching))

    def _column(self, name: str) -> sa.Column[Any] | None:
        known = name in self.aliases or name in (*self.columns, "id")
        return self.table.c[self.aliases.get(name, name)] if known else None

    def _conditions(self, call: Call[object]) -> Iterator[Condition]:
        filters = {**self.filters, **(self.admin_filters if call.caller.is_admin else {})}
        for name, values in call.query.values.items():
            own = filters.get(name)
            if isinstance(own, Versioned) and not own.versions.accepts(call.version, name, values):
                own = None
            if own:
                yield sa.or_(*map(own, values))
            elif (column := self._column(name)) is not None:
                yield sa.or_(*map(equals(column), values))

    def _order(self, query: Query) -> list[tuple[sa.Column[Any], bool]]:
        """Return the sort columns, each with whether it descends. The id breaks ties."""
        default_key, _, default_direction = self.order.partition(":")
        keys, directions = query.values.get("sort_key", []), query.values.get("sort_dir", [])
        if combined := query.text("sort"):
            if keys or directions:
                raise Invalid("'sort' cannot be combined with 'sort_key' or 'sort_dir'.")
            parts = [part.partition(":") for part in combined.split(",")]
            keys = [key for key, _, _ in parts]
            directions = [direction or default_direction for _, _, direction in parts]
        keys = [*(keys or [default_key]), "id"]
        directions = [*directions, *(directions[:1] or [default_direction]) * len(keys)]
        order: dict[str, tuple[sa.Column[Any], bool]] = {}
        for key, direction in zip(map(str.strip, keys), map(str.strip, directions), strict=False):
            sortable = {"created_at": key, "updated_at": key, **self.sort_aliases}
            column = self.table.c[sortable[key]] if key in sortable else self._column(key)
            if column is None:
                raise Invalid(f"'{key}' is not a key that this list can be sorted by.")
            if direction.lower() not in ("asc", "desc"):
                raise Invalid(f"The sort direction must be asc or desc, not '{direction}'.")
            order.setdefault(column.name, (column, direction.lower() == "desc"))
        return list(order.values())


def _sorted(column: sa.Column[Any], descending: bool) -> sa.UnaryExpression[Any]:
    """Order by a column, with null before every value on both databases."""
    if not column.nullable:
        return column.desc() if descending else column.asc()
    return column.desc().nulls_last() if descending else column.asc().nulls_first()


def _after(last: Record, order: Sequence[tuple[sa.Column[Any], bool]]) -> Condition:
    after: Condition = sa.false()
    for column, descending in reversed(order):
        beyond: Condition
        if (value := getattr(last, column.name)) is None:
            beyond = sa.false() if descending else column.is_not(None)
        else:
            bound = sa.literal(value, column.type)
            beyond = (column < bound) | column.is_(None) if descending else column > bound
        after = beyond | ((column == value) & after)
    column, descending = order[0]
    if not column.nullable:  # This condition is redundant, but lets an index start at the marker.
        bound = sa.literal(getattr(last, column.name), column.type)
        after &= column <= bound if descending else column >= bound
    return after
