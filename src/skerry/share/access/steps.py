"""What allowing, changing and denying access all do on a back end."""

from collections.abc import Iterator
from contextlib import contextmanager

from skerry.core.operations import step
from skerry.share.instance_sync.access_rules import (
    access_lock,
    deny_on,
    deny_on_other_instances,
    hiding_clients,
    mirror_rules_to_replicas,
)
from skerry.share.jobs import RuleJob, active_instance_if_built


@contextmanager
def changing_access(job: RuleJob) -> Iterator[None]:
    lock = access_lock(job.service, job.current().share_id)
    with hiding_clients(job.service, resource_id=job.id), lock:
        yield


@step
def revoke(job: RuleJob) -> None:
    """Take a rule off every instance of its share."""
    with changing_access(job):
        if instance := active_instance_if_built(job):
            rule = job.current()
            mirror_rules_to_replicas(job.service, rule.share_id)
            deny_on(job.service, instance, rule)
            deny_on_other_instances(job.service, rule)
