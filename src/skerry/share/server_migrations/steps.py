"""What starting, completing and cancelling a server's migration share, with their undo."""

from collections.abc import Iterator

from skerry.core.database import Transaction
from skerry.core.operations import step
from skerry.share.driver_values import driver_server
from skerry.share.drivers.server_migration import ServerSource
from skerry.share.jobs import ServerJob
from skerry.share.server_migrations.lookup import find_destination, get_destination, snapshots_on
from skerry.share.servers.delete import delete_server_operation
from skerry.share.service import ShareService
from skerry.share.tables import (
    SERVERS,
    SHARE_LIFECYCLE,
    SHARES,
    SNAPSHOT_LIFECYCLE,
    ShareServer,
)


def both_ends(job: ServerJob) -> tuple[ShareServer, ShareServer]:
    with job.read() as (tx, source):
        return source, get_destination(tx, source)


def describe_source(job: ServerJob) -> ServerSource:
    source, destination = both_ends(job)
    old, new = (job.service.backend(each.backend) for each in (source, destination))
    described = old.migrating_servers().server_source(driver_server(source))
    address = job.service.cluster.address_for(new.node, old.node)
    return described._replace(pools=destination.pools, address=address)


def copy_pass(job: ServerJob) -> Iterator[int]:
    """Copy all that differs, and yield a percentage after each part."""
    described, (_, destination) = describe_source(job), both_ends(job)
    driver = job.service.backend(destination.backend).migrating_servers()
    parts = driver.prepare_copy(copy := driver_server(destination), described)
    for count, part in enumerate(parts, 1):
        driver.copy_part(copy, part, described.address)
        job.current()  # A pass that has been cancelled ends here.
        yield 100 * count // len(parts)


def move_statuses(tx: Transaction, server: ShareServer, old: str, new: str) -> None:
    """Give a new status to those shares and snapshots of a server that have the old one."""
    for share in SHARES.all(tx, share_server_id=server.id, status=old):
        SHARE_LIFECYCLE.move(tx, share, new)
    for snapshot in (each for each in snapshots_on(tx, server) if each.status == old):
        SNAPSHOT_LIFECYCLE.move(tx, snapshot, new)


def give_up(
    service: ShareService, tx: Transaction, source: ShareServer, task_state: str
) -> ShareServer:
    """Leave the shares on the source, and start deleting the destination."""
    if destination := find_destination(tx, source):
        service.engine.start(tx, delete_server_operation, destination, task_state=task_state)
    move_statuses(tx, source, "server_migrating", "available")
    return SERVERS.update(tx, source, task_state=task_state)


@step
def undo_migration(job: ServerJob) -> None:
    with job.write() as (tx, source):
        give_up(job.service, tx, source, "migration_error")
