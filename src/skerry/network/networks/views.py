"""How networks are shown and filtered."""

from collections.abc import Sequence

import sqlalchemy as sa

from skerry.core.fields import Json
from skerry.core.table import Condition
from skerry.http import filters
from skerry.http.filters import Filter
from skerry.network import availability_zones, driver_values
from skerry.network.api_common import Collection, NetworkCall, columns_of, is_flag, is_text
from skerry.network.tables import NETWORKS, SUBNET_POOLS, SUBNETS, Network

_COLUMNS = ["shared", "mtu", "port_security_enabled", "dns_domain"]


def _details(call: NetworkCall, rows: Sequence[Network]) -> list[Json]:
    subnets = SUBNETS.grouped(call.tx, "network_id", (network.id for network in rows))
    scopes = driver_values.scopes(call.tx, [each for own in subnets.values() for each in own])
    return [
        columns_of(network, *_COLUMNS)
        | {
            "status": "ACTIVE" if _works(call, network) else "DOWN",
            "admin_state_up": True,
            "router:external": network.external,
            "subnets": [subnet.id for subnet in subnets[network.id]],
        }
        | dict.fromkeys(("ipv4_address_scope", "ipv6_address_scope"))
        | {f"ipv{each.ip_version}_address_scope": scopes[each.id] for each in subnets[network.id]}
        | availability_zones.view(network.availability_zone_hints)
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


def _in_scope(version: int) -> Filter:
    pooled = sa.select(SUBNETS.c.network_id).where(
        SUBNETS.c.subnetpool_id == SUBNET_POOLS.c.id, SUBNETS.c.ip_version == version
    )
    return lambda text: NETWORKS.c.id.in_(pooled.where(SUBNET_POOLS.c.address_scope_id == text))


def _filters(call: NetworkCall) -> dict[str, Filter]:
    provider = NETWORKS.c.provider

    def has_status(text: str) -> Condition:
        joined = NETWORKS.all(call.tx, provider.is_not(None))
        down = NETWORKS.c.id.in_([each.id for each in joined if not _works(call, each)])
        is_down = sa.true() if call.service.backend.blockers else down
        return {"ACTIVE": ~is_down, "DOWN": is_down}.get(text, sa.false())

    return {
        "status": has_status,
        "router:external": filters.equals(NETWORKS.c.external),
        "availability_zone": is_text(availability_zones.ZONE),
        "ipv4_address_scope": _in_scope(4),
        "ipv6_address_scope": _in_scope(6),
        **is_flag("admin_state_up", sa.true()),
    } | call.for_admin(
        {
            "provider:network_type": is_text(sa.case((provider.is_(None), "local"), else_="flat")),
            "provider:physical_network": filters.equals(provider),
            "provider:segmentation_id": lambda _: sa.false(),
        }
    )


NETWORK_VIEWS = Collection("network", NETWORKS, _details, _COLUMNS, _filters)
