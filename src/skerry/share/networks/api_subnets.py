"""The routes of a share network's subnets."""

from skerry.core.fields import Json
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes
from skerry.share import microversions as mv
from skerry.share.api_common import ShareCall
from skerry.share.metadata import add_metadata_routes, metadata_column
from skerry.share.networks.create import NewSubnet, create_subnet
from skerry.share.networks.delete import delete_subnet
from skerry.share.networks.lookup import get_subnet
from skerry.share.networks.views import subnet_view, subnet_views
from skerry.share.tables import NETWORKS, SUBNETS

routes = Routes("/v2")

_SUBNETS = "/share-networks/{network_id}/subnets"
_SUBNET = _SUBNETS + "/{subnet_id}"


@routes.get(_SUBNETS, since=mv.SUBNETS, allow=READER)
def index(call: ShareCall, network_id: str) -> Json:
    network = call.owned(NETWORKS, network_id)
    found = SUBNETS.all(call.tx, share_network_id=network.id)
    return {"share_network_subnets": subnet_views(call, network, found)}


@routes.post(_SUBNETS, since=mv.SUBNETS, allow=MEMBER, envelope="share-network-subnet")
def create(call: ShareCall, network_id: str, body: NewSubnet) -> Json:
    subnet = create_subnet(call, network_id, body, allow_several=call.at_least(mv.MULTIPLE_SUBNETS))
    return {"share_network_subnet": subnet_view(call, subnet)}


@routes.get(_SUBNET, since=mv.SUBNETS, allow=READER)
def show(call: ShareCall, network_id: str, subnet_id: str) -> Json:
    subnet = get_subnet(call, network_id, subnet_id)
    return {"share_network_subnet": subnet_view(call, subnet)}


@routes.delete(_SUBNET, since=mv.SUBNETS, allow=MEMBER, status=202)
def delete(call: ShareCall, network_id: str, subnet_id: str) -> None:
    delete_subnet(call, network_id, subnet_id)


add_metadata_routes(
    routes, _SUBNET, *metadata_column(SUBNETS, get_subnet), since=mv.SUBNET_METADATA
)
