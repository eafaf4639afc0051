from skerry.compute.service import ComputeService, Host
from skerry.compute.tables import DISK, RAM, VCPUS, Server, host_account
from skerry.core import counters
from skerry.core.counters import Charges
from skerry.core.database import Transaction
from skerry.placement.capacity import Space
from skerry.placement.choice import Candidate, Demand, choose


def best_host(service: ComputeService, tx: Transaction, server: Server) -> Candidate:
    used = counters.read(tx, (host_account(name, RAM).scope for name in service.hosts))
    hosts = [_candidate(host, used, len(service.hosts)) for host in service.hosts.values()]
    return choose(hosts, Demand(server.needs, zones=[server.zone] if server.zone else None))


def _candidate(host: Host, used: Charges, hosts_on_machine: int) -> Candidate:
    settings, machine = host.settings, host.driver.capacity()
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
    return Candidate(host.name, settings.availability_zone, spaces, outage=host.outage)
