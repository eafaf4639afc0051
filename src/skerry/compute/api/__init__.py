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
from skerry.compute.microversions import VERSIONS
from skerry.core.errors import OverQuota
from skerry.http.error_formats import ErrorFormat, nova_error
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
    ErrorFormat(nova_error, {OverQuota: 403}),
    [module.routes for module in _MODULES],
    versions=VERSIONS,
    project_after="/v2.1",
)
