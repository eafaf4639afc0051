"""The routes of subnet pools."""

from skerry.core.fields import Json
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes
from skerry.network.api_common import Collection, NetworkCall, if_match, plain
from skerry.network.subnet_pools.records import (
    NewPool,
    PoolChanges,
    PrefixList,
    add_prefixes,
    create_pool,
    delete_pool,
    remove_prefixes,
    update_pool,
)
from skerry.network.tables import SUBNET_POOLS

routes = Routes("/v2.0")

_COLUMNS = [
    "ip_version",
    "min_prefixlen",
    "default_prefixlen",
    "max_prefixlen",
    "default_quota",
    "is_default",
    "address_scope_id",
]
_VIEWS = Collection("subnetpool", SUBNET_POOLS, plain(*_COLUMNS, "prefixes"), _COLUMNS)


@routes.get("/subnetpools", allow=READER)
def index(call: NetworkCall) -> Json:
    return _VIEWS.index(call)


@routes.post("/subnetpools", allow=MEMBER, status=201, envelope="subnetpool")
def create(call: NetworkCall, body: NewPool) -> Json:
    return _VIEWS.reply(call, create_pool(call, body))


@routes.get("/subnetpools/{subnetpool_id}", allow=READER)
def show(call: NetworkCall, subnetpool_id: str) -> Json:
    return _VIEWS.show(call, subnetpool_id)


@routes.put("/subnetpools/{subnetpool_id}", allow=MEMBER, envelope="subnetpool")
def update(call: NetworkCall, subnetpool_id: str, body: PoolChanges) -> Json:
    return _VIEWS.reply(call, update_pool(call, if_match(call, SUBNET_POOLS, subnetpool_id), body))


@routes.delete("/subnetpools/{subnetpool_id}", allow=MEMBER, status=204)
def delete(call: NetworkCall, subnetpool_id: str) -> None:
    delete_pool(call, if_match(call, SUBNET_POOLS, subnetpool_id))


@routes.put("/subnetpools/{subnetpool_id}/add_prefixes", allow=MEMBER)
def add(call: NetworkCall, subnetpool_id: str, body: PrefixList) -> Json:
    return {"prefixes": add_prefixes(call, subnetpool_id, body).prefixes}


@routes.put("/subnetpools/{subnetpool_id}/remove_prefixes", allow=MEMBER)
def remove(call: NetworkCall, subnetpool_id: str, body: PrefixList) -> Json:
    return {"prefixes": remove_prefixes(call, subnetpool_id, body).prefixes}
