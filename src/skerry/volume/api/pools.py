from importlib.metadata import version

from skerry.core.fields import Json
from skerry.http.routes import ADMIN, Routes
from skerry.storage.api import views
from skerry.volume import microversions as mv
from skerry.volume import orders, specs
from skerry.volume.api.common import VolumeCall
from skerry.volume.tables import VOLUME_TYPES

routes = Routes("/v3")


@routes.get("/scheduler-stats/get_pools", allow=ADMIN)
def index_pools(call: VolumeCall) -> Json:
    wanted = {}
    if call.at_least(mv.V3_35) and (reference := call.query.text("volume_type")):
        wanted = specs.capabilities(VOLUME_TYPES.get(call.tx, call.caller, reference).extra_specs)
    rows = views.pools(call, wanted, detail=call.query.flag("detail"))
    return {"pools": [row for row in rows if call.query.admits(row, "name")]}


@routes.get("/capabilities/{host}", allow=ADMIN)
def show_capabilities(call: VolumeCall, host: str) -> Json:
    backend = call.service.pools.backends[orders.backend_at(call.service, host)]
    target = call.service.settings_of(backend.name).replication_target
    understood = {
        specs.MULTIATTACH: ("boolean", "Lets several consumers attach a volume at once."),
        specs.REPLICATED: ("boolean", "Keeps an asynchronous copy in the replication target."),
        specs.PROVISIONING: ("string", "thick takes all of a volume's space at once."),
    }
    return {
        "namespace": f"OS::Storage::Capabilities::{call.service.pools.host(backend.name)}",
        "volume_backend_name": backend.name.rpartition("@")[2],
        "vendor_name": "Skerry",
        "driver_version": version("skerry"),
        "storage_protocol": backend.capabilities["storage_protocol"],
        "description": call.outside(backend.driver.describe),
        "replication_targets": [target] if backend.capabilities[specs.REPLICATED] else [],
        "properties": {
            key: {"title": key, "type": kind, "description": text}
            for key, (kind, text) in understood.items()
        },
        **dict.fromkeys(("pool_name", "display_name", "visibility")),
    }
