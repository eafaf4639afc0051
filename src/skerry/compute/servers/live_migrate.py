"""Live migration: moving a server to another host while its guest runs.

Two operations do that, one on each host's node. The first sends the guest to a second one, which
stays paused, so it can roll back. One commit then makes that guest the main one and starts the
second operation, which unpauses it. So the two never both run, whatever is killed.

In a drain, the shares that are attached to the server are copied too, and switch in that commit.
"""

import time
from typing import Annotated

from skerry.compute import microversions as mv
from skerry.compute.api_common import Body
from skerry.compute.drivers.live_migration import Progress
from skerry.compute.drivers.protocol import ALIVE, Power
from skerry.compute.guests import live_migration, share_migration
from skerry.compute.guests.delete import delete_guests
from skerry.compute.guests.files import create_copy_files
from skerry.compute.guests.leftovers import connections_of, forget_connections, revoke_volumes
from skerry.compute.guests.lookup import get_guest, guests_of
from skerry.compute.guests.power import (
    pause_or_suspend_guest,
    power_off_guests,
    power_on_guest,
    power_state,
)
from skerry.compute.guests.records import add_guest, make_main_guest
from skerry.compute.hardware import disks
from skerry.compute.instance_actions.records import open_action
from skerry.compute.migrations.records import add_migration, latest_migration
from skerry.compute.scheduler.moves import choose_destination, incompatible_hosts
from skerry.compute.scheduler.zones import host_vetoes
from skerry.compute.servers.lifecycle import LIFECYCLE, start_action, start_operation
from skerry.compute.servers.lookup import (
    get_ready_server,
    require_host,
    require_no_shares,
    require_state,
)
from skerry.compute.service import ComputeContext, ServerJob
from skerry.compute.tables import (
    DISK,
    GUESTS,
    LIVE,
    MAIN,
    MIGRATIONS,
    NEXT,
    SERVERS,
    STALE,
    Guest,
    Server,
    resources_needed,
)
from skerry.core import messages, waiting
from skerry.core.errors import DriverError, Invalid, NoValidHost, Unavailable
from skerry.core.fields import Flag, Name, boolean
from skerry.core.lifecycle import first_held
from skerry.core.operations import ignore_failure, operation, step, waiting_step
from skerry.core.service_hooks import logging_failure
from skerry.core.waiting import Awaited
from skerry.http.microversions import Version, versioned

_ACTION = "live-migration"
_READ_SECONDS, _WRITE_SECONDS = 0.2, 1  # Between looks at the row, and between its figures.


class LiveMigration(Body):
    host: Name | None
    block_migration: Flag
    disk_over_commit: Annotated[Flag | None, versioned(until=mv.AUTO_BLOCK_MIGRATION)] = None
    force: Annotated[
        Flag | None, versioned(since=mv.FORCE_LIVE_MIGRATION, until=mv.NO_FORCED_MOVES)
    ] = None


def live_migrate_server(
    ctx: ComputeContext, server_id: str, body: LiveMigration, version: Version
) -> None:
    """Admit a live migration. From 2.34, finding no host is told in a message and not the reply."""
    is_auto = body.block_migration == "auto" and version >= mv.AUTO_BLOCK_MIGRATION
    copies_disks = is_auto or boolean(body.block_migration, "block_migration")
    over_commits = version >= mv.AUTO_BLOCK_MIGRATION or boolean(
        body.disk_over_commit, "disk_over_commit"
    )
    forced = is_forced(body.host, body.force, by_default=version < mv.FORCE_LIVE_MIGRATION)
    server, vetoes = get_movable_server(ctx, server_id), host_vetoes(ctx, body.host)
    require_no_shares(ctx.tx, server)
    try:
        if disks.local(server) and not copies_disks:
            raise NoValidHost(
                "The server has local disks, which no two hosts share. It needs 'block_migration'."
            )
        vetoes |= {} if over_commits else _hosts_without_free_disk(ctx, server)
        start_live_migration(ctx, server, vetoes, forced=forced)
    except (NoValidHost, Unavailable) as error:
        if version < mv.BACKGROUND_MIGRATION_CHECKS:
            raise Invalid(str(error)) from None
        open_action(ctx.tx, ctx.caller, server, _ACTION, finished_at=ctx.tx.now, failure=str(error))
        add_migration(ctx, server, LIVE, "error", None, runs=server.runs)
        messages.create(ctx.tx, "server.live_migrate", SERVERS.noun, server, str(error))


def is_forced(host: str | None, force: Flag | None, *, by_default: bool) -> bool:
    """Return whether the host that a move names is exempt from the scheduler's filters."""
    forced = force is not None and boolean(force, "force")
    if forced and not host:
        raise Invalid("'force' needs a 'host'.")
    return bool(host) and (forced or by_default)


def get_movable_server(ctx: ComputeContext, server_id: str) -> Server:
    server = get_ready_server(ctx, live_migrate_operation, server_id)
    require_state(server, "active", "paused")
    return server


def start_live_migration(
    ctx: ComputeContext, server: Server, vetoes: dict[str, str], *, forced: bool = False
) -> None:
    service, tx = ctx.service, ctx.tx
    share_migration.require_shares_can_follow(service, tx, server)
    vetoes = vetoes | incompatible_hosts(service, service.hosts[require_host(server)])
    vetoes |= share_migration.hosts_unfit_for_shares(service, tx, server)
    host = choose_destination(service, tx, server, vetoes, forced=forced)
    service.cluster.require_operation(service.hosts[host].node, arrive_operation.name)
    main, connections = get_guest(tx, server.id, MAIN), connections_of(tx, server.id)
    guest = add_guest(tx, server, NEXT, host, source_id=main.source_id, connections=connections)
    server = start_action(ctx, live_migrate_operation, server, _ACTION)
    add_migration(ctx, server, LIVE, "queued", guest, runs=server.runs)
    share_migration.start_share_migrations(ctx, guest)


def _hosts_without_free_disk(ctx: ComputeContext, server: Server) -> dict[str, str]:
    needed, hosts = resources_needed(server)[DISK], ctx.service.hosts.values()
    small = (host for host in hosts if host.stats.value.capacity.disk.free < needed)
    return {host.name: "needs 'disk_over_commit'" for host in small if not host.outage}


@step
def resume_source(job: ServerJob) -> None:
    source, server = _guest(job, MAIN), job.current()
    job.service.hypervisor(source.host).finish_outgoing(source.id)
    if server.runs:
        job.service.hypervisor(source.host).unpause(source.id)
    with job.read() as (tx, _):
        destination = job.service.hosts[latest_migration(tx, job.id).destination]
    if destination.node != job.service.node_of(source):  # The target may have announced itself.
        live_migration.activate_ports(job.service, source)


@step
def delete_other_guests(job: ServerJob) -> None:
    with job.read() as (tx, _):
        others = [guest for guest in guests_of(tx, job.id) if guest.role != MAIN]
    delete_guests(job, others)


@step
def keep_shares(job: ServerJob) -> None:
    with job.write() as (tx, _):
        share_migration.cancel_share_migrations(job.service, tx, job.id)


@step
def keep_running(job: ServerJob) -> None:
    """Leave the main guest as the server was, wherever it is now, unless that fails too."""
    state = _run_main_guest(job)
    with job.write() as (tx, server):
        forget_connections(tx, job.id)
        SERVERS.update(tx, server, recovered_state=state)


def _stay_at_source(job: ServerJob) -> None:
    ignore_failure(resume_source, job)
    ignore_failure(delete_other_guests, job)  # A periodic task deletes what that has only marked.
    keep_shares(job)
    keep_running(job)


@operation(
    "server.live_migrate.v1", LIFECYCLE, during="migrating", failed="error", undo=_stay_at_source
)
def live_migrate_operation(job: ServerJob) -> None:
    prepare_target(job)
    await_shares(job)
    transfer(job)
    switch_over(job)


@step
def prepare_target(job: ServerJob) -> None:
    _set_status(job, "preparing")
    source, target = _guest(job, MAIN), _guest(job, NEXT)
    create_copy_files(job.service, source, target)


@waiting_step
def await_shares(job: ServerJob) -> None:
    """Wait for the first copy of each share. That may take hours, and has its own deadline."""

    def look() -> Awaited | None:
        with job.read() as (tx, _):
            _refuse_if_aborted(latest_migration(tx, job.id).wanted_end)
            share = first_held(share_migration.attached_shares(tx, job.id))
        return Awaited(f"share {share.id}", (share.id, job.id), _WRITE_SECONDS) if share else None

    waiting.wait(look)


@waiting_step
def transfer(job: ServerJob) -> None:
    """Send the guest. After a crash that begins again, unless all of it had arrived."""
    service = job.service
    with service.engine.locks.hold(job.id):
        source, target = _guest(job, MAIN), _guest(job, NEXT)
        if live_migration.has_moved(service, source, target):
            return
        if job.current().runs:
            service.hypervisor(source.host).unpause(source.id)
        hardware = live_migration.start_incoming(service, target)
        live_migration.copy_flows(service, source, target)  # If this cannot be done, fail early.
        _set_status(job, "running")
    share_migration.catch_up_shares(service, job.id)
    live_migration.send_guest(service, source, target, hardware, _Watcher(job, source))


class _Watcher:
    """Stores a transfer's progress, and carries out an abort, a forced completion or a timeout."""

    def __init__(self, job: ServerJob, source: Guest) -> None:
        self._job, self._source = job, source
        gib = max(2, source.ram / 1024 + resources_needed(source)[DISK])
        self._timeout = gib * job.service.settings.live_migration.completion_timeout
        self._began = self._next_read = self._next_write = time.monotonic()

    def __call__(self, progress: Progress) -> None:
        if (now := time.monotonic()) < self._next_read:
            return
        self._next_read = now + _READ_SECONDS
        with self._job.read() as (tx, _):
            wanted_end = latest_migration(tx, self._job.id).wanted_end
        _refuse_if_aborted(wanted_end)
        if wanted_end == "complete":
            self._job.service.hypervisor(self._source.host).pause(self._source.id)
        elif now - self._began > self._timeout:
            raise DriverError(f"The migration did not complete within {self._timeout:g} seconds.")
        if now >= self._next_write:
            self._next_write = now + _WRITE_SECONDS
            self._store(progress)

    def _store(self, progress: Progress) -> None:
        figures = {
            f"{kind}_{part}_bytes": value
            for kind, amount in (("memory", progress.memory), ("disk", progress.disks))
            for part, value in amount._asdict().items()
        }
        with self._job.write() as (tx, _):
            MIGRATIONS.update(tx, latest_migration(tx, self._job.id), progress=figures)


@step
def switch_over(job: ServerJob) -> None:
    service, source, target = job.service, _guest(job, MAIN), _guest(job, NEXT)
    if not live_migration.has_moved(service, source, target):
        raise DriverError("The guest did not arrive whole at its destination.")
    # Under libvirt only the target has the guest's memory now, which matters more than these.
    with logging_failure(f"copy the latest connections of server {job.id}"):
        live_migration.copy_flows(service, source, target)
    with job.write() as (tx, server):
        share_migration.cut_over_shares(service, tx, server.id)
        server = make_main_guest(service, tx, server, GUESTS.get(tx, target.id))
        GUESTS.update(tx, GUESTS.get(tx, source.id), role=STALE, connections=target.connections)
        MIGRATIONS.update(tx, latest_migration(tx, job.id), status="post-migrating")
        start_operation(service, tx, arrive_operation, server, action_id=server.action_id)


def _stay_at_destination(job: ServerJob) -> None:
    """The guest may have run here, so the source is of no more use."""
    ignore_failure(take_over, job)
    ignore_failure(delete_other_guests, job)
    keep_running(job)


@operation(
    "server.live_migrate.arrive.v1",
    LIFECYCLE,
    during="migrating",
    failed="error",
    undo=_stay_at_destination,
)
def arrive_operation(job: ServerJob) -> None:
    take_over(job)
    ignore_failure(keep_console, job)
    ignore_failure(delete_other_guests, job)
    complete(job)


@step
def take_over(job: ServerJob) -> None:
    """Let the guest run here. It needs nothing of the source's node, which may have gone down."""
    service, guest = job.service, _guest(job, MAIN)
    for former in _former_guests(job):
        revoke_volumes(service, former)  # An NBD server on this node would keep the file locked.
    if power_state(service, guest) in ALIVE:
        live_migration.activate_ports(service, guest)
        # A paused guest runs for a moment too, because only then does QEMU take over its disks.
        service.hypervisor(guest.host).unpause(guest.id)
    _run_main_guest(job)


@step
def keep_console(job: ServerJob) -> None:
    service, guest = job.service, _guest(job, MAIN)
    for former in _former_guests(job):
        if earlier := service.hypervisor(former.host).console(former.id):
            service.hypervisor(guest.host).files.prepend_console(guest.id, earlier)


@step
def complete(job: ServerJob) -> None:
    state = _run_main_guest(job)
    with job.write() as (tx, server):
        forget_connections(tx, job.id)
        LIFECYCLE.settle(tx, server, state)


def _run_main_guest(job: ServerJob) -> str:
    """Return the state that was reached. A guest that has lost its memory boots or stays off."""
    server, guest = job.current(), _guest(job, MAIN)
    if server.runs:
        power_on_guest(job.service, guest)
    elif not pause_or_suspend_guest(job.service, guest, Power.PAUSED):
        power_off_guests(job.service, job.id)
        return "stopped"
    return server.interrupted_state


def _guest(job: ServerJob, role: str) -> Guest:
    with job.read() as (tx, _):
        return get_guest(tx, job.id, role)


def _former_guests(job: ServerJob) -> list[Guest]:
    with job.read() as (tx, _):
        source = latest_migration(tx, job.id).source
        return GUESTS.all(tx, server_id=job.id, host=source, role=STALE)


def _set_status(job: ServerJob, status: str) -> None:
    with job.write() as (tx, _):
        migration = MIGRATIONS.update(tx, latest_migration(tx, job.id), status=status)
    _refuse_if_aborted(migration.wanted_end)


def _refuse_if_aborted(wanted_end: str | None) -> None:
    if wanted_end == "abort":
        raise DriverError("The migration was aborted.")
