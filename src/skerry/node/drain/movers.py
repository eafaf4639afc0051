"""How each kind of resource is found on a node, and moved off it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Generic, TypeVar

from skerry.compute.guests.share_migration import attached_shares
from skerry.compute.migrations.records import latest_migration
from skerry.compute.servers.live_migrate import get_movable_server, start_live_migration
from skerry.compute.servers.migrate import migrate_server
from skerry.compute.servers.resize import confirm_resize
from skerry.compute.servers.shelve import offload_server
from skerry.compute.tables import COLD, GUESTS, SERVERS, STALE, Server
from skerry.core.backend import Backend
from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Invalid, NoValidHost, SkerryError, WrongStatus
from skerry.core.lifecycle import Resource
from skerry.core.table import Table
from skerry.node.cloud import Cloud
from skerry.share import tables as share_tables
from skerry.share.migrations import start as share_migration
from skerry.share.migrations.complete import complete_migration
from skerry.share.migrations.progress import migration_progress
from skerry.share.scheduler.choose_pool import choose_migration_pool
from skerry.share.scheduler.hints import migration_constraints
from skerry.share.server_migrations.check import ServerMigration, plan_migration
from skerry.share.server_migrations.complete import complete_server_migration
from skerry.share.server_migrations.lookup import find_destination, instances_on
from skerry.share.server_migrations.start import start_server_migration
from skerry.share.tables import SHARES, Share, ShareServer
from skerry.storage.pools import backend_name
from skerry.volume.tables import CACHED_IMAGE, VOLUMES, Volume
from skerry.volume.volumes.migrate import guest_node_of, migrate_volume

R = TypeVar("R", bound=Resource)

_REMOUNT = "Its clients must mount it again, from its new export location."


class Mover(ABC, Generic[R]):
    noun: str
    table: Table[R]
    at_once: int  # How many are moved at the same time.

    def __init__(self, cloud: Cloud, node: str) -> None:
        self.cloud, self.node = cloud, node

    @abstractmethod
    def on_node(self, tx: Transaction) -> Sequence[R]: ...

    @abstractmethod
    def start(self, ctx: Context[Any], row: R) -> str | None:
        """Start a move or raise. Return what its users will notice of it, if anything."""

    def proceed(self, ctx: Context[Any], row: R) -> bool:
        """Start the second phase of a move that waits for it, and return whether there was one."""
        return False

    def percent(self, ctx: Context[Any], row: R) -> int | None:
        return None

    def successor(self, tx: Transaction, resource_id: str) -> R | None:
        """Return the row of a resource whose move has begun."""
        return self.table.find(tx, resource_id)

    @abstractmethod
    def place(self, row: R) -> str | None: ...


class ServerMover(Mover[Server]):
    noun, table, at_once = "server", SERVERS, 1

    def on_node(self, tx: Transaction) -> list[Server]:
        hosts = {host.name for host in self.cloud.compute.hosts.values() if host.node == self.node}
        guests = GUESTS.all(tx, GUESTS.c.role != STALE, host=hosts)
        return SERVERS.all(tx, id={guest.server_id for guest in guests})

    def start(self, ctx: Context[Any], row: Server) -> str | None:
        ctx = ctx.on(self.cloud.compute)
        if row.status in ("active", "paused"):
            start_live_migration(ctx, get_movable_server(ctx, row.id), {})
        elif row.status == "stopped":
            migrate_server(ctx, row.id, None)
        elif row.status == "shelved":
            offload_server(ctx, row.id)
        else:
            raise WrongStatus(
                f"It is {row.status}, and must be active, paused, stopped or shelved."
            )
        shares = ", ".join(share.id for share in attached_shares(ctx.tx, row.id))
        return f"Its shares went with it: {shares}." if shares else None

    def proceed(self, ctx: Context[Any], row: Server) -> bool:
        """A resize is its owner's to confirm, since that deletes what a revert needs."""
        if is_due := row.status == "resized" and latest_migration(ctx.tx, row.id).kind == COLD:
            confirm_resize(ctx.on(self.cloud.compute), row.id)
        return is_due

    def percent(self, ctx: Context[Any], row: Server) -> int | None:
        """The disks are sent before the memory, whose size is not reported until then."""
        if row.status != "migrating":
            return None
        figures = latest_migration(ctx.tx, row.id).progress
        disks, memory = figures.get("disk_total_bytes", 0), row.ram * 2**20
        left = (
            figures.get("memory_remaining_bytes") if figures.get("memory_total_bytes") else memory
        )
        done = disks + memory - figures.get("disk_remaining_bytes", 0) - left
        return max(0, int(100 * done // (disks + memory)))

    def place(self, row: Server) -> str | None:
        return row.host


class VolumeMover(Mover[Volume]):
    noun, table, at_once = "volume", VOLUMES, 4

    def on_node(self, tx: Transaction) -> list[Volume]:
        """A cached image is only a copy, and a shared back end needs no one node."""
        pools = self.cloud.volumes.pools
        backends = {each.name for each in pools.backends.values() if is_held_by(each, self.node)}
        found = (volume for volume in VOLUMES.all(tx) if volume.role != CACHED_IMAGE)
        return [volume for volume in found if backend_name(volume.pool or "") in backends]

    def start(self, ctx: Context[Any], row: Volume) -> None:
        if guest_node_of(self.cloud.volumes, ctx.tx, row) == self.node:
            raise Invalid("Its server stays on the node.")
        migrate_volume(ctx.on(self.cloud.volumes), row.id)

    def place(self, row: Volume) -> str | None:
        return self.cloud.volumes.pools.host(row.pool)


class ShareServerMover(Mover[ShareServer]):
    """A share server moves whole, with its addresses, so that its clients only see a pause."""

    noun, table, at_once = "share server", share_tables.SERVERS, 1

    def on_node(self, tx: Transaction) -> list[ShareServer]:
        found = self.table.all(tx, backend=share_backends_on(self.cloud, self.node), is_copy=False)
        return [each for each in found if each.share_network_id and instances_on(tx, each)]

    def start(self, ctx: Context[Any], row: ShareServer) -> str | None:
        ctx = ctx.on(service := self.cloud.shares)
        others = (each for each in service.backends if each.node != self.node)
        plans, obstacles = [], []
        for backend in (each for each in others if each.handles_servers):
            request = ServerMigration(str(service.pools.host(backend.name)), True, False, True)
            try:
                plan = plan_migration(ctx, row.id, request)
            except SkerryError as error:
                obstacles.append(str(error))
                continue
            if plan.obstacle:
                obstacles.append(plan.obstacle)
            else:
                leaves_zone = backend.zone != service.backend(row.backend).zone
                plans.append(((bool(plan.disruption), leaves_zone), request, plan.disruption))
        if not plans:
            none = "No other node has a back end with share servers."
            raise NoValidHost(" ".join(dict.fromkeys(obstacles)) or none)
        _, request, disruption = min(plans, key=lambda each: each[0])
        start_server_migration(ctx, row.id, request)
        return disruption and f"Its clients will notice, because {disruption}."

    def proceed(self, ctx: Context[Any], row: ShareServer) -> bool:
        if row.status == "server_migrating":
            complete_server_migration(ctx.on(self.cloud.shares), row.id)
        return row.status == "server_migrating"

    def percent(self, ctx: Context[Any], row: ShareServer) -> int | None:
        return destination.progress if (destination := find_destination(ctx.tx, row)) else None

    def successor(self, tx: Transaction, resource_id: str) -> ShareServer | None:
        """The destination is another row, which takes the shares over at the switch."""
        heir = self.table.first(tx, source_server_id=resource_id, is_copy=False)
        return heir or self.table.find(tx, resource_id)

    def place(self, row: ShareServer) -> str | None:
        return self.cloud.shares.pools.host(row.backend)


class ShareMover(Mover[Share]):
    noun, table, at_once = "share", SHARES, 2

    def on_node(self, tx: Transaction) -> list[Share]:
        backends = share_backends_on(self.cloud, self.node)
        found = SHARES.all(tx, share_network_id=None)
        return [share for share in found if backend_name(share.pool or "") in backends]

    def start(self, ctx: Context[Any], row: Share) -> str:
        service, tx = self.cloud.shares, ctx.tx
        pool = choose_migration_pool(service, tx, row, migration_constraints(tx, row))
        host = str(service.pools.host(pool.name))
        request = share_migration.NewMigration(host, False, False, False, False)
        share_migration.start_migration(ctx.on(service), row.id, request)
        return _REMOUNT

    def proceed(self, ctx: Context[Any], row: Share) -> bool:
        if row.status == "migrating":
            complete_migration(ctx.on(self.cloud.shares), row.id)
        return row.status == "migrating"

    def percent(self, ctx: Context[Any], row: Share) -> int | None:
        return migration_progress(ctx.on(self.cloud.shares), row)

    def place(self, row: Share) -> str | None:
        return self.cloud.shares.pools.host(row.pool)


def is_held_by(backend: Backend[object], node: str) -> bool:
    return backend.node == node and not backend.is_shared


def share_backends_on(cloud: Cloud, node: str) -> set[str]:
    """Leave out the back ends whose shares another machine serves."""
    return {each.name for each in cloud.shares.backends if each.node == node and each.driver.local}
