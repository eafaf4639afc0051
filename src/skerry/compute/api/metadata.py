from skerry.compute import servers
from skerry.compute.api.common import SERVER
from skerry.compute.tables import SERVERS
from skerry.http import metadata_routes
from skerry.http.routes import Routes

routes = Routes("/v2.1")

metadata_routes.add_routes(
    routes,
    SERVER,
    servers.Metadata,
    read=lambda call, server_id: call.owned(SERVERS, server_id).metadata,
    write=servers.set_metadata,
    deleted_status=204,
)
