"""Choosing the host that a live migration or an evacuation takes a server to."""

from collections.abc import Mapping

from skerry.compute.backends import Host
from skerry.compute.hardware.validation import unsuitable_hosts
from skerry.compute.scheduler.capacity import host_candidates
from skerry.compute.scheduler.choose_host import choose_host
from skerry.compute.service import ComputeService
from skerry.compute.tables import FORCED_DOWN_HOSTS, GUESTS, STALE, Server, resources_needed
from skerry.core.database import Transaction
from skerry.explain import decisions
from skerry.placement.scheduler import Demand
from skerry.volume.attachments.guest_disks import why_unreachable
from skerry.volume.attachments.lookup import attached_volumes


def choose_destination(
    service: ComputeService,
    tx: Transaction,
    server: Server,
    vetoes: Mapping[str, str],
    *,
    forced: bool = False,
) -> str:
    """Return a host other than the server's, or raise `NoValidHost`.

    A host that is `forced` may be disabled, in another zone, or against the server's group. It must
    still be able to run the guest, and have room for it.
    """
    vetoes = {**unable_hosts(service, tx, server), **vetoes}
    if not forced:
        return choose_host(service, tx, server, vetoes).name
    vetoes = unsuitable_hosts(service.hosts.values(), server) | vetoes
    demand = Demand(resources_needed(server), vetoes=vetoes)
    return decisions.choose(tx, server.id, host_candidates(service, tx), demand).name


def incompatible_hosts(service: ComputeService, source: Host) -> dict[str, str]:
    """Return the hosts that a guest cannot migrate to while it runs, each with the reason."""
    hosts = (host for host in service.hosts.values() if not host.outage)
    return {host.name: why for host in hosts if (why := _incompatibility(source, host))}


def _incompatibility(source: Host, host: Host) -> str | None:
    old, new = source.features.cpu, host.features.cpu
    if host.settings.driver != source.settings.driver:
        return "has another hypervisor driver"
    if (new.accelerator, new.vendor) != (old.accelerator, old.vendor):
        return "has another kind of processor"
    if lacking := sorted(set(old.flags) - set(new.flags)):
        return f"has a processor that lacks {', '.join(lacking)}"
    return None


def unable_hosts(service: ComputeService, tx: Transaction, server: Server) -> dict[str, str]:
    """Return the hosts that no kind of move can take a server to."""
    volumes = [volume for _, volume in attached_volumes(tx, server.id)]
    stale = {service.node_of(each) for each in GUESTS.all(tx, server_id=server.id, role=STALE)}
    found = {each.id: "is forced down" for each in FORCED_DOWN_HOSTS.all(tx)}
    for host in service.hosts.values():
        if host.node in stale:
            found[host.name] = "has yet to delete an earlier guest of the server"
        for volume in volumes:
            if why := why_unreachable(service.volumes, volume, host.node):
                found[host.name] = f"cannot reach a volume that {why}"
    return found | {server.host or "": "is where the server is"}
