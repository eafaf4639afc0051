"""Each host's capacity and use, in the form that the filters and weighers take."""

from collections import Counter
from collections.abc import Iterator, Mapping

from skerry.compute.backends import Host
from skerry.compute.service import ComputeService
from skerry.compute.tables import DISK, RAM, VCPUS, host_account
from skerry.core import counters
from skerry.core.counters import Account, Charges
from skerry.core.database import Transaction
from skerry.placement.capacity import Space
from skerry.placement.scheduler import Candidate
from skerry.storage.disks import DiskUser


def host_candidates(service: ComputeService, tx: Transaction) -> list[Candidate]:
    used = counters.read(tx, (host_account(name, RAM).scope for name in service.hosts))
    hosts = list(service.hosts.values())
    on_node, shared = Counter(host.node for host in hosts), service.disks.spaces(tx)
    zones = service.zones_by_host(tx)
    return [_candidate(host, zones[host.name], used, on_node[host.node], shared) for host in hosts]


def disk_users(service: ComputeService) -> Iterator[DiskUser]:
    """Describe each host's use of its disk, which storage pools on the same disk must count."""
    for host in service.hosts.values():
        figures, ratio = host.stats.value, host.settings.disk_allocation_ratio
        if figures.device is not None and not host.blockers:
            name, account = f"compute {host.name}", host_account(host.name, DISK)
            yield DiskUser(name, account, host.node, figures.device, *figures.capacity.disk, ratio)


def _candidate(
    host: Host, zone: str, used: Charges, hosts_on_machine: int, shared: Mapping[Account, Space]
) -> Candidate:
    settings, machine = host.settings, host.stats.value.capacity
    vcpus = settings.vcpus or machine.vcpus / hosts_on_machine
    ram = settings.ram_mib or machine.ram_mib / hosts_on_machine
    measures = {
        RAM: (ram, ram, settings.ram_allocation_ratio),
        VCPUS: (vcpus, vcpus, settings.cpu_allocation_ratio),
        DISK: (machine.disk.total, machine.disk.free, settings.disk_allocation_ratio),
    }
    spaces = {
        unit: Space(total, free, used.get(host_account(host.name, unit), 0), ratio=ratio)
        for unit, (total, free, ratio) in measures.items()
    }
    spaces[DISK] = shared.get(host_account(host.name, DISK), spaces[DISK])
    return Candidate(host.name, zone, spaces, outage=host.outage)
