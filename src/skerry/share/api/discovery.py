from skerry.core.fields import Json
from skerry.http import discovery
from skerry.http.call import Call
from skerry.http.routes import ANYONE, Routes
from skerry.share.microversions import VERSIONS

routes = Routes()


@routes.get("/", allow=ANYONE, status=300)
def index(call: Call[object]) -> Json:
    version = discovery.version(call, "v2.0", "/v2", VERSIONS)
    return {"versions": [version | discovery.media_types("openstack.share+json;version=1")]}
