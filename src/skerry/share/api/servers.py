from collections.abc import Sequence

from msgspec import Struct

from skerry.core.errors import Invalid
from skerry.core.fields import Flag, Json, boolean
from skerry.http.routes import ADMIN, Routes
from skerry.share import microversions as mv
from skerry.share import servers
from skerry.share.api.common import NewStatus, ShareCall, times
from skerry.share.statuses import SERVER_LIFECYCLE
from skerry.share.tables import NETWORKS, SERVERS, ShareServer

routes = Routes("/v2")

_SERVER = "/share-servers/{server_id}"


class Unmanage(Struct):
    force: Flag = False


@routes.get("/share-servers", allow=ADMIN)
def index(call: ShareCall) -> Json:
    """As in Manila, a filter on a key that servers do not have matches none."""
    wanted = {key: call.query.text(key) for key in call.query.values if key != "all_tenants"}
    network = wanted.pop("share_network", None)
    found = [
        view
        for view in _views(call, SERVERS.all(call.tx, servers.VISIBLE))
        if all(str(view.get(key)) == value for key, value in wanted.items())
        and network in (None, view["share_network_id"], view["share_network_name"])
    ]
    return {"share_servers": found}


@routes.get(_SERVER, allow=ADMIN)
def show(call: ShareCall, server_id: str) -> Json:
    return _reply(call, servers.get(call, server_id))


@routes.get(f"{_SERVER}/details", allow=ADMIN)
def show_details(call: ShareCall, server_id: str) -> Json:
    return {"details": servers.get(call, server_id).details}


@routes.delete(_SERVER, allow=ADMIN, status=202)
def delete(call: ShareCall, server_id: str) -> None:
    servers.delete(call, server_id)


@routes.post(
    "/share-servers/manage", since=mv.V2_49, allow=ADMIN, status=202, envelope="share_server"
)
def manage(call: ShareCall, body: servers.ManageServer) -> Json:
    return _reply(call, servers.manage(call, body))


@routes.action(_SERVER, "unmanage", since=mv.V2_49, allow=ADMIN)
def unmanage(call: ShareCall, server_id: str, body: Unmanage | None) -> None:
    servers.unmanage(call, server_id, force=boolean(body.force, "force") if body else False)


@routes.action(_SERVER, "reset_status", since=mv.V2_49, allow=ADMIN)
def reset_status(call: ShareCall, server_id: str, body: NewStatus) -> None:
    SERVER_LIFECYCLE.reset(call.tx, servers.get(call, server_id), body.status)


@routes.action(_SERVER, "migration_check", since=mv.V2_57, allow=ADMIN, status=200)
def check_migration(call: ShareCall, server_id: str) -> Json:
    servers.get(call, server_id)
    abilities = ("writable", "nondisruptive", "preserve_snapshots", "migration_cancel")
    supported = dict.fromkeys((*abilities, "migration_get_progress"), False)
    return {"compatible": False, "supported_capabilities": supported}


@routes.action(_SERVER, "migration_start", since=mv.V2_57, allow=ADMIN)
@routes.action(_SERVER, "migration_complete", since=mv.V2_57, allow=ADMIN)
@routes.action(_SERVER, "migration_cancel", since=mv.V2_57, allow=ADMIN)
@routes.action(_SERVER, "migration_get_progress", since=mv.V2_57, allow=ADMIN)
@routes.action(_SERVER, "reset_task_state", since=mv.V2_57, allow=ADMIN)
def refuse_migration(call: ShareCall, server_id: str) -> None:
    servers.get(call, server_id)
    raise Invalid("The driver does not support migrating a share server. Migrate its shares.")


def _reply(call: ShareCall, server: ShareServer) -> Json:
    return {"share_server": _views(call, [server])[0] | {"backend_details": server.details}}


def _views(call: ShareCall, rows: Sequence[ShareServer]) -> list[Json]:
    networks = NETWORKS.grouped(call.tx, "id", (server.share_network_id or "" for server in rows))
    return [
        {
            "id": server.id,
            "project_id": server.project_id,
            "status": _status(call, server),
            "host": call.service.pools.host(server.backend),
            "share_network_id": network.id,
            "share_network_name": network.name or network.id,
            **times(server),
            **call.versioned(
                since=mv.V2_49,
                identifier=server.identifier,
                is_imported=server.is_imported,
                is_auto_deletable=server.is_auto_deletable,
            ),
            **call.versioned(since=mv.V2_51, share_network_subnet_id=server.subnet_id),
            **call.versioned(since=mv.V2_57, task_state=None, source_share_server_id=None),
            **call.versioned(since=mv.V2_63, security_service_update_support=False),
        }
        for server in rows
        for network in networks[server.share_network_id or ""]
    ]


def _status(call: ShareCall, server: ShareServer) -> str:
    as_blueprint = call.service.blueprint_replies and server.is_imported
    return "available" if as_blueprint and server.status == "active" else server.status
