"""Share servers as JSON."""

from collections.abc import Sequence

from skerry.core.fields import Json
from skerry.share import microversions as mv
from skerry.share.api_common import ShareCall, timestamps
from skerry.share.servers.add_subnet import can_gain_subnets
from skerry.share.tables import NETWORKS, ShareServer


def server_reply(call: ShareCall, server: ShareServer) -> Json:
    return {"share_server": server_views(call, [server])[0] | {"backend_details": server.details}}


def server_views(call: ShareCall, rows: Sequence[ShareServer]) -> list[Json]:
    networks = NETWORKS.grouped(call.tx, "id", (server.share_network_id or "" for server in rows))
    return [
        {
            "id": server.id,
            "project_id": server.project_id,
            "status": _status(call, server),
            "host": call.service.pools.host(server.backend),
            "share_network_id": network.id,
            "share_network_name": network.name or network.id,
            **timestamps(server),
            **call.versioned(
                since=mv.MANAGE_SHARE_SERVERS,
                identifier=server.identifier,
                is_imported=server.is_imported,
                is_auto_deletable=server.is_auto_deletable,
            ),
            **call.versioned(
                since=mv.SUBNETS,
                until=mv.MULTIPLE_SUBNETS,
                share_network_subnet_id=server.subnet_id,
            ),
            **call.versioned(
                since=mv.MULTIPLE_SUBNETS,
                share_network_subnet_ids=sorted(server.subnet_ids),
                network_allocation_update_support=can_gain_subnets(call.service, server),
            ),
            **call.versioned(
                since=mv.SERVER_MIGRATION,
                task_state=server.task_state,
                source_share_server_id=server.source_server_id,
            ),
            **call.versioned(
                since=mv.UPDATE_SECURITY_SERVICE,
                security_service_update_support=call.service.backend(server.backend).can_join,
            ),
            **call.versioned(since=mv.ENCRYPTION_KEY_REF, encryption_key_ref=None),
        }
        for server in rows
        for network in networks[server.share_network_id or ""]
    ]


def _status(call: ShareCall, server: ShareServer) -> str:
    """Return a server's status. In Manila's blueprint, a managed server is `available`."""
    as_blueprint = call.service.blueprint_replies and server.is_imported
    return "available" if as_blueprint and server.status == "active" else server.status
