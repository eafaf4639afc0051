"""The route of /limits."""

from skerry.compute import microversions as mv
from skerry.compute.api_common import ComputeCall
from skerry.compute.limits.views import limits_view
from skerry.core.fields import Json
from skerry.core.quota import scope_of
from skerry.http.policy import READER
from skerry.http.routes import KnownParameters, Routes

routes = Routes("/v2.1")

# Nova's name for each quota that the network service enforces, and Neutron's.
_OF_NETWORKS = {
    "floating_ips": "floatingips",
    "security_groups": "security_groups",
    "security_group_rules": "security_group_rules",
}


@routes.get("/limits", allow=READER, only=KnownParameters(mv.STRICT_REQUESTS, ["tenant_id"]))
def show(call: ComputeCall) -> Json:
    tx, scope = call.tx, scope_of(call.caller.owner_for(call.query.text("tenant_id")))
    own, network = call.service.quota, call.service.network.quota
    limits = own.limits(tx, scope) | _in_nova_names(network.limits(tx, scope))
    used = own.usage(tx, scope) | _in_nova_names(network.usage(tx, scope))
    return {"limits": limits_view(call, limits, used)}


def _in_nova_names(figures: dict[str, int]) -> dict[str, int]:
    return {name: figures[theirs] for name, theirs in _OF_NETWORKS.items()}
