"""Neutron's API: the routes of all its resources."""

from skerry.core.errors import OverQuota
from skerry.http.error_formats import ErrorFormat, neutron_error
from skerry.http.routes import Api
from skerry.network.discovery import api as discovery
from skerry.network.floating_ips import api as floating_ips
from skerry.network.ip_availability import api as ip_availability
from skerry.network.networks import api as networks
from skerry.network.ports import api as ports
from skerry.network.quotas import api as quotas
from skerry.network.routers import api as routers
from skerry.network.security_groups import api as security_groups
from skerry.network.subnets import api as subnets
from skerry.network.tags import api as tags

_MODULES = (
    discovery,
    floating_ips,
    ip_availability,
    networks,
    ports,
    quotas,
    routers,
    security_groups,
    subnets,
    tags,
)

API = Api(
    "/network", ErrorFormat(neutron_error, {OverQuota: 409}), [each.routes for each in _MODULES]
)
