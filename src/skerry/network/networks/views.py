"""How networks are shown and filtered."""

from collections.abc import Sequence

from skerry.core.fields import Json
from skerry.http import filters
from skerry.network import driver_values
from skerry.network.api_common import Collection, NetworkCall, columns_of
from skerry.network.tables import NETWORKS, SUBNETS, Network

_COLUMNS = ["shared", "mtu", "port_security_enabled"]


def _details(call: NetworkCall, rows: Sequence[Network]) -> list[Json]:
    subnets = SUBNETS.grouped(call.tx, "network_id", (network.id for network in rows))
    return [
        columns_of(network, *_COLUMNS)
        | {
            "status": "ACTIVE" if _works(call, network) else "DOWN",
            "admin_state_up": True,
            "router:external": network.external,
            "subnets": [subnet.id for subnet in subnets[network.id]],
        }
        | call.for_admin(
            {
                "provider:network_type": "flat" if network.provider else "local",
                "provider:physical_network": network.provider,
                "provider:segmentation_id": None,
            }
        )
        for network in rows
    ]


def _works(call: NetworkCall, network: Network) -> bool:
    return not (
        call.service.backend.blockers or driver_values.uplink_id(network) in call.service.failures
    )


NETWORK_VIEWS = Collection(
    "network",
    NETWORKS,
    _details,
    _COLUMNS,
    {"router:external": filters.equals(NETWORKS.c.external)},
)
