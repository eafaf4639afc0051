"""Whether each host is up and enabled, in the words of a server's `host_status`."""

from skerry.compute.service import ComputeService
from skerry.compute.tables import DISABLED_HOSTS, FORCED_DOWN_HOSTS
from skerry.core.database import Transaction


def host_statuses(service: ComputeService, tx: Transaction) -> dict[str, str]:
    statuses = {name: "UNKNOWN" if host.outage else "UP" for name, host in service.hosts.items()}
    statuses |= {host.id: "DOWN" for host in FORCED_DOWN_HOSTS.all(tx)}
    return statuses | {host.id: "MAINTENANCE" for host in DISABLED_HOSTS.all(tx)}
