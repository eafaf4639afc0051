"""The routes of the version documents, and of the list of extensions."""

from skerry.compute import microversions as mv
from skerry.compute.discovery.extensions import EXTENSIONS
from skerry.core.errors import NotFound
from skerry.core.fields import Json
from skerry.http import discovery
from skerry.http.call import Call
from skerry.http.policy import ANYONE, READER
from skerry.http.routes import Routes

routes, extension_routes = Routes(), Routes("/v2.1")


@routes.get("/", allow=ANYONE)
def index(call: Call[object]) -> Json:
    return {"versions": [discovery.version(call, "v2.1", "/v2.1", mv.VERSIONS)]}


@routes.get("/v2.1", allow=ANYONE)
def show(call: Call[object]) -> Json:
    media_types = discovery.media_types("openstack.compute+json;version=2.1")
    return {"version": index(call)["versions"][0] | media_types}


@extension_routes.get("/extensions", allow=READER)
def index_extensions(call: Call[object]) -> Json:
    return {"extensions": [show_extension(call, alias)["extension"] for alias in EXTENSIONS]}


@extension_routes.get("/extensions/{alias}", allow=READER)
def show_extension(call: Call[object], alias: str) -> Json:
    if (name := EXTENSIONS.get(alias)) is None:
        raise NotFound(f"The extension {alias} is not supported.")
    view: Json = {"alias": alias, "name": name, "description": name, "links": []}
    return {
        "extension": view | {"namespace": f"{call.root}{call.base}", "updated": discovery.UPDATED}
    }
