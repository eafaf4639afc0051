"""Manila's API: the routes of every resource."""

from skerry.core.errors import MethodNotAllowed, WrongStatus
from skerry.http.error_formats import ErrorFormat, nova_error
from skerry.http.routes import Api
from skerry.share.access import api as access
from skerry.share.backups import api as backups
from skerry.share.discovery import api as discovery
from skerry.share.export_locations import api as export_locations
from skerry.share.group_snapshots import api as group_snapshots
from skerry.share.group_types import api as group_types
from skerry.share.groups import api as groups
from skerry.share.instances import api as instances
from skerry.share.locks import api as locks
from skerry.share.messages import api as messages
from skerry.share.microversions import VERSIONS
from skerry.share.migrations import api as migrations
from skerry.share.networks import api as networks
from skerry.share.networks import api_subnets as subnets
from skerry.share.qos_types import api as qos_types
from skerry.share.quotas import api as quotas
from skerry.share.replicas import api as replicas
from skerry.share.security_services import api as security_services
from skerry.share.server_migrations import api as server_migrations
from skerry.share.servers import api as servers
from skerry.share.services import api as services
from skerry.share.shares import api as shares
from skerry.share.shares import api_actions as share_actions
from skerry.share.snapshot_instances import api as snapshot_instances
from skerry.share.snapshots import api as snapshots
from skerry.share.transfers import api as transfers
from skerry.share.types import api as types

API = Api(
    "/share",
    ErrorFormat(nova_error, {WrongStatus: 400, MethodNotAllowed: 404}),
    [
        discovery.root_routes,
        discovery.routes,
        services.routes,
        servers.routes,
        server_migrations.routes,
        networks.routes,
        subnets.routes,
        security_services.routes,
        shares.routes,
        share_actions.routes,
        snapshots.routes,
        access.routes,
        replicas.routes,
        migrations.routes,
        locks.routes,
        transfers.routes,
        qos_types.routes,
        backups.routes,
        instances.routes,
        snapshot_instances.routes,
        export_locations.routes,
        types.routes,
        group_types.routes,
        groups.routes,
        group_snapshots.routes,
        quotas.routes,
        messages.routes,
    ],
    versions=VERSIONS,
    project_after="/v2",
)
