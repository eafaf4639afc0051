from skerry.core.errors import MethodNotAllowed, WrongStatus
from skerry.http.error_formats import ErrorFormat, nova_error
from skerry.http.routes import Api
from skerry.share.api import (
    backends,
    discovery,
    extensions,
    group_types,
    groups,
    instances,
    messages,
    metadata,
    migrations,
    networks,
    quotas,
    replicas,
    rules,
    security_services,
    servers,
    shares,
    snapshot_instances,
    snapshots,
    types,
)
from skerry.share.microversions import VERSIONS

_MODULES = (
    *(backends, discovery, extensions, instances, messages, metadata, networks, quotas),
    *(group_types, groups, migrations, replicas, snapshot_instances),
    *(rules, security_services, servers, shares, snapshots, types),
)

API = Api(
    "/share",
    ErrorFormat(nova_error, {WrongStatus: 400, MethodNotAllowed: 404}),
    [module.routes for module in _MODULES],
    versions=VERSIONS,
    project_after="/v2",
)
