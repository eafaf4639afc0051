"""The type of job that each resource's steps take, and finding the share that a job is about."""

from skerry.core.database import Transaction
from skerry.core.operations import Job
from skerry.share.driver_values import BackendInstance, backend_instance, is_built
from skerry.share.service import ShareService
from skerry.share.tables import (
    SHARES,
    AccessRule,
    Group,
    GroupSnapshot,
    Replica,
    Share,
    ShareBackup,
    ShareServer,
    Snapshot,
)

ServerJob = Job[ShareService, ShareServer]
ShareJob = Job[ShareService, Share]
SnapshotJob = Job[ShareService, Snapshot]
RuleJob = Job[ShareService, AccessRule]
ReplicaJob = Job[ShareService, Replica]
BackupJob = Job[ShareService, ShareBackup]
GroupJob = Job[ShareService, Group]
GroupSnapshotJob = Job[ShareService, GroupSnapshot]
AboutShare = ShareJob | SnapshotJob | RuleJob | BackupJob


def share_of(job: AboutShare, tx: Transaction) -> Share:
    record = job.record(tx)
    return record if isinstance(record, Share) else SHARES.get(tx, record.share_id)


def active_instance(job: AboutShare) -> BackendInstance:
    """Return the active instance of the job's share."""
    with job.db.read() as tx:
        return backend_instance(job.service, tx, share_of(job, tx))


def active_instance_if_built(job: AboutShare) -> BackendInstance | None:
    with job.db.read() as tx:
        share = share_of(job, tx)
        return backend_instance(job.service, tx, share) if is_built(job.service, share) else None
