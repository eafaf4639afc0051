"""Filtering, sorting and paging, in the spellings that OpenStack's services use."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import sqlalchemy as sa

from skerry.core.errors import Invalid, SkerryError
from skerry.core.fields import Json
from skerry.core.table import Condition, Record, Table
from skerry.http.call import Call, Query
from skerry.http.filters import Filter, Versioned, contains, equals
from skerry.http.in_process import Window

R = TypeVar("R", bound=Record)

MAX_PAGE = 1000

SortKey = sa.ColumnElement[Any]


@dataclass(frozen=True)
class Page(Generic[R]):
    rows: Sequence[R]
    next_path: str | None  # With its query, from the service's root.
    total: Callable[[], int]  # Counts the rows of all pages.

    def reply(
        self, call: Call[object], key: str, views: Sequence[Json], links: str | None = None
    ) -> Json:
        """`links` is the key of the link to the next page, if that is not KEY_links."""
        return {key: views} | self.links(call, links or f"{key}_links")

    def links(self, call: Call[object], key: str) -> Json:
        if self.next_path is None:
            return {}
        return {key: [{"rel": "next", "href": call.root + self.next_path}]}


@dataclass(frozen=True)
class Listing(Generic[R]):
    """How one table is listed."""

    table: Table[R]
    columns: list[str]  # Those that a client may filter and sort by.
    filters: Mapping[str, Filter] = field(default_factory=dict)  # Further parameters, by name.
    aliases: Mapping[str, str] = field(default_factory=dict)  # Other names for `columns`.
    admin_filters: Mapping[str, Filter] = field(default_factory=dict)
    # Keys that do not filter, each with the name of a column or with an expression.
    sort_aliases: Mapping[str, str | SortKey] = field(default_factory=dict)
    order: str = "created_at:desc"
    link_when_full: bool = False  # A full page links to a next one, even if that is empty.
    marker: str = "id"  # The column by which a client names the last row that it has.
    lost_marker: type[SkerryError] = Invalid
    zero_is_none: bool = False  # Otherwise a limit of 0 is no limit.
    searched: Sequence[str] = ("name", "description")  # By a `Window`, where the table has them.

    def page(
        self,
        call: Call[object],
        *where: Condition,
        narrowed: Iterable[Condition] = (),
        backwards: bool = False,
    ) -> Page[R]:
        """`where` selects what the caller may see. The marker need not meet `narrowed`.

        A page `backwards` holds the rows before the marker, the nearest first.
        """
        query, table = call.query, self.table
        matching = (*where, *narrowed, *self._conditions(call))
        if call.window:
            return self._window(call, call.window, matching)
        limit = min(query.number("limit") or MAX_PAGE, MAX_PAGE)
        order = [(key, descending != backwards) for key, descending in self._order(query)]
        statement = table.select(*matching).order_by(*(_sorted(*key) for key in order))
        if marker := query.text("marker"):
            # Looked up among the visible rows, so that it reveals nothing of other projects.
            marked = table.select(*where, table.c[self.marker] == marker)
            keys = marked.with_only_columns(*(key for key, _ in order)).limit(1)
            if (last := call.tx.execute(keys).first()) is None:
                raise self.lost_marker(f"The marker {marker} could not be found.")
            statement = statement.where(_after(last, order))
        rows = table.query(call.tx, statement.offset(query.number("offset")).limit(limit + 1))
        next_path = None
        if len(rows) > limit or (self.link_when_full and len(rows) == limit):
            del rows[limit:]
            next_path = call.path_after(getattr(rows[-1], self.marker))
        if self.zero_is_none and query.number("limit") == 0:
            rows, next_path = [], None
        return Page(rows, next_path, lambda: table.count(call.tx, *matching))

    def _window(self, call: Call[object], window: Window, where: Sequence[Condition]) -> Page[R]:
        table = self.table
        if text := window.search:
            found = (contains(table.c[name])(text) for name in self.searched if name in table.c)
            where = (*where, sa.or_(table.c.id.startswith(text, autoescape=True), *found))
        window.total = total = table.count(call.tx, *where)
        direction = "desc" if window.descending else "asc"
        asked = {"sort": [f"{window.sort_key}:{direction}"]} if window.sort_key else {}
        order = self._order(Query(asked, call.version))
        statement = table.select(*where).order_by(*(_sorted(_folded(k), way) for k, way in order))
        rows = table.query(call.tx, statement.offset(window.offset).limit(window.limit))
        return Page(rows, None, lambda: total)

    def _column(self, name: str) -> sa.Column[Any] | None:
        known = name in self.aliases or name in (*self.columns, "id")
        return self.table.c[self.aliases.get(name, name)] if known else None

    def _conditions(self, call: Call[object]) -> Iterator[Condition]:
        filters = {**self.filters, **(self.admin_filters if call.caller.is_admin else {})}
        for name, values in call.query.values.items():
            own = filters.get(name)
            if isinstance(own, Versioned) and not own.versions.accepts(call.version, name, values):
                own = None
                call.query.understood.add(name)  # OpenStack drops it at this version.
            if own:
                yield sa.or_(*map(own, call.query.every(name)))
            elif (column := self._column(name)) is not None:
                yield sa.or_(*map(equals(column), call.query.every(name)))

    def _order(self, query: Query) -> list[tuple[SortKey, bool]]:
        """Return the sort columns, each with whether it descends. The id breaks ties."""
        default_key, _, default_direction = self.order.partition(":")
        keys, directions = query.every("sort_key"), query.every("sort_dir")
        if combined := query.text("sort"):
            if keys or directions:
                raise Invalid("'sort' cannot be combined with 'sort_key' or 'sort_dir'.")
            parts = [part.partition(":") for part in combined.split(",")]
            keys = [key for key, _, _ in parts]
            directions = [direction or default_direction for _, _, direction in parts]
        keys = [*(keys or [default_key]), "id"]
        directions = [*directions, *(directions[:1] or [default_direction]) * len(keys)]
        order: dict[SortKey, bool] = {}
        for key, direction in zip(map(str.strip, keys), map(str.strip, directions), strict=False):
            sortable = {"created_at": key, "updated_at": key, **self.sort_aliases}
            found = sortable[key] if key in sortable else self._column(key)
            column = self.table.c[found] if isinstance(found, str) else found
            if column is None:
                raise Invalid(f"'{key}' is not a key that this list can be sorted by.")
            if direction.lower() not in ("asc", "desc"):
                raise Invalid(f"The sort direction must be asc or desc, not '{direction}'.")
            order.setdefault(column, direction.lower() == "desc")
        return list(order.items())


def _folded(key: SortKey) -> SortKey:
    """People expect names in the order of the alphabet, whatever their case."""
    return sa.func.lower(key) if isinstance(key, sa.Column) and key.name == "name" else key


def _may_be_null(key: SortKey) -> bool:
    return not isinstance(key, sa.Column) or bool(key.nullable)


def _sorted(column: SortKey, descending: bool) -> sa.UnaryExpression[Any]:
    """Order by a column, with null before every value on both databases."""
    if not _may_be_null(column):
        return column.desc() if descending else column.asc()
    return column.desc().nulls_last() if descending else column.asc().nulls_first()


def _after(last: Sequence[object], order: Sequence[tuple[SortKey, bool]]) -> Condition:
    """Select the rows that follow the one whose sort keys have these values."""
    after: Condition = sa.false()
    for value, (column, descending) in zip(reversed(last), reversed(order), strict=True):
        beyond: Condition
        if value is None:
            beyond = sa.false() if descending else column.is_not(None)
        else:
            bound = sa.literal(value, column.type)
            beyond = (column < bound) | column.is_(None) if descending else column > bound
        after = beyond | ((column == value) & after)
    column, descending = order[0]
    if not _may_be_null(column):  # This is redundant, but lets an index start at the marker.
        bound = sa.literal(last[0], column.type)
        after &= column <= bound if descending else column >= bound
    return after
