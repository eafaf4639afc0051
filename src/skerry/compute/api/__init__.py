from skerry.compute.api import discovery, flavors, hosts, servers
from skerry.core.errors import OverQuota
from skerry.http.dialects import Dialect, nova_error
from skerry.http.routes import Api

API = Api(
    "/compute",
    Dialect(nova_error, {OverQuota: 403}),
    [discovery.routes, flavors.routes, hosts.routes, servers.routes],
    versions=discovery.VERSIONS,
    project_after="/v2.1",
)
