"""The routes of the version documents."""

from skerry.compute import microversions as mv
from skerry.core.fields import Json
from skerry.http import discovery
from skerry.http.call import Call
from skerry.http.policy import ANYONE
from skerry.http.routes import Routes

routes = Routes()


@routes.get("/", allow=ANYONE)
def index(call: Call[object]) -> Json:
    return {"versions": [discovery.version(call, "v2.1", "/v2.1", mv.VERSIONS)]}


@routes.get("/v2.1", allow=ANYONE)
def show(call: Call[object]) -> Json:
    media_types = discovery.media_types("openstack.compute+json;version=2.1")
    return {"version": index(call)["versions"][0] | media_types}
