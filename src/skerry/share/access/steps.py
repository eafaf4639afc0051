"""What allowing and denying access both do on a back end."""

from skerry.core.operations import step
from skerry.share.driver_values import BackendInstance, driver_rule
from skerry.share.instance_sync.access_rules import (
    access_lock,
    deny_on_other_instances,
    mirror_rules_to_replicas,
)
from skerry.share.jobs import RuleJob, active_instance_if_built
from skerry.share.tables import SNAPSHOTS


def driver_target_id(job: RuleJob, instance: BackendInstance) -> str:
    """Return the id under which the driver knows the rule's share or snapshot."""
    with job.read() as (tx, rule):
        if rule.snapshot_id:
            return instance.snapshot(SNAPSHOTS.get(tx, rule.snapshot_id)).id
        return instance.share.id


@step
def revoke(job: RuleJob) -> None:
    """Take a rule off every instance of its share."""
    with access_lock(job.service, share_id := job.current().share_id):
        if instance := active_instance_if_built(job):
            mirror_rules_to_replicas(job.service, share_id)
            target_id = driver_target_id(job, instance)
            instance.driver.deny(target_id, driver_rule(job.current()), instance.server)
            deny_on_other_instances(job.service, job.current())
