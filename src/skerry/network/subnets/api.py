"""The routes of subnets."""

from skerry.core.fields import Json
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes
from skerry.network.api_common import NetworkCall, if_match
from skerry.network.subnets.records import (
    NewSubnet,
    SubnetChanges,
    create_subnet,
    delete_subnet,
    update_subnet,
)
from skerry.network.subnets.views import SUBNET_VIEWS
from skerry.network.tables import SUBNETS

routes = Routes("/v2.0")


@routes.get("/subnets", allow=READER)
def index(call: NetworkCall) -> Json:
    return SUBNET_VIEWS.index(call)


@routes.post("/subnets", allow=MEMBER, status=201, envelope="subnet", bulk=True)
def create(call: NetworkCall, body: NewSubnet) -> Json:
    return SUBNET_VIEWS.reply(call, create_subnet(call, body))


@routes.get("/subnets/{subnet_id}", allow=READER)
def show(call: NetworkCall, subnet_id: str) -> Json:
    return SUBNET_VIEWS.show(call, subnet_id)


@routes.put("/subnets/{subnet_id}", allow=MEMBER, envelope="subnet")
def update(call: NetworkCall, subnet_id: str, body: SubnetChanges) -> Json:
    return SUBNET_VIEWS.reply(call, update_subnet(call, if_match(call, SUBNETS, subnet_id), body))


@routes.delete("/subnets/{subnet_id}", allow=MEMBER, status=204)
def delete(call: NetworkCall, subnet_id: str) -> None:
    delete_subnet(call, if_match(call, SUBNETS, subnet_id))
