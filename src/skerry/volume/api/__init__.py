from skerry.core.errors import WrongStatus
from skerry.http.dialects import Dialect, nova_error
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

_MODULES = (
    *(absent, actions, adoption, attachments, backends, default_types, discovery),
    *(extensions, group_snapshots, group_types, groups, legacy_attach, messages, pools),
    *(qos, quotas, snapshots, transfers, types, volumes),
)

API = Api(
    "/volume",
    Dialect(nova_error, {WrongStatus: 400}),
    [module.routes for module in _MODULES],
    versions=discovery.VERSIONS,
    project_after="/v3",
    former_base="/v2",
)
