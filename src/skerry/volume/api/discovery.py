from skerry.core.fields import Json
from skerry.http import discovery
from skerry.http.call import Call
from skerry.http.routes import ANYONE, Routes
from skerry.volume.microversions import VERSIONS

routes = Routes()


@routes.get("/", allow=ANYONE, status=300)
@routes.get("/v3", allow=ANYONE)
def index(call: Call[object]) -> Json:
    version = discovery.version(call, "v3.0", "/v3", VERSIONS)
    return {"versions": [version | discovery.media_types("openstack.volume+json;version=3")]}
