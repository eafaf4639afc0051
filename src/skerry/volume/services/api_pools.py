"""The routes that show pools and a back end's capabilities."""

from skerry.core.fields import Json
from skerry.http.policy import ADMIN
from skerry.http.routes import Routes
from skerry.storage.api import views as storage_views
from skerry.storage.backend_states import backend_on_host
from skerry.volume import microversions as mv
from skerry.volume.api_common import VolumeCall
from skerry.volume.extra_specs import required_capabilities
from skerry.volume.services import views
from skerry.volume.tables import VOLUME_TYPES

routes = Routes("/v3")


@routes.get("/scheduler-stats/get_pools", allow=ADMIN)
def index(call: VolumeCall) -> Json:
    name = call.query.text("name", since=mv.POOL_FILTERS, ignored=True)
    required = {}
    if reference := call.query.text("volume_type", since=mv.POOL_TYPE_FILTER, ignored=True):
        volume_type = VOLUME_TYPES.get(call.tx, call.caller, reference)
        required = required_capabilities(volume_type.extra_specs)
    pools = storage_views.pools(call, required, detail=call.query.flag("detail"))
    return {"pools": [pool for pool in pools if name in (None, pool["name"])]}


@routes.get("/capabilities/{host}", allow=ADMIN)
def show_capabilities(call: VolumeCall, host: str) -> Json:
    backend = call.service.pools.backends[backend_on_host(call.service.pools, host)]
    return views.capabilities(call, backend)
