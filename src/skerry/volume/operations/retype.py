from collections.abc import Iterator
from functools import partial

from skerry.core.dependents import Change
from skerry.core.operations import attempt, operation, settle, step
from skerry.core.periodic import Task
from skerry.core.service import require_no_dependents
from skerry.core.table import Condition
from skerry.storage.pools import backend_name
from skerry.volume import specs
from skerry.volume.located import in_pool, locate
from skerry.volume.operations.replicate import provide_replica
from skerry.volume.operations.steps import VolumeJob, discard_replica, give_up
from skerry.volume.service import VolumeService
from skerry.volume.tables import LIFECYCLE, SNAPSHOTS, VOLUME_TYPES, VOLUMES


@step
def tidy(job: VolumeJob) -> None:
    """Drop what the volume has in the pools that it is not in, before the switch or after."""
    volume = job.current()
    discard_replica(job, unless_in=volume.replica_pool)
    left_in = None
    if volume.other_pool:
        other = in_pool(job.service, volume.other_pool, volume.id)
        if job.service.cluster.is_down(other.backend.node):
            left_in = volume.other_pool  # For `leftover_tasks`.
        elif not other.is_same_file(locate(job.service, volume)):
            other.delete()
    with job.write() as (tx, volume):
        failed = {"migration_status": "error"} if volume.migration_status == "migrating" else {}
        unclaimed = {"wanted_type_id": None, "other_pool": left_in, "other_replica_pool": None}
        provide_replica(job.service, tx, VOLUMES.update(tx, volume, **unclaimed, **failed))


@operation("volume.retype.v1", LIFECYCLE, during="retyping", failed="error", undo=tidy)
def retype(job: VolumeJob) -> None:
    """Give a volume another type, and move it if its pool does not suit that."""
    reason = attempt(prepare, job) or attempt(switch, job)
    tidy(job)
    if reason:
        give_up(job, reason)
    else:
        settle(job, "available")


@step
def prepare(job: VolumeJob) -> None:
    require_no_dependents(job, Change.REPLACE)
    with job.read() as (tx, volume):
        wanted = VOLUME_TYPES.table.get(tx, volume.wanted_type_id or volume.type_id).extra_specs
    at = locate(job.service, volume)
    if volume.other_pool:
        source, at = at, in_pool(job.service, volume.other_pool, volume.id)
        at.copy_from(source)
    at.driver.extend(at.disk, volume.size, thick=specs.is_thick(wanted))


@step
def switch(job: VolumeJob) -> None:
    with job.write() as (tx, volume):
        if (type_id := volume.wanted_type_id) is None:  # This step has run before.
            return
        wanted = VOLUME_TYPES.table.get(tx, type_id).extra_specs
        changes: dict[str, object] = {
            "multiattach": specs.is_on(wanted, specs.MULTIATTACH),
            "thick": specs.is_thick(wanted),
        }
        if volume.other_pool:
            changes |= {"pool": volume.other_pool, "other_pool": volume.pool}
            changes |= {"zone": job.service.pools.backend(volume.other_pool).zone}
            changes |= {"migration_status": "success"}
        if volume.other_replica_pool or not specs.is_on(wanted, specs.REPLICATED):
            changes |= {"replica_pool": volume.other_replica_pool}
            changes |= {"other_replica_pool": volume.replica_pool}
        VOLUMES.update(tx, volume, type_id=type_id, wanted_type_id=None, **changes)
        for snapshot in SNAPSHOTS.all(tx, volume_id=volume.id):
            SNAPSHOTS.update(tx, snapshot, type_id=type_id)


def leftover_tasks(service: VolumeService) -> Iterator[Task]:
    """Drop what retypes left in this node's pools while it was down."""
    left = VOLUMES.c.other_pool.in_([*service.pools.own(), *service.pools.gone()])
    with service.db.read() as tx:
        found = VOLUMES.all(tx, left, operation_id=None)
    for volume in found:
        yield Task(
            f"drop the former copy of volume {volume.id}",
            partial(_drop_leftover, service, volume.id, left),
            backend_name(volume.other_pool or ""),
            volume.project_id,
        )


def _drop_leftover(service: VolumeService, volume_id: str, left: Condition) -> None:
    with service.engine.locks.hold(volume_id):
        with service.db.read() as tx:
            volume = VOLUMES.first(tx, left, id=volume_id, operation_id=None)
        if volume and volume.other_pool:
            in_pool(service, volume.other_pool, volume.id).delete()
            with service.db.write() as tx:
                for cleared in VOLUMES.all(tx, left, id=volume_id, wanted_type_id=None):
                    VOLUMES.update(tx, cleared, other_pool=None)
