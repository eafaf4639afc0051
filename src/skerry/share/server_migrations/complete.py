"""Completing a server's migration: the last pass, the switch, and starting the destination.

Two operations do that, one on each server's node. The first can roll back, since no client reaches
the destination before the switch. The second cannot, since from then on clients may write there.
"""

from collections.abc import Iterator
from typing import Any

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Invalid, NoValidHost, translate_error
from skerry.core.lifecycle import Resource, first_held, is_held
from skerry.core.operations import ignore_failure, operation, step
from skerry.core.table import Table
from skerry.share.driver_values import driver_server, store_export_paths
from skerry.share.drivers.protocol import ServerInfo
from skerry.share.jobs import ServerJob
from skerry.share.server_migrations.lookup import (
    find_destination,
    get_destination,
    share_ids_on,
    snapshots_on,
)
from skerry.share.server_migrations.pools import (
    leaving_their_pool,
    new_pool,
    require_hints_hold,
    total_by_pool,
)
from skerry.share.server_migrations.start import COPIED
from skerry.share.server_migrations.steps import (
    both_ends,
    copy_pass,
    describe_source,
    move_statuses,
    undo_migration,
)
from skerry.share.servers.addresses import (
    further_interfaces,
    hand_over_addresses,
    server_interface,
)
from skerry.share.servers.delete import delete_server_operation
from skerry.share.servers.lookup import get_server
from skerry.share.servers.plug import unplug_server
from skerry.share.servers.start import start_server
from skerry.share.service import ShareService
from skerry.share.tables import (
    GROUPS,
    REPLICAS,
    RULES,
    SERVER_LIFECYCLE,
    SERVERS,
    SHARES,
    ShareServer,
)

_COMPLETING = "migration_completing"
_SERVED: tuple[Table[Any], ...] = (SHARES, REPLICAS, GROUPS)


def complete_server_migration(ctx: Context[ShareService], server_id: str) -> ShareServer:
    """Start completing a migration, and return its destination."""
    service, tx, source = ctx.service, ctx.tx, get_server(ctx, server_id)
    destination = get_destination(tx, source)
    is_waiting = source.status == "server_migrating" and not source.operation_id
    if not (is_waiting and source.task_state == COPIED):
        raise Invalid(f"The migration of share server {source.id} is not waiting to be completed.")
    (backend := service.backend(destination.backend)).usable()
    with translate_error(NoValidHost, Invalid):  # A new share may have named one of the server's.
        require_hints_hold(service, tx, source, backend)
    service.engine.start(tx, complete_server_migration_operation, source, task_state=_COMPLETING)
    return destination


@step
def stop_trial(job: ServerJob) -> None:
    with job.read() as (tx, source):
        destination = find_destination(tx, source)
    if destination:
        job.service.backend(destination.backend).usable().stop_server(driver_server(destination))


@step
def bring_up(job: ServerJob) -> None:
    start_server(job.service, job.current())


def _back_to_source(job: ServerJob) -> None:
    """Whatever fails here, the shares are the source's again, and it is restarted periodically."""
    ignore_failure(stop_trial, job)
    ignore_failure(bring_up, job)
    undo_migration(job)


@operation(
    "share.server.migrate.complete.v1",
    SERVER_LIFECYCLE,
    during="server_migrating",
    failed="active",
    undo=_back_to_source,
)
def complete_server_migration_operation(job: ServerJob) -> None:
    catch_up(job)
    cut_over(job)


@step
def catch_up(job: ServerJob) -> None:
    """Send what has been written since the first pass, so that clients do not wait for that."""
    for _ in copy_pass(job):
        pass


@step
def cut_over(job: ServerJob) -> None:
    """This is one step, so that the source's lock keeps anyone from starting it meanwhile."""
    service, (source, destination) = job.service, both_ends(job)
    job.wait_for(lambda tx: first_held(_users_of(tx, source)))
    old, new = (service.backend(each.backend).migrating_servers() for each in (source, destination))
    unplug_server(service, source)  # A Ganesha that is shutting down would answer with errors.
    old.suspend_server(driver_server(source))
    for _ in copy_pass(job):
        pass
    with job.db.read() as tx:
        addressed = destination if destination.network_id else source
        interfaces = [server_interface(service, tx, addressed), *further_interfaces(tx, addressed)]
    built, paths = new.finish_copy(driver_server(destination), describe_source(job), interfaces)
    with job.write() as (tx, source):
        store_export_paths(tx, paths)
        _switch(service, tx, source, built)


def _users_of(tx: Transaction, server: ShareServer) -> Iterator[Resource]:
    """Yield the rows whose operations may be using a server, such as a replica that is synced."""
    for table in _SERVED:
        yield from table.all(tx, is_held(table), share_server_id=server.id)
    for part in (REPLICAS, RULES):
        yield from part.all(tx, is_held(part), part.c.share_id.in_(share_ids_on(server)))
    yield from snapshots_on(tx, server)


def _switch(service: ShareService, tx: Transaction, source: ShareServer, built: ServerInfo) -> None:
    """Give the destination all that the source served. The source keeps its room until it goes."""
    destination = get_destination(tx, source)
    moves = leaving_their_pool(tx, source, destination)
    place = {
        "share_server_id": destination.id,
        "share_network_id": destination.share_network_id,
        "zone": service.backend(destination.backend).zone,
    }
    for table in _SERVED:
        for row in table.all(tx, share_server_id=source.id):
            table.update(tx, row, pool=row.pool and new_pool(destination, row.pool), **place)
    if destination.network_id is None:
        hand_over_addresses(tx, source, destination)
    reserved = total_by_pool((old, size) for old, _, size in moves)
    source, destination = (SERVERS.get(tx, each.id) for each in (source, destination))
    SERVER_LIFECYCLE.settle(tx, source, "inactive", is_copy=True, is_built=False, reserved=reserved)
    service.engine.start(
        tx,
        activate_server_operation,
        destination,
        task_state=_COMPLETING,
        details=built.details,
        is_copy=False,
        is_built=True,
        reserved={},
    )


@step
def publish(job: ServerJob) -> None:
    with job.write() as (tx, server):
        move_statuses(tx, server, "server_migrating", "available")
        server = SERVER_LIFECYCLE.settle(tx, server, "active", task_state="migration_success")
        if source := SERVERS.first(tx, id=server.source_server_id, status="inactive"):
            job.service.engine.start(
                tx, delete_server_operation, source, task_state=server.task_state
            )


@step
def keep_source(job: ServerJob) -> None:
    """Leave a destination that did not start to the periodic restarts, and keep the old data."""
    with job.write() as (tx, server):
        move_statuses(tx, server, "server_migrating", "available")
        SERVERS.update(tx, server, task_state="migration_error")


def _stay_at_destination(job: ServerJob) -> None:
    ignore_failure(bring_up, job)
    keep_source(job)


@operation(
    "share.server.migrate.activate.v1",
    SERVER_LIFECYCLE,
    during="server_migrating_to",
    failed="active",
    undo=_stay_at_destination,
)
def activate_server_operation(job: ServerJob) -> None:
    bring_up(job)
    publish(job)
