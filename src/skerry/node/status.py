"""The cloud at a glance: zones, back ends, capacity and the operations under way."""

import math
from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct, structs

from skerry.compute import placing
from skerry.compute.tables import DISABLED_HOSTS, RAM, VCPUS
from skerry.core.backend import Backend
from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.lifecycle import action_of
from skerry.network import dns
from skerry.node.cloud import Cloud
from skerry.placement.capacity import Space
from skerry.placement.choice import Candidate
from skerry.storage.pools import backend_name
from skerry.volume import orders

MAX_OPERATIONS = 100
_STATES = ("up", "disabled", "down")  # A service in a zone is as good as its best back end.


class Capacity(Struct, frozen=True, kw_only=True):
    """A figure is None where it is not measured."""

    unit: str
    total: float | None
    used: float | None
    provisioned: float
    reserved: float | None
    room: float | None  # What may still be promised.


class Pool(Struct, frozen=True):
    name: str
    capacity: list[Capacity]


class BackendStatus(Struct, frozen=True, kw_only=True):
    service: str
    name: str
    zone: str | None  # None for the network, which spans them.
    state: str
    outage: str | None
    pools: list[Pool]  # A compute host is its own one pool.


class Zone(Struct, frozen=True):
    name: str
    services: dict[str, str]  # The state of each.


class Node(Struct, frozen=True):
    name: str
    state: str
    address: str | None  # None if it runs alone.
    version: str
    database: str


class Running(Struct, frozen=True, kw_only=True):
    name: str
    resource_id: str
    project_id: str
    changed_at: datetime


class Status(Struct, frozen=True, kw_only=True):
    simulated: bool
    nodes: list[Node]
    zones: list[Zone]
    backends: list[BackendStatus]
    operations: list[Running]  # The oldest.
    operation_count: int
    dns_upstreams: list[str] = []  # Where this node forwards guests' DNS queries.


def look(ctx: Context[Cloud]) -> Status:
    """A tenant is told of zones and of its own operations, and not of what is behind them."""
    cloud, found = ctx.service, list(backends(ctx.service, ctx.tx))
    held = [record for record in cloud.engine.held(ctx.tx) if ctx.caller.may_access(record)]
    status = Status(
        simulated=cloud.settings.simulate,
        nodes=list(_nodes(cloud)),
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
        dns_upstreams=[] if cloud.settings.simulate else dns.upstreams(cloud.settings.network),
    )
    if ctx.caller.is_admin:
        return status
    return structs.replace(status, nodes=[], backends=[], dns_upstreams=[])


def backends(cloud: Cloud, tx: Transaction) -> Iterator[BackendStatus]:
    pools = cloud.shares.pools.candidates(tx)
    for share_backend in cloud.shares.pools.backends.values():
        yield _backend("share", share_backend, pools, disabled=False)
    pools = cloud.volumes.pools.candidates(tx)
    for backend in cloud.volumes.pools.backends.values():
        order = orders.state(tx, backend.name)
        yield _backend("volume", backend, pools, disabled=order.disabled or order.frozen)
    pools = placing.candidates(cloud.compute, tx)
    for host in cloud.compute.hosts.values():
        yield _backend("compute", host, pools, disabled=bool(DISABLED_HOSTS.find(tx, host.name)))
    yield _backend("network", cloud.backends.network, [], disabled=False)


def _nodes(cloud: Cloud) -> Iterator[Node]:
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
