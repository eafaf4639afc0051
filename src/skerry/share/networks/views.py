"""Share networks and their subnets as JSON."""

from collections.abc import Mapping, Sequence

from skerry.core.fields import Json
from skerry.http.times import to_microsecond
from skerry.share import microversions as mv
from skerry.share.api_common import ShareCall, timestamps
from skerry.share.networks.lookup import status_of, supports_updates
from skerry.share.networks.security_services import Change
from skerry.share.servers.add_subnet import can_gain_subnets
from skerry.share.tables import NETWORKS, SERVERS, SUBNETS, ShareNetwork, ShareSubnet


def network_reply(call: ShareCall, network: ShareNetwork) -> Json:
    return {"share_network": network_views(call, [network])[0]}


def network_views(call: ShareCall, rows: Sequence[ShareNetwork]) -> list[Json]:
    ids = [network.id for network in rows]
    subnets = SUBNETS.grouped(call.tx, "share_network_id", ids)
    servers = SERVERS.grouped(call.tx, "share_network_id", ids)
    return [
        {
            "id": network.id,
            "name": network.name,
            "description": network.description,
            "project_id": network.project_id,
            "created_at": to_microsecond(network.created_at),
            "updated_at": network.edited_at and to_microsecond(network.edited_at),
            **call.versioned(
                since=mv.UPDATE_SECURITY_SERVICE,
                status=status_of(network, servers[network.id]),
                security_service_update_support=supports_updates(call.service, servers[network.id]),
            ),
            **call.versioned(
                since=mv.MULTIPLE_SUBNETS,
                network_allocation_update_support=all(
                    can_gain_subnets(call.service, server) for server in servers[network.id]
                ),
            ),
            **call.versioned(until=mv.NO_NOVA_NETWORK, nova_net_id=None),
            **call.versioned(
                until=mv.SUBNETS, **_addressing(call, _default_subnet(subnets[network.id]))
            ),
            **call.versioned(
                since=mv.SUBNETS,
                share_network_subnets=[_subnet_fields(call, s) for s in subnets[network.id]],
            ),
        }
        for network in rows
    ]


def check_reply(call: ShareCall, change: Change, by_backend: Mapping[str, bool]) -> Json:
    return _hosts_reply(call, by_backend) | {
        "requested_operation": {
            "operation": "update_security_service" if change.old else "add_security_service",
            "current_security_service": change.old and change.old.id,
            "new_security_service": change.new.id,
        },
    }


def subnet_check_reply(call: ShareCall, reasons: Mapping[str, str | None]) -> Json:
    """Manila's reply does not say why a subnet cannot be added, so `reason` is Skerry's own."""
    reply = _hosts_reply(call, {backend: not reason for backend, reason in reasons.items()})
    reason = next(filter(None, reasons.values()), None)
    return reply | ({"reason": reason} if reason else {})


def _hosts_reply(call: ShareCall, by_backend: Mapping[str, bool]) -> Json:
    """Render the result of a check. Only an administrator is told of hosts."""
    reply: Json = {"compatible": all(by_backend.values())}
    if call.caller.is_admin:
        host_of = call.service.pools.host
        reply["hosts_check_result"] = {host_of(name): by_backend[name] for name in by_backend}
    return reply


def subnet_view(call: ShareCall, subnet: ShareSubnet) -> Json:
    return subnet_views(call, NETWORKS.get(call.tx, subnet.share_network_id), [subnet])[0]


def subnet_views(call: ShareCall, network: ShareNetwork, rows: Sequence[ShareSubnet]) -> list[Json]:
    named = {"share_network_id": network.id, "share_network_name": network.name}
    return [_subnet_fields(call, subnet) | named for subnet in rows]


def _default_subnet(subnets: Sequence[ShareSubnet]) -> ShareSubnet | None:
    return next((subnet for subnet in subnets if subnet.zone is None), None)


def _subnet_fields(call: ShareCall, subnet: ShareSubnet) -> Json:
    return {
        "id": subnet.id,
        "availability_zone": subnet.zone,
        **timestamps(subnet),
        **_addressing(call, subnet),
        **call.versioned(since=mv.SUBNET_METADATA, metadata=subnet.metadata),
    }


def _addressing(call: ShareCall, subnet: ShareSubnet | None) -> Json:
    """Return the fields that were a share network's own before it had subnets."""
    return {
        "neutron_net_id": subnet and subnet.neutron_net_id,
        "neutron_subnet_id": subnet and subnet.neutron_subnet_id,
        "cidr": subnet and subnet.cidr,
        "ip_version": subnet and subnet.ip_version,
        "network_type": subnet and subnet.network_type,
        "segmentation_id": subnet and subnet.segmentation_id,
        **call.versioned(since=mv.NETWORK_GATEWAY, gateway=subnet and subnet.gateway),
        **call.versioned(since=mv.NETWORK_MTU, mtu=subnet and subnet.mtu),
    }
