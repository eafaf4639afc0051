from skerry.compute.api import (
    actions,
    consoles,
    discovery,
    flavors,
    history,
    hosts,
    key_pairs,
    metadata,
    passwords,
    quotas,
    security_groups,
    server_groups,
    servers,
    volume_attachments,
)
from skerry.core.errors import OverQuota
from skerry.http.dialects import Dialect, nova_error
from skerry.http.routes import Api

_MODULES = (
    actions,
    consoles,
    discovery,
    flavors,
    history,
    hosts,
    key_pairs,
    metadata,
    passwords,
    quotas,
    security_groups,
    server_groups,
    servers,
    volume_attachments,
)

API = Api(
    "/compute",
    Dialect(nova_error, {OverQuota: 403}),
    [module.routes for module in _MODULES],
    versions=discovery.VERSIONS,
    project_after="/v2.1",
)
