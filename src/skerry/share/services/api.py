"""The routes that list availability zones, services and pools."""

from skerry.core.errors import as_invalid
from skerry.core.fields import Json
from skerry.core.table import stable_id
from skerry.http.policy import ADMIN, READER
from skerry.http.routes import Routes
from skerry.http.times import to_microsecond
from skerry.share import microversions as mv
from skerry.share.api_common import ShareCall, renamed_route
from skerry.share.extra_specs import required_capabilities
from skerry.share.tables import SHARE_TYPES
from skerry.storage.api import views

routes = Routes("/v2")

_POOL_NAME_PARTS = ("host", "backend", "pool")  # As in "host@backend#pool".


@routes.get("/os-availability-zone", until=mv.NO_OS_PREFIX, allow=READER)
@routes.get("/availability-zones", since=mv.NO_OS_PREFIX, allow=READER)
def index_zones(call: ShareCall) -> Json:
    times = {"created_at": to_microsecond(call.tx.now), "updated_at": None}
    zones = [{"id": stable_id(zone), "name": zone, **times} for zone in call.service.pools.zones]
    return {"availability_zones": zones}


@renamed_route(routes, "GET", "/services", allow=ADMIN)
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
    if reference := call.query.text("share_type", since=mv.POOLS_BY_TYPE, ignored=True):
        with as_invalid():
            wanted = required_capabilities(
                SHARE_TYPES.get(call.tx, call.caller, reference).extra_specs
            )
    rows = []
    for row in views.pools(call, wanted, detail=call.path.rstrip("/").endswith("/detail")):
        host, _, rest = row["name"].partition("@")
        backend, _, pool = rest.partition("#")
        parts = dict(zip(_POOL_NAME_PARTS, (host, backend, pool), strict=True))
        # Manila takes regular expressions. Only their anchors are honoured, so none can run away.
        if all(
            (call.query.text(key) or parts[key]).strip("^$") == parts[key]
            for key in _POOL_NAME_PARTS
        ):
            rows.append(row | parts)
    return {"pools": rows}
