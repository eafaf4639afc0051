"""The steps that a backup and a restore share."""

from collections.abc import Iterator
from contextlib import contextmanager

from skerry.core.operations import step
from skerry.share.driver_values import BackendInstance
from skerry.share.drivers.backing_up import BackingUp
from skerry.share.jobs import BackupJob, ShareJob, active_instance


@contextmanager
def working_on(job: BackupJob | ShareJob) -> Iterator[tuple[BackingUp, BackendInstance]]:
    """Have the share's working copy alone. After a reset, an earlier operation may still use it."""
    instance = active_instance(job)
    with job.service.engine.locks.hold(f"the working copy of {instance.share.id}"):
        yield instance.backend.backing_up(), instance


@step
def drop_working_copy(job: BackupJob | ShareJob) -> None:
    with working_on(job) as (driver, instance):
        driver.drop_working_copy(instance.share, instance.server)
