from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from skerry.compute import hardware
from skerry.compute.service import ComputeService, Host
from skerry.compute.tables import (
    DISABLED_HOSTS,
    DISK,
    GUESTS,
    RAM,
    SERVER_GROUPS,
    SERVERS,
    VCPUS,
    Server,
    host_account,
    needs,
)
from skerry.core import counters
from skerry.core.counters import Account, Charges
from skerry.core.database import Transaction
from skerry.core.table import Condition
from skerry.explain import decisions
from skerry.placement.capacity import Space
from skerry.placement.scheduler import Candidate, Demand
from skerry.storage.disks import DiskUser


def best_host(
    service: ComputeService,
    tx: Transaction,
    server: Server,
    vetoes: Mapping[str, str] | None = None,
    prefer: str | None = None,
) -> Candidate:
    """`vetoes` says, for hosts that this request rules out, why it does."""
    disabled = {host.id: "is disabled" for host in DISABLED_HOSTS.all(tx)}
    demand = Demand(
        needs(server),
        zones=[server.asked_zone] if server.asked_zone else None,
        vetoes={
            **hardware.vetoes(service.hosts.values(), server),
            **_against_group(service, tx, server),
            **(vetoes or {}),
            **disabled,
        },
    )
    return decisions.choose(tx, server.id, candidates(service, tx), demand, prefer)


def candidates(service: ComputeService, tx: Transaction) -> list[Candidate]:
    used = counters.read(tx, (host_account(name, RAM).scope for name in service.hosts))
    hosts = list(service.hosts.values())
    on_node, shared = Counter(host.node for host in hosts), service.disks.spaces(tx)
    return [_candidate(host, used, on_node[host.node], shared) for host in hosts]


def disk_users(service: ComputeService) -> Iterator[DiskUser]:
    for host in service.hosts.values():
        figures, ratio = host.stats.value, host.settings.disk_allocation_ratio
        if figures.device is not None and not host.blockers:
            name, account = f"compute {host.name}", host_account(host.name, DISK)
            yield DiskUser(name, account, host.node, figures.device, *figures.capacity.disk, ratio)


def all_but(service: ComputeService, hosts: Sequence[str], reason: str) -> dict[str, str]:
    return {name: reason for name in service.hosts if name not in hosts}


def hosts_of(tx: Transaction, servers: Condition) -> list[str]:
    """Return where these servers are, and where a resize may yet put them."""
    ids = SERVERS.select(servers).with_only_columns(SERVERS.c.id)
    return [guest.host for guest in GUESTS.all(tx, GUESTS.c.server_id.in_(ids))]


def _against_group(service: ComputeService, tx: Transaction, server: Server) -> dict[str, str]:
    if not (server.group_id and (group := SERVER_GROUPS.find(tx, server.group_id))):
        return {}
    taken = hosts_of(tx, (SERVERS.c.group_id == group.id) & (SERVERS.c.id != server.id))
    if group.policy == "anti-affinity":
        return dict.fromkeys(taken, "has another server of the anti-affinity group")
    return all_but(service, taken, "lacks the servers of the affinity group") if taken else {}


def _candidate(
    host: Host, used: Charges, hosts_on_machine: int, shared: Mapping[Account, Space]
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
    return Candidate(host.name, settings.availability_zone, spaces, outage=host.outage)
