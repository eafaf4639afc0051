"""Neutron's API: the routes of all its resources."""

from skerry.core.errors import Forbidden, OverQuota, PreconditionFailed
from skerry.http.error_formats import ErrorFormat, neutron_error
from skerry.http.routes import Api
from skerry.network.address_groups import api as address_groups
from skerry.network.address_scopes import api as address_scopes
from skerry.network.discovery import api as discovery
from skerry.network.floating_ips import api as floating_ips
from skerry.network.ip_availability import api as ip_availability
from skerry.network.networks import api as networks
from skerry.network.port_forwardings import api as port_forwardings
from skerry.network.ports import api as ports
from skerry.network.quotas import api as quotas
from skerry.network.rbac_policies import api as rbac_policies
from skerry.network.routers import api as routers
from skerry.network.security_groups import api as security_groups
from skerry.network.subnet_pools import api as subnet_pools
from skerry.network.subnets import api as subnets
from skerry.network.tags import api as tags

_MODULES = (
    address_groups,
    address_scopes,
    discovery,
    floating_ips,
    ip_availability,
    networks,
    port_forwardings,
    ports,
    quotas,
    rbac_policies,
    routers,
    security_groups,
    subnet_pools,
    subnets,
    tags,
)

_ERRORS = ErrorFormat(
    neutron_error,
    {OverQuota: 409},
    {
        Forbidden: "PolicyNotAuthorized",
        OverQuota: "OverQuota",
        PreconditionFailed: "RevisionNumberConstraintFailed",
    },
)

API = Api("/network", _ERRORS, [each.routes for each in _MODULES])
