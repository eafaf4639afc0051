"""Checking whether a server can be migrated, and planning how. Starting one begins with this."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from msgspec import Struct, structs

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.dependents import Change
from skerry.core.errors import (
    Conflict,
    Invalid,
    NotFound,
    NoValidHost,
    Refusal,
    as_invalid,
    translate_error,
)
from skerry.core.fields import Flag, Name, boolean
from skerry.core.table import new_id
from skerry.share.backends import ShareBackend
from skerry.share.driver_values import driver_server
from skerry.share.drivers.server_migration import MigratingServers
from skerry.share.networks.lookup import get_usable_network
from skerry.share.scheduler.zones import allowed_zones
from skerry.share.server_migrations.lookup import instances_on, snapshots_on
from skerry.share.server_migrations.pools import choose_pools, require_hints_hold
from skerry.share.servers.addresses import require_usable_together
from skerry.share.servers.lookup import get_server, security_services_of
from skerry.share.servers.security_services import driver_service
from skerry.share.service import ShareService
from skerry.share.tables import (
    GROUPS,
    REPLICAS,
    SHARE_TYPES,
    SUBNETS,
    Share,
    ShareServer,
    ShareSubnet,
    subnets_for_zone,
)

GUARANTEES = ("writable", "nondisruptive", "preserve_snapshots")


class ServerMigration(Struct):
    host: Name
    writable: Flag
    nondisruptive: Flag
    preserve_snapshots: Flag
    new_share_network_id: str | None = None

    @property
    def guarantees(self) -> dict[str, bool]:
        return {name: boolean(getattr(self, name), name) for name in GUARANTEES}


class Plan(NamedTuple):
    source: ShareServer
    destination: ShareServer  # It is not stored yet.
    keeps_addresses: bool
    obstacle: str | None  # Why the server cannot move there at all.
    disruption: str | None  # Why clients would notice more than a pause.

    def objection_to(self, request: ServerMigration) -> str | None:
        """Shares stay writable and keep their snapshots, so only one guarantee can be refused."""
        if request.guarantees["nondisruptive"] and self.disruption and not self.obstacle:
            return f"The migration cannot be 'nondisruptive', because {self.disruption}."
        return self.obstacle


def plan_migration(ctx: Context[ShareService], server_id: str, request: ServerMigration) -> Plan:
    """Refuse a request that is wrong, or a server that is busy. Any other obstacle is returned."""
    service, tx, source = ctx.service, ctx.tx, get_server(ctx, server_id)
    with as_invalid(), ctx.as_owner(source) as owner:
        network_id = request.new_share_network_id or str(source.share_network_id)
        get_usable_network(owner, network_id)
    backend = _named_backend(service, request.host)
    _require_at_rest(ctx, source, instances := instances_on(tx, source))
    if (backend.name, network_id) == (source.backend, source.share_network_id):
        raise Conflict(f"Share server {source.id} is on that back end and share network already.")
    types = [SHARE_TYPES.table.get(tx, each) for each in {share.type_id for share in instances}]
    with translate_error(Invalid, Conflict):
        allowed_zones(tx, types, network_id, backend.zone)

    subnets = subnets_for_zone(tx, network_id, backend.zone)
    is_standalone = any(b.settings.standalone for b in (backend, service.backend(source.backend)))
    same_subnets = None if is_standalone else _in_order_of(tx, source, subnets)
    subnets = same_subnets or subnets
    destination = ShareServer(
        id=(destination_id := new_id()),
        identifier=destination_id,
        status="server_migrating_to",
        project_id=source.project_id,
        backend=backend.name,
        share_network_id=network_id,
        subnet_id=subnets[0].id,
        further_subnet_ids=[subnet.id for subnet in subnets[1:]],
        is_auto_deletable=source.is_auto_deletable,
        source_server_id=source.id,
        is_copy=True,
    )
    disruption = None if same_subnets else "the share server gets new addresses"
    if not disruption and any(share.protocol == "CIFS" for share in instances):
        disruption = "the clients of its CIFS shares must open their files again"
    plan = Plan(source, destination, bool(same_subnets), None, disruption)
    try:
        _require_able_drivers(ctx, plan, instances)
        _require_usable_subnets(service, tx, plan, subnets)
        require_hints_hold(service, tx, source, backend)
        pools = choose_pools(service, tx, source, backend)
    except (Refusal, NoValidHost, Invalid, NotFound) as obstacle:
        return plan._replace(obstacle=str(obstacle))
    return plan._replace(destination=structs.replace(destination, pools=pools))


def _named_backend(service: ShareService, host: str) -> ShareBackend:
    if "#" in host:
        raise Invalid(f"'{host}' names a pool. A share server moves to a back end, NODE@BACKEND.")
    by_host = {str(service.pools.host(backend.name)): backend for backend in service.backends}
    if host not in by_host:
        raise NotFound(f"There is no back end '{host}'. These are: {', '.join(by_host)}.")
    by_host[host].usable()
    return by_host[host]


def _require_at_rest(
    ctx: Context[ShareService], server: ShareServer, instances: Sequence[Share]
) -> None:
    if server.status != "active":
        raise Conflict(f"Share server {server.id} is {server.status}, and must be active.")
    if not instances:
        raise Conflict(f"Share server {server.id} has no shares.")
    snapshots = snapshots_on(ctx.tx, server)
    groups = GROUPS.all(ctx.tx, share_server_id=server.id)
    for noun, rows in {"Share": instances, "Snapshot": snapshots, "Share group": groups}.items():
        for row in rows:
            if row.status != "available":
                raise Conflict(f"{noun} {row.id} is {row.status}, and must be available.")
    for share in instances:
        ctx.service.dependents.require_none(ctx.tx, share, Change.REPLACE)
    for snapshot in snapshots:  # Something may be reading it.
        ctx.service.dependents.require_none(ctx.tx, snapshot, Change.DELETE)


def _in_order_of(
    tx: Transaction, server: ShareServer, subnets: Sequence[ShareSubnet]
) -> list[ShareSubnet] | None:
    """Return the subnets in the order of a server's own, if they are the same in Neutron."""
    own = [SUBNETS.get(tx, subnet_id) for subnet_id in server.subnet_ids]
    if {subnet.id for subnet in own} <= {subnet.id for subnet in subnets}:
        return own
    left, ordered = list(subnets), []
    for wanted in own:
        alike = (each for each in left if each.neutron_subnet_id == wanted.neutron_subnet_id)
        if (match := next(alike, None)) is None:
            return None
        left.remove(match)
        ordered.append(match)
    return None if left else ordered


def _require_able_drivers(
    ctx: Context[ShareService], plan: Plan, instances: Sequence[Share]
) -> None:
    old, new = (ctx.service.backend(each.backend) for each in (plan.source, plan.destination))
    if not new.handles_servers:
        raise Refusal("That back end has no share servers.")
    if not isinstance(old.driver, MigratingServers) or old.settings.driver != new.settings.driver:
        raise Refusal(
            f"A share server of the driver {old.settings.driver} cannot move as a whole to a back "
            f"end of the driver {new.settings.driver}. Migrate its shares one by one."
        )
    has_replicas = REPLICAS.first(ctx.tx, REPLICAS.c.share_id.in_([x.id for x in instances]))
    domains = {each.capabilities["replication_domain"] for each in (old, new)}
    if has_replicas and len(domains) > 1:
        raise Refusal(
            "Its shares have replicas, and that back end is in another replication domain."
        )
    ctx.outside(partial(old.migrating_servers().require_migratable, driver_server(plan.source)))


def _require_usable_subnets(
    service: ShareService, tx: Transaction, plan: Plan, subnets: Sequence[ShareSubnet]
) -> None:
    backend = service.backend(plan.destination.backend)
    if len(subnets) > 1 and not backend.takes_several_subnets:
        raise Refusal("That back end cannot put a share server on several subnets.")
    if not backend.settings.standalone:
        require_usable_together(tx, subnets)
    old, new = (
        list(map(driver_service, security_services_of(tx, each)))
        for each in (plan.source, plan.destination)
    )
    if old != new:
        raise Refusal("The new share network must have the same security services as the old one.")
    if old and not plan.keeps_addresses:
        raise Refusal(
            "A share server that uses security services must keep its addresses, which its "
            "directory knows. Migrate its shares one by one."
        )
