"""What the lists and views of all network resources have in common."""

from collections.abc import Callable, Mapping, Sequence
from typing import Generic, TypeVar

from skerry.core.fields import Json
from skerry.core.table import Condition, Table
from skerry.http.call import Call
from skerry.http.filters import Filter
from skerry.http.listing import Listing
from skerry.http.times import to_second
from skerry.network import ownership
from skerry.network.service import NetworkService
from skerry.network.tables import Described

R = TypeVar("R", bound=Described)
NetworkCall = Call[NetworkService]


class Collection(Generic[R]):
    """The replies about one kind of resource. `details` adds to what every view has."""

    def __init__(
        self,
        key: str,
        table: Table[R],
        details: Callable[[NetworkCall, Sequence[R]], Sequence[Json]],
        columns: list[str],
        filters: Mapping[str, Filter] | None = None,
    ) -> None:
        self._key, self._table, self._details = key, table, details
        self._listing = Listing(
            table,
            [*columns, "name", "description", "project_id"],
            filters or {},
            {"tenant_id": "project_id"},
            order="created_at:asc",
        )

    def index(self, call: NetworkCall, *where: Condition) -> Json:
        page = self._listing.page(call, ownership.listed(call.caller, self._table), *where)
        return page.reply(call, f"{self._key}s", self._chosen(call, page.rows))

    def show(self, call: NetworkCall, record_id: str) -> Json:
        return self.reply(call, ownership.look_up(call.tx, call.caller, self._table, record_id))

    def reply(self, call: NetworkCall, record: R) -> Json:
        return {self._key: self._chosen(call, [record])[0]}

    def views(self, call: NetworkCall, rows: Sequence[R]) -> list[Json]:
        details = self._details(call, rows)
        return [_described(row) | more for row, more in zip(rows, details, strict=True)]

    def _chosen(self, call: NetworkCall, rows: Sequence[R]) -> list[Json]:
        views = self.views(call, rows)
        asked = ",".join(call.query.every("fields"))
        if fields := {name.strip() for name in asked.split(",")} - {""}:
            return [{key: view[key] for key in view if key in fields} for view in views]
        return views


def columns_of(record: Described, *names: str) -> Json:
    return {name: getattr(record, name) for name in names}


def routes_view(routes: Sequence[tuple[str, str]]) -> list[Json]:
    return [{"destination": destination, "nexthop": hop} for destination, hop in routes]


def _described(record: Described) -> Json:
    return columns_of(record, "id", "name", "description", "project_id") | {
        "tenant_id": record.project_id,
        "tags": [],
        "created_at": to_second(record.created_at),
        "updated_at": to_second(record.updated_at),
    }
