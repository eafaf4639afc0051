from skerry.core.errors import NotFound
from skerry.core.fields import Json
from skerry.http import discovery
from skerry.http.call import Call
from skerry.http.routes import ANYONE, READER, Routes

routes = Routes()

_EXTENSIONS = {
    "net-mtu": "Network MTU",
    "pagination": "Pagination",
    "project-id": "project_id beside tenant_id",
    "sorting": "Sorting",
    "standard-attr-description": "Descriptions",
    "standard-attr-timestamp": "Timestamps",
}


@routes.get("/", allow=ANYONE)
def index(call: Call[object]) -> Json:
    return {"versions": [discovery.version(call, "v2.0", "/v2.0")]}


@routes.get("/v2.0/extensions", allow=READER)
def index_extensions(call: Call[object]) -> Json:
    return {"extensions": [show_extension(call, alias)["extension"] for alias in _EXTENSIONS]}


@routes.get("/v2.0/extensions/{alias}", allow=READER)
def show_extension(call: Call[object], alias: str) -> Json:
    if (name := _EXTENSIONS.get(alias)) is None:
        raise NotFound(f"The extension {alias} is not supported.")
    return {"extension": {"alias": alias, "name": name, "description": name, "links": []}}
