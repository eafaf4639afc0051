"""The Compute API: the routes of every resource, and the form of its errors."""

from skerry.compute import microversions as mv
from skerry.compute.consoles import api as consoles
from skerry.compute.discovery import api as discovery
from skerry.compute.flavors import api as flavors
from skerry.compute.instance_actions import api as instance_actions
from skerry.compute.key_pairs import api as key_pairs
from skerry.compute.migrations import api as migrations
from skerry.compute.quotas import api as quotas
from skerry.compute.security_groups import api as security_groups
from skerry.compute.server_groups import api as server_groups
from skerry.compute.servers import api as servers
from skerry.compute.servers import api_actions as server_actions
from skerry.compute.services import api as services
from skerry.compute.volume_attachments import api as volume_attachments
from skerry.core.errors import OverQuota
from skerry.http.error_formats import ErrorFormat, nova_error
from skerry.http.routes import Api

API = Api(
    "/compute",
    ErrorFormat(nova_error, {OverQuota: 403}),
    [
        consoles.routes,
        discovery.routes,
        flavors.routes,
        instance_actions.routes,
        key_pairs.routes,
        migrations.routes,
        quotas.routes,
        security_groups.routes,
        server_groups.routes,
        servers.routes,
        server_actions.routes,
        services.routes,
        volume_attachments.routes,
    ],
    versions=mv.VERSIONS,
    project_after="/v2.1",
)
