"""The catalog, also as the lists that it is made of in Keystone. None of them can be changed."""

from skerry.core.errors import NotFound
from skerry.core.fields import Json
from skerry.http.policy import OBSERVER, SIGNED_IN
from skerry.http.routes import Routes
from skerry.identity.api_common import IdentityCall, list_reply
from skerry.identity.catalog.views import catalog_view
from skerry.identity.service import REGION

routes = Routes("/v3")


@routes.get("/auth/catalog", allow=SIGNED_IN)
def show(call: IdentityCall) -> Json:
    return list_reply(call, "catalog", catalog_view(call))


@routes.get("/regions", allow=SIGNED_IN)
def index_regions(call: IdentityCall) -> Json:
    region = {"id": REGION, "description": "", "parent_region_id": None}
    return list_reply(call, "regions", [region])


@routes.get("/services", allow=OBSERVER)
def index_services(call: IdentityCall) -> Json:
    found = [each for each in _services(call) if call.query.matches(each, "name", "type")]
    return list_reply(call, "services", found)


@routes.get("/services/{service_id}", allow=OBSERVER)
def show_service(call: IdentityCall, service_id: str) -> Json:
    for service in _services(call):
        if service["id"] == service_id:
            return {"service": service}
    raise NotFound(f"Service {service_id} could not be found.")


@routes.get("/endpoints", allow=OBSERVER)
def index_endpoints(call: IdentityCall) -> Json:
    endpoints = [
        endpoint | {"service_id": service["id"], "enabled": True}
        for service in catalog_view(call)
        for endpoint in service["endpoints"]
    ]
    keys = ("service_id", "interface", "region_id")
    return list_reply(call, "endpoints", [e for e in endpoints if call.query.matches(e, *keys)])


def _services(call: IdentityCall) -> list[Json]:
    return [
        {"id": each["id"], "name": each["name"], "type": each["type"], "enabled": True}
        for each in catalog_view(call)
    ]
