"""The routes of servers, their addresses, their topology, their password and their metadata."""

from skerry.compute import microversions as mv
from skerry.compute.api_common import SERVER, ComputeCall
from skerry.compute.scheduler.hints import Hints
from skerry.compute.servers.api_list import PARAMETERS, list_servers
from skerry.compute.servers.create import CreateRequest, create_servers
from skerry.compute.servers.delete import delete_server
from skerry.compute.servers.metadata import Metadata, set_server_metadata
from skerry.compute.servers.password import clear_server_password
from skerry.compute.servers.update import ServerChanges, update_server
from skerry.compute.servers.views import (
    addresses_view,
    new_server_view,
    server_detail_views,
    server_view,
    topology_view,
    updated_server_view,
)
from skerry.compute.tables import SERVERS
from skerry.core.errors import Invalid, NotFound
from skerry.core.fields import Json, boolean
from skerry.http import metadata_routes
from skerry.http.call import Reply
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes

routes = Routes("/v2.1")


@routes.get("/servers", allow=READER, only=PARAMETERS)
def index(call: ComputeCall) -> Json:
    page = list_servers(call)
    return page.reply(call, "servers", [call.summary("servers", server) for server in page.rows])


@routes.get("/servers/detail", allow=READER, only=PARAMETERS)
def index_in_detail(call: ComputeCall) -> Json:
    page = list_servers(call)
    return page.reply(call, "servers", server_detail_views(call, page.rows))


@routes.post("/servers", allow=MEMBER, status=202)
def create(call: ComputeCall, body: CreateRequest) -> Reply:
    if call.at_least(mv.AUTO_NETWORKS) and body.server.networks is None:
        raise Invalid('A server needs \'networks\', which is a list, "auto" or "none".')
    if not call.at_least(mv.AUTO_NETWORKS) and isinstance(body.server.networks, str):
        raise Invalid(f"'networks' must be a list before API version {mv.AUTO_NETWORKS}.")
    hints = body.hints or body.extension_hints or Hints()
    created = create_servers(call, body.server, hints, call.version)
    first = created.servers[0]
    if boolean(body.server.return_reservation_id, "return_reservation_id"):
        return Reply({"reservation_id": first.reservation_id})
    groups = [group.name for group in body.server.security_groups or ()]
    view = new_server_view(call, first, created.admin_password, groups)
    return Reply({"server": view}, headers={"Location": view["links"][0]["href"]})


@routes.get(SERVER, allow=READER)
def show(call: ComputeCall, server_id: str) -> Json:
    return {"server": server_view(call, call.owned(SERVERS, server_id))}


@routes.put(SERVER, allow=MEMBER, envelope="server")
def update(call: ComputeCall, server_id: str, body: ServerChanges) -> Json:
    return {"server": updated_server_view(call, update_server(call, server_id, body))}


@routes.delete(SERVER, allow=MEMBER, status=204)
def delete(call: ComputeCall, server_id: str) -> None:
    delete_server(call, server_id)


@routes.get(f"{SERVER}/ips", allow=READER)
def index_addresses(call: ComputeCall, server_id: str) -> Json:
    return {"addresses": addresses_view(call, call.owned(SERVERS, server_id))}


@routes.get(SERVER + "/ips/{network}", allow=READER)
def show_addresses(call: ComputeCall, server_id: str, network: str) -> Json:
    if network not in (found := index_addresses(call, server_id)["addresses"]):
        raise NotFound(f"Server {server_id} is on no network named '{network}'.")
    return {network: found[network]}


@routes.get(f"{SERVER}/topology", since=mv.TOPOLOGY, allow=READER)
def show_topology(call: ComputeCall, server_id: str) -> Json:
    return topology_view(call, call.owned(SERVERS, server_id))


@routes.get(f"{SERVER}/os-server-password", allow=READER)
def show_password(call: ComputeCall, server_id: str) -> Json:
    """Show the encrypted password that the guest posted to the metadata service, or was given."""
    return {"password": call.owned(SERVERS, server_id).encrypted_password or ""}


@routes.delete(f"{SERVER}/os-server-password", allow=MEMBER, status=204)
def clear_password(call: ComputeCall, server_id: str) -> None:
    clear_server_password(call, server_id)


metadata_routes.add_routes(
    routes,
    SERVER,
    Metadata,
    read=lambda call, server_id: call.owned(SERVERS, server_id).metadata,
    write=set_server_metadata,
    deleted_status=204,
)
