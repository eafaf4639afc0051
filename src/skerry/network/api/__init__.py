from skerry.core.errors import OverQuota
from skerry.http.dialects import Dialect, neutron_error
from skerry.http.routes import Api
from skerry.network.api import discovery, networks, ports, routers, security_groups, subnets

API = Api(
    "/network",
    Dialect(neutron_error, {OverQuota: 409}),
    [
        discovery.routes,
        networks.routes,
        ports.routes,
        routers.routes,
        security_groups.routes,
        subnets.routes,
    ],
)
