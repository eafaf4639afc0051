"""The routes of availability zones, services and pools."""

from skerry.core.errors import as_invalid
from skerry.core.fields import Json, boolean
from skerry.core.table import stable_id
from skerry.http import bodies
from skerry.http.policy import ADMIN, READER
from skerry.http.routes import Routes
from skerry.http.times import to_microsecond
from skerry.share import microversions as mv
from skerry.share.api_common import ShareCall, renamed_route
from skerry.share.extra_specs import required_capabilities
from skerry.share.services.ensure import EnsureShares, ensure_shares
from skerry.share.services.records import Disabling, ServiceName, set_disabled
from skerry.share.services.views import service_views, state_reply
from skerry.share.tables import SHARE_TYPES
from skerry.storage.api import views

routes = Routes("/v2")

_FILTERS = ("binary", "host", "zone", "status", "state")
_POOL_NAME_PARTS = ("host", "backend", "pool")  # As in "host@backend#pool".


@routes.get("/os-availability-zone", until=mv.NO_OS_PREFIX, allow=READER)
@routes.get("/availability-zones", since=mv.NO_OS_PREFIX, allow=READER)
def index_zones(call: ShareCall) -> Json:
    times = {"created_at": to_microsecond(call.tx.now), "updated_at": None}
    zones = [{"id": stable_id(zone), "name": zone, **times} for zone in call.service.pools.zones]
    return {"availability_zones": zones}


@renamed_route(routes, "GET", "/services", allow=ADMIN)
def index_services(call: ShareCall) -> Json:
    rows = call.query.matching(service_views(call), *_FILTERS)
    if wanted := call.query.text("ensuring", since=mv.SERVICES_BY_ENSURING, ignored=True):
        rows = [row for row in rows if row["ensuring"] == boolean(wanted, "ensuring")]
    return {"services": rows}


@routes.post("/services/ensure-shares", since=mv.ENSURE_SHARES, allow=ADMIN, status=202)
def ensure(call: ShareCall, body: Json) -> None:
    """The clients send the bare body, and Manila's latest release wants an envelope."""
    envelope = "ensure_shares" if "ensure_shares" in body else None
    ensure_shares(call, bodies.convert(body, EnsureShares, envelope).host)


@renamed_route(routes, "PUT", "/services/enable", allow=ADMIN)
def enable(call: ShareCall, body: ServiceName) -> Json:
    return state_reply(call, set_disabled(call, body, disabled=False))


@renamed_route(routes, "PUT", "/services/disable", allow=ADMIN)
def disable(call: ShareCall, body: Disabling) -> Json:
    return state_reply(call, set_disabled(call, body, disabled=True, reason=body.disabled_reason))


@routes.get("/scheduler-stats/pools", allow=ADMIN)
@routes.get("/scheduler-stats/pools/detail", allow=ADMIN)
def index_pools(call: ShareCall) -> Json:
    wanted = {}
    if reference := call.query.text("share_type", since=mv.POOLS_BY_TYPE, ignored=True):
        with as_invalid():
            wanted = required_capabilities(
                SHARE_TYPES.get(call.tx, call.caller, reference).extra_specs
            )
    # Manila takes regular expressions. Only their anchors are honoured, so none can run away.
    named = {key: text.strip("^$") for key in _POOL_NAME_PARTS if (text := call.query.text(key))}
    rows = []
    for row in views.pools(call, wanted, detail=call.path.rstrip("/").endswith("/detail")):
        host, _, rest = row["name"].partition("@")
        backend, _, pool = rest.partition("#")
        parts = dict(zip(_POOL_NAME_PARTS, (host, backend, pool), strict=True))
        if named.items() <= parts.items():
            rows.append(row | parts)
    return {"pools": rows}
