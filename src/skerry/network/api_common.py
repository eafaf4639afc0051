"""What the lists and views of all network resources have in common."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Generic, TypeVar
from urllib.parse import urlencode

import sqlalchemy as sa

from skerry.core.errors import Invalid, NotFound, PreconditionFailed
from skerry.core.fields import Json, boolean
from skerry.core.table import Condition, Table
from skerry.http import filters
from skerry.http.call import Call, whole_number
from skerry.http.filters import Filter
from skerry.http.listing import Listing, Page
from skerry.http.times import to_second
from skerry.network import ownership
from skerry.network.service import NetworkService
from skerry.network.tables import Described

R = TypeVar("R", bound=Described)
NetworkCall = Call[NetworkService]


class Collection(Generic[R]):
    """The replies about one kind of resource.

    `details` adds to what every view has, and `own_filters` to what every list takes.
    """

    def __init__(
        self,
        key: str,
        table: Table[R],
        details: Callable[[NetworkCall, Sequence[R]], Sequence[Json]],
        columns: list[str],
        own_filters: Callable[[NetworkCall], Mapping[str, Filter]] = lambda _: {},
    ) -> None:
        self._key, self._table, self._details = key, table, details
        self._plural = f"{key[:-1]}ies" if key.endswith("y") else f"{key}s"
        self._own_filters = own_filters
        self._is_shareable = table in ownership.SHAREABLE.values()
        self._listing = Listing(
            table,
            [*columns, "name", "description", "project_id", "revision_number"],
            {"changed_since": filters.at_least(table.c.updated_at)},
            {"tenant_id": "project_id"},
            order="created_at:asc",
            lost_marker=NotFound,
            searched=["name", "description", "cidr", "floating_ip_address"],
        )

    def index(self, call: NetworkCall, *where: Condition) -> Json:
        known = {**self._listing.filters, **self._own_filters(call)}
        if self._is_shareable:
            known |= is_flag("shared", ownership.granted(call.caller.project_id, self._table))
        listing = replace(self._listing, filters=known)
        backwards = call.query.flag("page_reverse")
        shown = ownership.listed(call.caller, self._table)
        tagged = [
            matching(",".join(tags))  # To repeat these is to lengthen their lists.
            for name, matching in filters.tagged(self._table.c.tags).items()
            if (tags := call.query.every(name))
        ]
        page = listing.page(call, shown, narrowed=[*where, *tagged], backwards=backwards)
        rows = page.rows[::-1] if backwards else page.rows
        links = _links(call, page, backwards)
        reply = {self._plural: self._chosen(call, rows)}
        return reply | ({f"{self._plural}_links": links} if links else {})

    def show(self, call: NetworkCall, record_id: str) -> Json:
        return self.reply(call, ownership.look_up(call.tx, call.caller, self._table, record_id))

    def reply(self, call: NetworkCall, record: R) -> Json:
        return {self._key: self._chosen(call, [record])[0]}

    def views(self, call: NetworkCall, rows: Sequence[R]) -> list[Json]:
        details = self._details(call, rows)
        views = [_described(row) | more for row, more in zip(rows, details, strict=True)]
        if not self._is_shareable:
            return views
        shared = ownership.shared_among(call.tx, call.caller.project_id, {x.id for x in rows})
        return [view | {"shared": view["id"] in shared} for view in views]

    def _chosen(self, call: NetworkCall, rows: Sequence[R]) -> list[Json]:
        views = self.views(call, rows)
        asked = ",".join(call.query.every("fields"))
        if fields := {name.strip() for name in asked.split(",")} - {""}:
            return [{key: view[key] for key in view if key in fields} for view in views]
        return views


def if_match(call: NetworkCall, table: Table[R], record_id: str) -> str:
    """Return the id of a row that is to change, unless the request expects another revision."""
    if header := call.header("If-Match"):
        name, _, number = header.strip('" ').partition("=")
        if name != "revision_number":
            raise Invalid(f"If-Match must be revision_number=N, not '{header}'.")
        record = ownership.look_up(call.tx, call.caller, table, record_id)
        if record.revision_number != whole_number(number, name):
            raise PreconditionFailed(
                f"{table.noun.capitalize()} {record.id} is at revision "
                f"{record.revision_number}, not {number}."
            )
    return record_id


def is_text(value: sa.ColumnElement[Any] | str) -> Filter:
    """Filter by a text of the view that is no column."""
    return lambda text: sa.literal(text) == value


def is_flag(name: str, holds: Condition) -> dict[str, Filter]:
    """Filter by a boolean of the view that is no column."""
    return {name: lambda text: holds if boolean(text, name) else ~holds}


def columns_of(record: Described, *names: str) -> Json:
    return {name: getattr(record, name) for name in names}


def plain(*names: str) -> Callable[[NetworkCall, Sequence[Described]], list[Json]]:
    """Return the details of a resource whose view has only columns."""
    return lambda _, rows: [columns_of(row, *names) for row in rows]


def routes_view(routes: Sequence[tuple[str, str]]) -> list[Json]:
    return [{"destination": destination, "nexthop": hop} for destination, hop in routes]


def _links(call: NetworkCall, page: Page[R], backwards: bool) -> list[Json]:
    """Link onward if more rows follow, and back the way that a client with a limit has come."""
    kept = {k: v for k, v in call.query.values.items() if k not in ("offset", "page_reverse")}

    def link(row: R, reverse: bool) -> Json:
        query = kept | {"marker": [row.id]} | ({"page_reverse": ["True"]} if reverse else {})
        href = f"{call.root}{call.path}?{urlencode(query, doseq=True)}"
        return {"rel": "previous" if reverse else "next", "href": href}

    links = [link(page.rows[-1], backwards)] if page.next_path else []
    if page.rows and call.query.number("limit"):
        links.append(link(page.rows[0], not backwards))
    return sorted(links, key=lambda each: each["rel"])


def _described(record: Described) -> Json:
    names = ("id", "name", "description", "project_id", "tags", "revision_number")
    return columns_of(record, *names) | {
        "tenant_id": record.project_id,
        "created_at": to_second(record.created_at),
        "updated_at": to_second(record.updated_at),
    }
