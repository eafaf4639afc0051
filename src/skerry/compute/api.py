"""The Compute API: the routes of every resource, and the form of its errors."""

from skerry.compute import microversions as mv
from skerry.compute.aggregates import api as aggregates
from skerry.compute.consoles import api as consoles
from skerry.compute.diagnostics import api as diagnostics
from skerry.compute.discovery import api as discovery
from skerry.compute.external_events import api as external_events
from skerry.compute.flavors import api as flavors
from skerry.compute.hypervisors import api as hypervisors
from skerry.compute.images import api as images
from skerry.compute.instance_actions import api as instance_actions
from skerry.compute.interfaces import api as interfaces
from skerry.compute.key_pairs import api as key_pairs
from skerry.compute.limits import api as limits
from skerry.compute.migrations import api as migrations
from skerry.compute.quotas import api as quotas
from skerry.compute.security_groups import api as security_groups
from skerry.compute.server_groups import api as server_groups
from skerry.compute.servers import api as servers
from skerry.compute.servers import api_actions as server_actions
from skerry.compute.servers import api_migrations as server_migrations
from skerry.compute.servers import api_tags as server_tags
from skerry.compute.services import api as services
from skerry.compute.shares import api as shares
from skerry.compute.usage import api as usage
from skerry.compute.volume_attachments import api as volume_attachments
from skerry.core.errors import OverQuota
from skerry.http.error_formats import ErrorFormat, nova_error
from skerry.http.routes import Api, KnownParameters

API = Api(
    "/compute",
    ErrorFormat(nova_error, {OverQuota: 403}),
    [
        aggregates.routes,
        consoles.routes,
        diagnostics.routes,
        discovery.extension_routes,
        discovery.routes,
        external_events.routes,
        flavors.routes,
        hypervisors.routes,
        images.routes,
        instance_actions.routes,
        interfaces.routes,
        key_pairs.routes,
        limits.routes,
        migrations.routes,
        quotas.routes,
        security_groups.routes,
        server_actions.routes,
        server_groups.routes,
        server_migrations.routes,
        server_tags.routes,
        servers.routes,
        services.routes,
        shares.routes,
        usage.routes,
        volume_attachments.routes,
    ],
    versions=mv.VERSIONS,
    project_after="/v2.1",
    only=KnownParameters(mv.FLAVOR_NAME_FILTER),
    lone_envelope=True,
)
