"""Making the active instance read-only for a promotion or a migration, and writable again."""

from skerry.core.operations import step
from skerry.share.driver_values import backend_instance
from skerry.share.jobs import ShareJob, active_instance
from skerry.share.service import ShareService
from skerry.share.tables import SHARES, Share


@step
def freeze(job: ShareJob) -> None:
    """Stop writes to the active instance."""
    with job.write() as (tx, share):
        SHARES.update(tx, share, is_frozen=True)
    instance = active_instance(job)
    instance.backend.freezing().set_read_only(instance.share, instance.server, read_only=True)


@step
def thaw(job: ShareJob) -> None:
    make_writable(job.service, job.current())


def make_writable(service: ShareService, share: Share) -> None:
    """Let clients write to the active instance again, if it was frozen."""
    if share.is_frozen:
        with service.db.read() as tx:
            instance = backend_instance(service, tx, share)
        instance.backend.freezing().set_read_only(instance.share, instance.server, read_only=False)
        with service.db.write() as tx:
            SHARES.update(tx, SHARES.get(tx, share.id), is_frozen=False)


def thaw_if_left_frozen(service: ShareService, share_id: str) -> None:
    """Make a share writable again, if a failed promotion or migration has left it read-only."""
    with service.engine.locks.hold(share_id):
        with service.db.read() as tx:
            share = SHARES.first(tx, id=share_id, status="available")
        if share:
            make_writable(service, share)
