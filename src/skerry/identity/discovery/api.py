"""The routes from which clients learn Keystone's version."""

from skerry.core.fields import Json
from skerry.http import discovery
from skerry.http.call import Call
from skerry.http.policy import ANYONE
from skerry.http.routes import Routes

routes = Routes()


@routes.get("/", allow=ANYONE, status=300)
def index(call: Call[object]) -> Json:
    return {"versions": {"values": [show(call)["version"]]}}


@routes.get("/v3", allow=ANYONE)
def show(call: Call[object]) -> Json:
    version = discovery.version(call, "v3.14", "/v3") | {"status": "stable"}
    return {"version": version | discovery.media_types("openstack.identity-v3+json")}
