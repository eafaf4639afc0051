"""The routes of the catalog, and of the regions, services and endpoints that it is made of."""

from msgspec import structs

from skerry.core.errors import Invalid
from skerry.core.fields import Json
from skerry.core.table import Table
from skerry.http.policy import ADMIN, OBSERVER, SIGNED_IN
from skerry.http.routes import Routes
from skerry.identity.api_common import IdentityCall, list_reply
from skerry.identity.catalog import records
from skerry.identity.catalog.lookup import C, get_entry, list_entries
from skerry.identity.catalog.records import EndpointFields, RegionFields, ServiceFields
from skerry.identity.catalog.views import catalog_view, entry_view
from skerry.identity.tables import ENDPOINTS, REGIONS, SERVICES

routes = Routes("/v3")


@routes.get("/auth/catalog", allow=SIGNED_IN)
def show(call: IdentityCall) -> Json:
    return list_reply(call, "catalog", catalog_view(call, call.caller.project_id))


@routes.get("/regions", allow=SIGNED_IN)
def index_regions(call: IdentityCall) -> Json:
    return _list(call, REGIONS, "parent_region_id")


@routes.post("/regions", allow=ADMIN, status=201, envelope="region")
def add_region(call: IdentityCall, body: RegionFields) -> Json:
    return {"region": entry_view(call, records.create_region(call, body))}


@routes.get("/regions/{region_id}", allow=SIGNED_IN)
def show_region(call: IdentityCall, region_id: str) -> Json:
    return {"region": entry_view(call, get_entry(call, REGIONS, region_id))}


@routes.add("PATCH", "/regions/{region_id}", allow=ADMIN, envelope="region")
def change_region(call: IdentityCall, region_id: str, body: RegionFields) -> Json:
    return {"region": entry_view(call, records.update_region(call, region_id, body))}


@routes.delete("/regions/{region_id}", allow=ADMIN, status=204)
def remove_region(call: IdentityCall, region_id: str) -> None:
    records.delete_region(call, region_id)


@routes.put("/regions/{region_id}", allow=ADMIN, status=201, envelope="region")
def add_named_region(call: IdentityCall, region_id: str, body: RegionFields) -> Json:
    if (body.id or region_id) != region_id or len(region_id) > 255:
        raise Invalid(
            "The region's id must have at most 255 characters, and be the one in the URL."
        )
    return add_region(call, structs.replace(body, id=region_id))


@routes.get("/services", allow=OBSERVER)
def index_services(call: IdentityCall) -> Json:
    return _list(call, SERVICES, "name", "type")


@routes.post("/services", allow=ADMIN, status=201, envelope="service")
def add_service(call: IdentityCall, body: ServiceFields) -> Json:
    return {"service": entry_view(call, records.create_service(call, body))}


@routes.get("/services/{service_id}", allow=OBSERVER)
def show_service(call: IdentityCall, service_id: str) -> Json:
    return {"service": entry_view(call, get_entry(call, SERVICES, service_id))}


@routes.add("PATCH", "/services/{service_id}", allow=ADMIN, envelope="service")
def change_service(call: IdentityCall, service_id: str, body: ServiceFields) -> Json:
    return {"service": entry_view(call, records.update_service(call, service_id, body))}


@routes.delete("/services/{service_id}", allow=ADMIN, status=204)
def remove_service(call: IdentityCall, service_id: str) -> None:
    records.delete_service(call, service_id)


@routes.get("/endpoints", allow=OBSERVER)
def index_endpoints(call: IdentityCall) -> Json:
    return _list(call, ENDPOINTS, "service_id", "interface", "region_id")


@routes.post("/endpoints", allow=ADMIN, status=201, envelope="endpoint")
def add_endpoint(call: IdentityCall, body: EndpointFields) -> Json:
    return {"endpoint": entry_view(call, records.create_endpoint(call, body))}


@routes.get("/endpoints/{endpoint_id}", allow=OBSERVER)
def show_endpoint(call: IdentityCall, endpoint_id: str) -> Json:
    return {"endpoint": entry_view(call, get_entry(call, ENDPOINTS, endpoint_id))}


@routes.add("PATCH", "/endpoints/{endpoint_id}", allow=ADMIN, envelope="endpoint")
def change_endpoint(call: IdentityCall, endpoint_id: str, body: EndpointFields) -> Json:
    return {"endpoint": entry_view(call, records.update_endpoint(call, endpoint_id, body))}


@routes.delete("/endpoints/{endpoint_id}", allow=ADMIN, status=204)
def remove_endpoint(call: IdentityCall, endpoint_id: str) -> None:
    records.delete_endpoint(call, endpoint_id)


def _list(call: IdentityCall, table: Table[C], *filters: str) -> Json:
    views = [entry_view(call, each) for each in list_entries(call, table)]
    return list_reply(call, f"{table.noun}s", call.query.matching(views, *filters))
