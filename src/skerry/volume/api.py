"""The routes of every resource, as one API."""

from skerry.core.errors import WrongStatus
from skerry.http.error_formats import ErrorFormat, nova_error
from skerry.http.routes import Api
from skerry.volume.attachments import api as attachments
from skerry.volume.attachments import api_legacy as legacy_attachments
from skerry.volume.backups import api as backups
from skerry.volume.discovery import api as discovery
from skerry.volume.group_snapshots import api as group_snapshots
from skerry.volume.groups import api as groups
from skerry.volume.manageable import api as manageable
from skerry.volume.messages import api as messages
from skerry.volume.microversions import VERSIONS
from skerry.volume.quotas import api as quotas
from skerry.volume.services import api as services
from skerry.volume.services import api_pools as pools
from skerry.volume.snapshots import api as snapshots
from skerry.volume.transfers import api as transfers
from skerry.volume.types import api as types
from skerry.volume.types import api_default_types as default_types
from skerry.volume.types import api_encryption as encryption
from skerry.volume.types import api_group_types as group_types
from skerry.volume.types import api_qos_specs as qos_specs
from skerry.volume.unsupported import api as unsupported
from skerry.volume.volumes import api as volumes
from skerry.volume.volumes import api_actions as volume_actions

API = Api(
    "/volume",
    ErrorFormat(nova_error, {WrongStatus: 400}),
    [
        attachments.routes,
        backups.routes,
        default_types.routes,
        discovery.routes,
        discovery.version_routes,
        encryption.routes,
        group_snapshots.routes,
        group_types.routes,
        groups.routes,
        legacy_attachments.routes,
        manageable.routes,
        messages.routes,
        pools.routes,
        qos_specs.routes,
        quotas.routes,
        services.routes,
        snapshots.routes,
        transfers.routes,
        types.routes,
        unsupported.routes,
        volume_actions.routes,
        volumes.routes,
    ],
    versions=VERSIONS,
    project_after="/v3",
    former_base="/v2",
)
