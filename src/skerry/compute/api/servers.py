from msgspec import Struct, field

from skerry.compute import booting, servers
from skerry.compute.api import server_lists, server_views
from skerry.compute.api.common import SERVER, ComputeCall
from skerry.compute.tables import SERVERS
from skerry.core.errors import NotFound
from skerry.core.fields import Json, boolean
from skerry.http.call import Reply
from skerry.http.routes import MEMBER, READER, Routes

routes = Routes("/v2.1")


class Creation(Struct):
    server: booting.NewServer
    hints: booting.Hints | None = field(name="os:scheduler_hints", default=None)
    same_hints: booting.Hints | None = field(name="OS-SCH-HNT:scheduler_hints", default=None)


@routes.get("/servers", allow=READER)
def index(call: ComputeCall) -> Json:
    page = server_lists.page(call)
    return page.reply(call, "servers", [call.summary("servers", server) for server in page.rows])


@routes.get("/servers/detail", allow=READER)
def index_in_detail(call: ComputeCall) -> Json:
    page = server_lists.page(call)
    return page.reply(call, "servers", server_views.details(call, page.rows))


@routes.post("/servers", allow=MEMBER, status=202)
def create(call: ComputeCall, body: Creation) -> Reply:
    made = booting.create(call, body.server, body.hints or body.same_hints or booting.Hints())
    first = made.servers[0]
    if boolean(body.server.return_reservation_id, "return_reservation_id"):
        return Reply({"reservation_id": first.reservation_id})
    links = call.links("servers", first.id)
    groups = [group.name for group in body.server.security_groups or ()] or ["default"]
    view = {
        "id": first.id,
        "links": links,
        "adminPass": made.admin_password,
        "OS-DCF:diskConfig": first.disk_config,
        "security_groups": [{"name": name} for name in groups],
    }
    return Reply({"server": view}, headers={"Location": links[0]["href"]})


@routes.get(SERVER, allow=READER)
def show(call: ComputeCall, server_id: str) -> Json:
    return {"server": server_views.details(call, [call.owned(SERVERS, server_id)])[0]}


@routes.put(SERVER, allow=MEMBER, envelope="server")
def update(call: ComputeCall, server_id: str, body: servers.Details) -> Json:
    return {"server": server_views.basic(call, servers.update(call, server_id, body))}


@routes.delete(SERVER, allow=MEMBER, status=204)
def delete(call: ComputeCall, server_id: str) -> None:
    servers.delete(call, server_id)


@routes.get(f"{SERVER}/ips", allow=READER)
def index_addresses(call: ComputeCall, server_id: str) -> Json:
    return {"addresses": server_views.plain_addresses(call, call.owned(SERVERS, server_id))}


@routes.get(SERVER + "/ips/{network}", allow=READER)
def show_addresses(call: ComputeCall, server_id: str, network: str) -> Json:
    if network not in (found := index_addresses(call, server_id)["addresses"]):
        raise NotFound(f"Server {server_id} is on no network named '{network}'.")
    return {network: found[network]}
