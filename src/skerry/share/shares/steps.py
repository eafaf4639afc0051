"""Steps that several verbs of shares take."""

from skerry.core.dependents import Change
from skerry.core.lifecycle import first_held
from skerry.core.operations import step
from skerry.core.service import require_no_dependents
from skerry.share.jobs import ShareJob, active_instance_if_built
from skerry.share.scheduler.hints import remove_from_hints
from skerry.share.servers.delete import restart_idle_time
from skerry.share.shares.lookup import dropped_instances
from skerry.share.tables import EXPORT_LOCATIONS, LOCKS, RULES, SHARE_LIFECYCLE, TRANSFERS


@step
def discard_share(job: ShareJob) -> None:
    """Delete a share's data on its back end."""
    job.wait_for(lambda tx: first_held(dropped_instances(tx, job.record(tx))))
    share = require_no_dependents(job)
    if instance := active_instance_if_built(job):
        if share.managed_from and not share.size:
            # Managing it never succeeded, so the data is not Skerry's to delete.
            instance.backend.adopting().unmanage(instance.share, instance.server)
        else:
            instance.driver.delete_share(instance.share, instance.server)


@step
def release_share(job: ShareJob) -> None:
    """Unmanage a share on its back end, which keeps its data and its export."""
    if instance := active_instance_if_built(job):
        instance.backend.adopting().unmanage(instance.share, instance.server)


@step
def forget_share(job: ShareJob) -> None:
    """Remove a share's row, with the rows that are a part of it."""
    with job.write() as (tx, share):
        # This is checked again because a forced delete gets here even if its first step refused.
        job.service.dependents.require_none(tx, share, Change.DELETE)
        for table in (LOCKS, RULES, TRANSFERS):
            table.delete_all(tx, share_id=share.id)
        EXPORT_LOCATIONS.delete_all(tx, instance_id=share.instance_id)
        remove_from_hints(tx, share)
        SHARE_LIFECYCLE.remove(tx, share)
        restart_idle_time(tx, share.share_server_id)
