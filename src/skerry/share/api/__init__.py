from skerry.core.errors import WrongStatus
from skerry.http.dialects import Dialect, nova_error
from skerry.http.routes import Api
from skerry.share.api import (
    backends,
    discovery,
    instances,
    metadata,
    networks,
    quotas,
    rules,
    security_services,
    servers,
    shares,
    snapshots,
    types,
)

_MODULES = (
    *(backends, discovery, instances, metadata, networks, quotas),
    *(rules, security_services, servers, shares, snapshots, types),
)

API = Api(
    "/share",
    Dialect(nova_error, {WrongStatus: 400}),
    [*(module.routes for module in _MODULES), backends.message_routes],
    versions=discovery.VERSIONS,
    project_after="/v2",
)
