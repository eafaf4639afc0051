from skerry.compute import servers
from skerry.compute.api.common import SERVER
from skerry.compute.tables import SERVERS
from skerry.http.routes import Routes
from skerry.storage.api import metadata

routes = Routes("/v2.1")

metadata.add_routes(
    routes,
    SERVER,
    servers.Metadata,
    read=lambda call, server_id: call.owned(SERVERS, server_id).metadata,
    write=servers.set_metadata,
    deleted_status=204,
)
