"""How the catalog is shown, as a whole and entry by entry."""

import re

from msgspec import structs

from skerry.core.fields import Json
from skerry.identity.api_common import IdentityCall, self_link
from skerry.identity.catalog.lookup import list_entries
from skerry.identity.tables import ENDPOINTS, SERVICES, Endpoint, Identified

_PROJECT = re.compile(r"[%$]\((project|tenant)_id\)s")


def entry_view(call: IdentityCall, entry: Identified) -> Json:
    view = structs.asdict(entry) | self_link(call, f"{type(entry).__name__.lower()}s/{entry.id}")
    del view["created_at"], view["updated_at"]
    return view | ({"region": entry.region_id} if isinstance(entry, Endpoint) else {})


def catalog_view(call: IdentityCall, project_id: str | None) -> list[Json]:
    """An endpoint whose URL has a place for a project's id is only in a project's catalog."""
    endpoints = [
        each
        for each in list_entries(call, ENDPOINTS)
        if each.enabled and (project_id or not _PROJECT.search(each.url))
    ]
    return [
        {
            "id": service.id,
            "type": service.type,
            "name": service.name,
            "endpoints": [
                {
                    "id": each.id,
                    "interface": each.interface,
                    "region": each.region_id,
                    "region_id": each.region_id,
                    "url": _PROJECT.sub(project_id or "", each.url),
                }
                for each in endpoints
                if each.service_id == service.id
            ],
        }
        for service in list_entries(call, SERVICES)
        if service.enabled
    ]
