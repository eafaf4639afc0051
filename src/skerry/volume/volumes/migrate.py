"""Migrating a volume and its snapshots to another pool, also while a guest writes to it.

A running guest makes the copy itself, as a mirror. It is paused while the row is switched to the
copy, so that both disks are alike whichever of them it has after a crash.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace

from msgspec import Struct

from skerry.core import waiting
from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.dependents import Change
from skerry.core.errors import (
    DriverError,
    Invalid,
    NoValidHost,
    SkerryError,
    Unavailable,
    as_invalid,
    translate_error,
)
from skerry.core.fields import Flag, Name, boolean
from skerry.core.operations import attempt, operation, step, waiting_step
from skerry.core.waiting import Awaited
from skerry.explain import decisions
from skerry.storage.pools import GIB_UNIT
from skerry.volume.attachments.guest_disks import (
    close_former_link,
    close_guest_disk,
    has_current_link,
)
from skerry.volume.consumers import Consumer
from skerry.volume.disks import locate_disk, locate_disk_in, locate_other_disk
from skerry.volume.jobs import VolumeJob
from skerry.volume.manageable.lookup import find_pool
from skerry.volume.quiesce import block_opening
from skerry.volume.scheduler.choose_pool import build_move_demand, choose_replica_pool
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    ATTACHMENTS,
    SNAPSHOTS,
    VOLUME_LIFECYCLE,
    VOLUMES,
    Attachment,
    Volume,
    get_changeable_volume,
    status_from_attachments,
)
from skerry.volume.volumes.retype import delete_unused_copies, pools_with_disk, require_movable
from skerry.volume.volumes.steps import fail_and_keep_usable

_POLL_SECONDS = 0.5


class VolumeMigration(Struct):
    host: Name
    # Every migration is a copy, and locks its volume.
    force_host_copy: Flag = False
    lock_volume: Flag = False


def migrate_volume_to(ctx: Context[VolumeService], volume_id: str, body: VolumeMigration) -> None:
    boolean(body.force_host_copy, "force_host_copy")
    boolean(body.lock_volume, "lock_volume")
    with as_invalid():
        pool = find_pool(ctx.service, body.host)
    with translate_error(NoValidHost, Invalid):
        migrate_volume(ctx, volume_id, pool)


def guest_node_of(service: VolumeService, tx: Transaction, volume: Volume) -> str | None:
    """Return the node that must have the volume's file while it moves, if there is one."""
    nodes = (
        node_of(tx, each.server_id or "", also_stopped=volume.multiattach)
        for each in ATTACHMENTS.all(tx, volume_id=volume.id, external=False)
        for node_of in service.consumer_nodes
    )
    return min(filter(None, nodes), default=None)


def migrate_volume(ctx: Context[VolumeService], volume_id: str, wanted: str | None = None) -> None:
    """Admit a migration to the wanted pool, or else to the best other."""
    service, tx, volume = ctx.service, ctx.tx, get_changeable_volume(ctx, volume_id)
    VOLUME_LIFECYCLE.require(volume, migrate_volume_operation.during)
    require_movable(ctx, volume)
    attachments = ATTACHMENTS.all(tx, volume_id=volume.id)
    if len(attachments) > 1 or any(each.external or each.operation_id for each in attachments):
        raise Invalid(f"Volume {volume.id} can move only while one server alone has it, or none.")
    for snapshot in (snapshots := SNAPSHOTS.all(tx, volume_id=volume.id)):
        if snapshot.status != "available":
            raise Invalid(f"Snapshot {snapshot.id} is {snapshot.status}, and must be available.")
        service.dependents.require_none(tx, snapshot, Change.DELETE)
    size = volume.size + sum(each.size for each in snapshots)
    pool = _choose_pool(ctx, volume, size, wanted)
    changes: dict[str, object] = {"other_pool": pool, "other_key": volume.encryption_key}
    if (
        replica_pool := choose_replica_pool(service, tx, volume.type_id, pool)
    ) != volume.replica_pool:
        changes["other_replica_pool"] = replica_pool
    service.engine.start(
        tx, migrate_volume_operation, volume, migration_status="migrating", **changes
    )


def _choose_pool(ctx: Context[VolumeService], volume: Volume, size: int, wanted: str | None) -> str:
    service, candidates = ctx.service, ctx.service.pools.candidates(ctx.tx)
    demand = build_move_demand(service, ctx.tx, volume, candidates)
    vetoes = {volume.pool or "": "is where the volume is"} | pools_with_disk(
        ctx, volume, candidates
    )
    guest_node = guest_node_of(service, ctx.tx, volume)
    candidates = [each for each in candidates if wanted in (None, each.name)]
    for each in candidates:
        if guest_node and not service.pools.backend(each.name).is_local_to(guest_node):
            vetoes[each.name] = "is not on the node of the volume's server"
    demand = replace(demand, amounts={GIB_UNIT: size}, vetoes={**vetoes, **demand.vetoes})
    return decisions.choose(ctx.tx, volume.id, candidates, demand, policy=service.policy).name


@step
def keep_both_disks(job: VolumeJob) -> None:
    """Forget the former disk without deleting it, since the guest may still write there."""
    with job.write() as (tx, volume):
        VOLUMES.update(tx, volume, other_pool=None, other_key=None, migration_status="error")


def _clear_up(job: VolumeJob) -> None:
    if attempt(release_unused_disk, job):
        keep_both_disks(job)
    else:
        delete_unused_copies(job)


@operation(
    "volume.migrate.v1", VOLUME_LIFECYCLE, during="maintenance", failed="error", undo=_clear_up
)
def migrate_volume_operation(job: VolumeJob) -> None:
    failure = attempt(create_target, job) or attempt(copy_and_switch, job)
    release_unused_disk(job)
    delete_unused_copies(job)
    if failure:
        fail_and_keep_usable(job, failure)
    else:
        complete(job)


@step
def create_target(job: VolumeJob) -> None:
    """Make a blank disk in the new pool, and copy the snapshots there."""
    with job.read() as (tx, volume):
        snapshots = SNAPSHOTS.all(tx, volume_id=volume.id)
    target = locate_other_disk(job.service, volume)
    if target.is_same_file(locate_disk(job.service, volume)):
        raise Invalid("The two pools are one directory.")
    target.driver.create(target.disk, volume.size)
    for snapshot in snapshots:
        copy = locate_disk_in(job.service, volume.other_pool or "", snapshot.id, "snapshot")
        copy.copy_from(locate_disk(job.service, snapshot))


@waiting_step
def copy_and_switch(job: VolumeJob) -> None:
    def look() -> Awaited | None:
        if attachment := _attachment(job):
            with job.service.engine.locks.hold(attachment.server_id or ""):
                if _mirror(job, attachment) is False:
                    return Awaited("the guest to copy the volume", (job.id,), _POLL_SECONDS)
        return None

    while job.current().migration_status == "migrating":
        waiting.wait(look)
        with _writes_held(job) as attachment:
            # The guest may have been stopped or started since the last look.
            if (is_mirrored := _mirror(job, attachment) if attachment else None) is False:
                continue
            target = locate_other_disk(job.service, volume := job.current())
            if is_mirrored is None:
                if attachment:  # A guest that has crashed may have left its connection.
                    close_guest_disk(job.service, attachment.id)
                target.copy_from(locate_disk(job.service, volume))
            target.driver.extend(target.disk, volume.size, thick=volume.thick)
            _switch(job, "success")
            _pivot(job, attachment)
    if job.current().migration_status != "success":
        raise DriverError("The guest's copy of the volume failed at the last moment.")


@waiting_step
def release_unused_disk(job: VolumeJob) -> None:
    """Have the guest close the disk that the row does not name. A crash may have come before."""
    service, attachment = job.service, _attachment(job)
    if not (attachment and job.current().other_pool):
        return
    if job.current().migration_status == "success":
        waiting.wait(lambda: _pivot_when_reached(job))
    if (volume := job.current()).migration_status == "success":
        close_former_link(service, attachment.id)
        former = locate_other_disk(service, volume)
        # Within one back end, a connection that is left serves the new disk.
        if former.backend.name != locate_disk(service, volume).backend.name:
            with suppress(Unavailable):  # That node closes it when it is back.
                former.driver.close_connection(attachment.id)
    else:
        with suppress(SkerryError), service.engine.locks.hold(attachment.server_id or ""):
            _consumer(job).cancel_mirror(attachment.id)  # The copy is deleted in any case.


@step
def complete(job: VolumeJob) -> None:
    with job.write() as (tx, volume):
        if volume.migration_status == "success":
            VOLUME_LIFECYCLE.settle(tx, volume, status_from_attachments(tx, volume))
        else:
            reason = "The guest's copy of the volume failed while Skerry was restarted."
            VOLUME_LIFECYCLE.fail(tx, volume, status_from_attachments(tx, volume), reason)


@contextmanager
def _writes_held(job: VolumeJob) -> Iterator[Attachment | None]:
    """Unlike `quiesce_volumes`, this leaves the NBD server running, which the mirror reads."""
    with ExitStack() as stack:
        if attachment := _attachment(job):
            stack.enter_context(_consumer(job).pause_writes(attachment.server_id or ""))
        stack.enter_context(block_opening(job.service, job.id))
        yield _attachment(job)  # Its server may have been deleted meanwhile.


def _mirror(job: VolumeJob, attachment: Attachment) -> bool | None:
    return _consumer(job).mirror_volume(attachment.id, job.current().other_pool or "")


def _pivot(job: VolumeJob, attachment: Attachment | None) -> None:
    """A guest on another node than the copy's has made no mirror: it started after the switch."""
    if not attachment or has_current_link(job.service, attachment, job.current()):
        return
    if not _consumer(job).pivot_volume(attachment.id):
        _switch(job, "error")


def _pivot_when_reached(job: VolumeJob) -> Awaited | None:
    try:
        with _writes_held(job) as attachment:
            if job.current().migration_status == "success":
                _pivot(job, attachment)
    except Unavailable:
        return Awaited("the node of the volume's server")
    return None


def _switch(job: VolumeJob, outcome: str) -> None:
    """Exchange the volume's two pools. `other_pool` is always the one that is to be given up."""
    with job.write() as (tx, volume):
        pool = volume.other_pool or ""
        changes: dict[str, object] = {"zone": job.service.pools.backend(pool).zone}
        if volume.other_replica_pool:
            changes["replica_pool"] = volume.other_replica_pool
            changes["other_replica_pool"] = volume.replica_pool
        VOLUMES.update(
            tx, volume, pool=pool, other_pool=volume.pool, migration_status=outcome, **changes
        )
        for snapshot in SNAPSHOTS.all(tx, volume_id=volume.id):
            SNAPSHOTS.update(tx, snapshot, pool=pool)


def _attachment(job: VolumeJob) -> Attachment | None:
    with job.read() as (tx, _):
        return ATTACHMENTS.first(tx, volume_id=job.id)


def _consumer(job: VolumeJob) -> Consumer:
    (consumer,) = job.service.consumers
    return consumer
