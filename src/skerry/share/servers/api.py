"""The routes of share servers, which only administrators see."""

from skerry.core.fields import Json, boolean
from skerry.http.policy import ADMIN
from skerry.http.routes import Routes
from skerry.share import microversions as mv
from skerry.share.api_common import NewStatus, ShareCall
from skerry.share.servers.delete import delete_server
from skerry.share.servers.lookup import get_server
from skerry.share.servers.manage import ManageServer, manage_server
from skerry.share.servers.unmanage import UnmanageServer, unmanage_server
from skerry.share.servers.views import server_reply, server_views
from skerry.share.tables import IS_VISIBLE_SERVER, SERVER_LIFECYCLE, SERVERS

routes = Routes("/v2")

_SERVER = "/share-servers/{server_id}"


@routes.get("/share-servers", allow=ADMIN)
def index(call: ShareCall) -> Json:
    """List servers. As in Manila, a filter on a key that servers do not have matches none."""
    wanted = {key: call.query.text(key) for key in call.query.whole() if key != "all_tenants"}
    network = wanted.pop("share_network", None)
    rows = SERVERS.all(call.tx, IS_VISIBLE_SERVER)
    if call.at_least(mv.SUBNETS) and (subnet_id := wanted.pop("share_network_subnet_id", None)):
        rows = [server for server in rows if subnet_id in server.subnet_ids]
    found = [
        view
        for view in server_views(call, rows)
        if all(str(view.get(key)) == value for key, value in wanted.items())
        and network in (None, view["share_network_id"], view["share_network_name"])
    ]
    return {"share_servers": found}


@routes.get(_SERVER, allow=ADMIN)
def show(call: ShareCall, server_id: str) -> Json:
    return server_reply(call, get_server(call, server_id))


@routes.get(f"{_SERVER}/details", allow=ADMIN)
def show_details(call: ShareCall, server_id: str) -> Json:
    return {"details": get_server(call, server_id).details}


@routes.delete(_SERVER, allow=ADMIN, status=202)
def delete(call: ShareCall, server_id: str) -> None:
    delete_server(call, server_id)


@routes.post(
    "/share-servers/manage",
    since=mv.MANAGE_SHARE_SERVERS,
    allow=ADMIN,
    status=202,
    envelope="share_server",
)
def manage(call: ShareCall, body: ManageServer) -> Json:
    return server_reply(call, manage_server(call, body))


@routes.action(_SERVER, "unmanage", since=mv.MANAGE_SHARE_SERVERS, allow=ADMIN)
def unmanage(call: ShareCall, server_id: str, body: UnmanageServer | None) -> None:
    unmanage_server(call, server_id, force=boolean(body.force, "force") if body else False)


@routes.action(_SERVER, "reset_status", since=mv.MANAGE_SHARE_SERVERS, allow=ADMIN)
def reset_status(call: ShareCall, server_id: str, body: NewStatus) -> None:
    SERVER_LIFECYCLE.reset(call.tx, get_server(call, server_id), body.status)
