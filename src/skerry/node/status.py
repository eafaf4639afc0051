"""What `skerry status` shows: zones, back ends, capacity and the operations under way."""

import math
from collections.abc import Iterator
from pathlib import Path

from msgspec import structs

from skerry.compute.scheduler.capacity import host_candidates
from skerry.compute.tables import DISABLED_HOSTS, RAM, VCPUS
from skerry.core.backend import Backend
from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.lifecycle import action_of
from skerry.host.machine import DiskSpace
from skerry.network.dns_zones import upstreams
from skerry.node.cloud import Cloud
from skerry.node.status_reply import (
    BackendStatus,
    BackupRepository,
    Capacity,
    Disk,
    Node,
    Pool,
    Running,
    Status,
    Zone,
)
from skerry.placement.capacity import Space
from skerry.placement.scheduler import Candidate
from skerry.schedule.tables import SCHEDULES
from skerry.share import tables as share_tables
from skerry.storage.pools import backend_name
from skerry.volume.tables import ATTACHMENTS, BACKEND_STATES

MAX_OPERATIONS = 100
_STATE = "state directory"
_STATES = ("up", "disabled", "down")  # A service in a zone is as good as its best back end.


def look(ctx: Context[Cloud]) -> Status:
    """Describe the cloud. A tenant sees zones and its own operations, but no back ends."""
    cloud, found = ctx.service, list(backends(ctx.service, ctx.tx))
    held = [record for record in cloud.engine.held(ctx.tx) if ctx.caller.may_access(record)]
    status = Status(
        simulated=cloud.settings.simulate,
        nodes=list(nodes(cloud)),
        zones=[_zone(name, found) for name in sorted({each.zone for each in found if each.zone})],
        backends=found,
        operations=[
            Running(
                name=action_of(record.operation_id or ""),
                resource_id=record.id,
                project_id=record.project_id,
                changed_at=record.updated_at,
            )
            for record in sorted(held, key=lambda each: each.updated_at)[:MAX_OPERATIONS]
        ],
        operation_count=len(held),
        dns_upstreams=[] if cloud.settings.simulate else upstreams(cloud.settings.network),
    )
    if ctx.caller.is_admin:
        address, warnings = cloud.backups.repository.address, list(_warnings(cloud, ctx.tx))
        repository = BackupRepository(address, Path(address).is_relative_to(cloud.state.path))
        return structs.replace(status, disks=disks(cloud), warnings=warnings, repository=repository)
    return structs.replace(status, nodes=[], backends=[], dns_upstreams=[])


def backends(cloud: Cloud, tx: Transaction) -> Iterator[BackendStatus]:
    pools = cloud.shares.pools.candidates(tx)
    for share_backend in cloud.shares.pools.backends.values():
        disabled = share_tables.BACKEND_STATES.get(tx, share_backend.name).is_closed
        yield _backend("share", share_backend, pools, disabled=disabled)
    pools = cloud.volumes.pools.candidates(tx)
    for backend in cloud.volumes.pools.backends.values():
        disabled = BACKEND_STATES.get(tx, backend.name).is_closed
        yield _backend("volume", backend, pools, disabled=disabled)
    pools = host_candidates(cloud.compute, tx)
    for host in cloud.compute.hosts.values():
        yield _backend("compute", host, pools, disabled=bool(DISABLED_HOSTS.find(tx, host.name)))
    yield _backend("network", cloud.backends.network, [], disabled=False)


def disks(cloud: Cloud) -> list[Disk]:
    """List each disk once: those under the pools of all nodes, and this node's state directory."""
    held = {
        place: [(user.name, DiskSpace(user.total, user.free)) for user in users]
        for place, users in cloud.disks.by_disk().items()
    }
    if (own := cloud.reserve.stats.value).device is not None:
        held.setdefault((cloud.cluster.name, own.device), []).insert(0, (_STATE, own.space))
    found = []
    for (node, _), users in held.items():
        space = DiskSpace(*map(max, zip(*(space for _, space in users), strict=True)))
        state = "full" if not space.free else "low" if space.is_low else "ok"
        holds = [name for name, _ in users]
        found.append(Disk(node=node, holds=holds, state=state, total=space.total, free=space.free))
    return found


def _warnings(cloud: Cloud, tx: Transaction) -> Iterator[str]:
    for disk in disks(cloud):
        which = f"The disk of node {disk.node} that holds {', '.join(disk.holds)}"
        if disk.state == "full":
            yield f"{which} is full. Delete data on it, or enlarge it."
        elif disk.state == "low":
            yield f"{which} has only {disk.free:g} of {disk.total:g} GiB free."
    if (own := cloud.reserve.stats.value).held < own.wanted:
        yield f"The reserve for a full disk has {own.held >> 20} of its {own.wanted >> 20} MiB."
    if failure := cloud.backup_hooks.pruner.failure:
        yield f"The repository cannot be pruned. {failure}"
    for schedule in SCHEDULES.all(tx, SCHEDULES.c.failures > 0, enabled=True):
        yield f"The last run of schedule {schedule.id} failed. {schedule.fault or ''}".strip()
    for attachment in ATTACHMENTS.all(tx, ATTACHMENTS.c.link_node.is_not(None)):
        if not attachment.link.get("tls"):
            yield (
                f"Volume {attachment.volume_id} crosses nodes without TLS, "
                f"until server {attachment.server_id} is stopped and started."
            )


def nodes(cloud: Cloud) -> Iterator[Node]:
    for node in cloud.cluster.members:
        state = "up" if node.id in cloud.cluster.roster.up else "down"
        yield Node(node.id, state, node.address, node.version, cloud.db.engine.dialect.name)


def _backend(
    service: str, backend: Backend[object], pools: list[Candidate], *, disabled: bool
) -> BackendStatus:
    own = [pool for pool in pools if backend_name(pool.name) == backend.name]
    return BackendStatus(
        service=service,
        name=backend.name,
        zone=own[0].zone if own else None,
        state="down" if backend.outage else "disabled" if disabled else "up",
        outage=backend.outage,
        pools=[Pool(pool.name, [_capacity(*each) for each in pool.spaces.items()]) for pool in own],
        node=backend.node,
    )


def _capacity(unit: str, space: Space) -> Capacity:
    total, free = _figure(space.total), _figure(space.free)
    is_metered = unit not in (RAM, VCPUS)  # These are only ever promised.
    return Capacity(
        unit=unit,
        total=total,
        used=_figure(total - free) if is_metered and total and free is not None else None,
        provisioned=space.provisioned,
        reserved=total and total * space.reserved_percentage // 100,
        room=_figure(max(space.room, 0)),
    )


def _figure(measure: object) -> float | None:
    return round(measure, 2) if isinstance(measure, int | float) and measure < math.inf else None


def _zone(name: str, found: list[BackendStatus]) -> Zone:
    services: dict[str, str] = {}
    for each in found:
        if each.zone == name:
            best_so_far = services.get(each.service, each.state)
            services[each.service] = min(each.state, best_so_far, key=_STATES.index)
    return Zone(name, services)
