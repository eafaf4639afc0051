from skerry.core.errors import WrongStatus
from skerry.http.error_formats import ErrorFormat, nova_error
from skerry.http.routes import Api
from skerry.volume.api import (
    absent,
    actions,
    adoption,
    attachments,
    backends,
    default_types,
    discovery,
    extensions,
    group_snapshots,
    group_types,
    groups,
    legacy_attach,
    messages,
    pools,
    qos,
    quotas,
    snapshots,
    transfers,
    types,
    volumes,
)
from skerry.volume.microversions import VERSIONS

_MODULES = (
    *(absent, actions, adoption, attachments, backends, default_types, discovery),
    *(extensions, group_snapshots, group_types, groups, legacy_attach, messages, pools),
    *(qos, quotas, snapshots, transfers, types, volumes),
)

API = Api(
    "/volume",
    ErrorFormat(nova_error, {WrongStatus: 400}),
    [module.routes for module in _MODULES],
    versions=VERSIONS,
    project_after="/v3",
    former_base="/v2",
)
