"""What the lists and views of all network resources share."""

from collections.abc import Mapping
from typing import TypeVar

from skerry.core.fields import Json
from skerry.core.table import Table
from skerry.http.call import Call
from skerry.http.filters import Filter
from skerry.http.listing import Listing
from skerry.http.times import to_second
from skerry.network.service import NetworkService
from skerry.network.tables import Described

R = TypeVar("R", bound=Described)
NetworkCall = Call[NetworkService]


def listing(table: Table[R], columns: str, filters: Mapping[str, Filter]) -> Listing[R]:
    columns += " name description project_id"
    return Listing(table, columns, filters, {"tenant_id": "project_id"}, order="created_at:asc")


def described(record: Described) -> Json:
    return {
        "id": record.id,
        "name": record.name,
        "description": record.description,
        "project_id": record.project_id,
        "tenant_id": record.project_id,
        "tags": [],
        "created_at": to_second(record.created_at),
        "updated_at": to_second(record.updated_at),
    }
