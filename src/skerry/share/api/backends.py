"""Back ends, as Manila's zones, services and pools."""

from skerry.core.errors import as_invalid
from skerry.core.fields import Json
from skerry.core.table import stable_id
from skerry.http.routes import ADMIN, READER, Routes
from skerry.http.times import to_microsecond
from skerry.share import microversions as mv
from skerry.share import specs
from skerry.share.api.common import ShareCall, renamed
from skerry.share.tables import SHARE_TYPES
from skerry.storage.api import views

routes = Routes("/v2")

_PARTS = ("host", "backend", "pool")  # Of a pool's name.


@routes.get("/os-availability-zone", until=mv.V2_7, allow=READER)
@routes.get("/availability-zones", since=mv.V2_7, allow=READER)
def index_zones(call: ShareCall) -> Json:
    times = {"created_at": to_microsecond(call.tx.now), "updated_at": None}
    zones = [{"id": stable_id(zone), "name": zone, **times} for zone in call.service.pools.zones]
    return {"availability_zones": zones}


@renamed(routes, "GET", "/services", allow=ADMIN)
def index_services(call: ShareCall) -> Json:
    numbers = {
        call.service.pools.host(name): n for n, name in enumerate(call.service.pools.backends, 1)
    }
    return {
        "services": [
            row | {"id": numbers[row["host"]]} for row in views.services(call, "manila-share")
        ]
    }


@routes.get("/scheduler-stats/pools", allow=ADMIN)
@routes.get("/scheduler-stats/pools/detail", allow=ADMIN)
def index_pools(call: ShareCall) -> Json:
    wanted = {}
    if call.at_least(mv.V2_23) and (reference := call.query.text("share_type")):
        with as_invalid():
            wanted = specs.capabilities(
                SHARE_TYPES.get(call.tx, call.caller, reference).extra_specs
            )
    rows = []
    for row in views.pools(call, wanted, detail=call.path.rstrip("/").endswith("/detail")):
        host, _, rest = row["name"].partition("@")
        backend, _, pool = rest.partition("#")
        parts = dict(zip(_PARTS, (host, backend, pool), strict=True))
        # Manila takes regular expressions. Only their anchors are honoured, so none can run away.
        if all((call.query.text(key) or parts[key]).strip("^$") == parts[key] for key in _PARTS):
            rows.append(row | parts)
    return {"pools": rows}
