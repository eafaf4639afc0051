"""Steps that several verbs of snapshots take."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from skerry.core.database import Transaction
from skerry.core.dependents import Change
from skerry.core.errors import DriverError, Refusal, translate_error
from skerry.core.operations import step
from skerry.core.service import require_no_dependents
from skerry.share.driver_values import BackendInstance, other_backend_instances
from skerry.share.instance_sync.access_rules import access_lock, inherit_rules
from skerry.share.jobs import SnapshotJob, active_instance_if_built, share_of
from skerry.share.tables import (
    EXPORT_LOCATIONS,
    RULES,
    SNAPSHOT_LIFECYCLE,
    Snapshot,
    inherits_access,
)


@contextmanager
def writing_with_inherited_rules(
    job: SnapshotJob, instance: BackendInstance
) -> Iterator[tuple[Transaction, Snapshot]]:
    """Give a new snapshot the rules that it inherits, and yield the transaction that records it.

    No rule of the share can change in between.
    """
    with job.read() as (tx, snapshot):
        inherits = inherits_access(share_of(job, tx), snapshot)
    with access_lock(job.service, snapshot.share_id) if inherits else nullcontext():
        if inherits:
            inherit_rules(job.service, instance, snapshot)
        with job.write() as written:
            yield written


@step
def discard_snapshot(job: SnapshotJob) -> None:
    """Delete a snapshot's data, on every instance of its share."""
    require_no_dependents(job)
    if active := active_instance_if_built(job):
        with job.read() as (tx, snapshot):
            others = other_backend_instances(job.service, tx, share_of(job, tx))
        if snapshot.location and not snapshot.copies:
            # Managing it never succeeded, so the data is not Skerry's to delete.
            active.backend.adopting().unmanage_snapshot(active.snapshot(snapshot), active.server)
            return
        active.driver.delete_snapshot(active.snapshot(snapshot), active.server)
        # One copy is gone, so from here on a refusal cannot leave the snapshot as it was.
        with translate_error(Refusal, DriverError):
            for _, instance in others:
                instance.driver.delete_snapshot(instance.snapshot(snapshot), instance.server)


@step
def release_snapshot(job: SnapshotJob) -> None:
    """Unmanage a snapshot on its back end, which keeps its data."""
    if instance := active_instance_if_built(job):
        driver = instance.backend.adopting()
        driver.unmanage_snapshot(instance.snapshot(job.current()), instance.server)


@step
def forget_snapshot(job: SnapshotJob) -> None:
    """Remove a snapshot's row, with its access rules and export locations."""
    with job.write() as (tx, snapshot):
        job.service.dependents.require_none(tx, snapshot, Change.DELETE)
        RULES.delete_all(tx, snapshot_id=snapshot.id)
        for instance_id in snapshot.copies:
            EXPORT_LOCATIONS.delete_all(tx, instance_id=snapshot.instance_id(instance_id))
        SNAPSHOT_LIFECYCLE.remove(tx, snapshot)
