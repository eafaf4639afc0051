"""The routes that list the API's versions and its extensions."""

from skerry.core.fields import Json
from skerry.http import discovery
from skerry.http.call import Call
from skerry.http.policy import ANYONE, READER
from skerry.http.routes import Routes
from skerry.share.api_common import ShareCall
from skerry.share.microversions import VERSIONS

root_routes = Routes()  # These are outside microversions.
routes = Routes("/v2")


@root_routes.get("/", allow=ANYONE, status=300)
def index(call: Call[object]) -> Json:
    version = discovery.version(call, "v2.0", "/v2", VERSIONS)
    return {"versions": [version | discovery.media_types("openstack.share+json;version=1")]}


@routes.get("", allow=ANYONE)
def show_version(call: ShareCall) -> Json:
    return index(call)


@routes.get("/extensions", allow=READER)
def index_extensions(call: ShareCall) -> Json:
    """List no extensions, since Manila has moved them all into the core API."""
    return {"extensions": []}
