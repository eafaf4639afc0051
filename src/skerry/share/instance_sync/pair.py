"""The two sides of a sync: a share's active instance and one other."""

from dataclasses import dataclass

from skerry.core.errors import Invalid
from skerry.share.driver_values import BackendInstance, backend_instance
from skerry.share.jobs import ShareJob
from skerry.share.service import ShareService
from skerry.share.tables import REPLICAS, SHARES, Replica


@dataclass(frozen=True)
class InstancePair:
    service: ShareService
    replica: Replica  # The row of `other`.
    active: BackendInstance
    other: BackendInstance


def load_pair(service: ShareService, replica_id: str) -> InstancePair:
    with service.db.read() as tx:
        replica = REPLICAS.get(tx, replica_id)
        share = SHARES.get(tx, replica.share_id)
        other = backend_instance(service, tx, replica.as_share(share))
        return InstancePair(service, replica, backend_instance(service, tx, share), other)


def successor_pair(job: ShareJob, status: str) -> InstancePair:
    """Pair the job's share with the instance that is to become active, which has this status."""
    with job.read() as (tx, share):
        if (replica := REPLICAS.first(tx, share_id=share.id, status=status)) is None:
            raise Invalid("The status of the share's other instance was changed meanwhile.")
    return load_pair(job.service, replica.id)
