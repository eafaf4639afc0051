from skerry.core.errors import OverQuota
from skerry.http.error_formats import ErrorFormat, neutron_error
from skerry.http.routes import Api
from skerry.network.api import (
    discovery,
    floating_ips,
    networks,
    ports,
    quotas,
    routers,
    security_groups,
    subnets,
)

_MODULES = (discovery, floating_ips, networks, ports, quotas, routers, security_groups, subnets)

API = Api(
    "/network", ErrorFormat(neutron_error, {OverQuota: 409}), [each.routes for each in _MODULES]
)
