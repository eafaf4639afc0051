"""The routes of use over time: /skerry/v1/usage."""

import msgspec

from skerry.core.fields import GIB, Json
from skerry.http.call import Call
from skerry.http.policy import ADMIN, READER
from skerry.http.routes import Routes
from skerry.node.cloud import Cloud
from skerry.node.usage.forecast import forecast
from skerry.node.usage.pools import pools_in_use
from skerry.node.usage.tables import SERIES, pool_series
from skerry.share.tables import SHARES

routes = Routes("/v1")


@routes.get("/usage/pools", allow=ADMIN)
def index_pools(call: Call[Cloud]) -> Json:
    return {
        "pools": [
            {"service": pool.service, "name": pool.name, "zone": pool.zone}
            | _view(call, pool_series(pool.service, pool.name), pool.total)
            for pool in pools_in_use(call.service, call.tx)
        ]
    }


@routes.get("/usage/shares/{share_id}", allow=READER)
def show_share(call: Call[Cloud], share_id: str) -> Json:
    share = call.owned(SHARES, share_id)
    return {"usage": _view(call, share.id, share.size * GIB)}


def _view(call: Call[Cloud], series_id: str, total: int | None) -> Json:
    samples = series.samples if (series := SERIES.find(call.tx, series_id)) else []
    return {
        "total_bytes": total,
        "samples": [{"at": each.at.isoformat(), "used_bytes": each.used} for each in samples],
        "forecast": msgspec.to_builtins(forecast(samples, total, call.tx.now)),
    }
