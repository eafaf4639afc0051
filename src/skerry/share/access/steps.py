"""What allowing, changing and denying access all do on a back end."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from skerry.core.errors import DriverError
from skerry.core.operations import step
from skerry.share.instance_sync.access_rules import (
    access_lock,
    deny_on,
    deny_on_other_instances,
    mirror_rules_to_replicas,
)
from skerry.share.jobs import RuleJob, active_instance_if_built
from skerry.share.tables import LOCKS

log = logging.getLogger(__name__)


@contextmanager
def changing_access(job: RuleJob) -> Iterator[None]:
    """Hold the share's `access_lock`, and keep a hidden rule's client out of the user message."""
    try:
        with access_lock(job.service, job.current().share_id):
            yield
    except DriverError as error:
        with job.db.read() as tx:
            if not LOCKS.first(tx, resource_id=job.id, action="show"):
                raise
        log.warning("The hidden access rule %s failed: %s", job.id, error)
        text = "The back end failed. The rule is hidden, so the reason is only in Skerry's log."
        raise type(error)(text) from None


@step
def revoke(job: RuleJob) -> None:
    """Take a rule off every instance of its share."""
    with changing_access(job):
        if instance := active_instance_if_built(job):
            rule = job.current()
            mirror_rules_to_replicas(job.service, rule.share_id)
            deny_on(job.service, instance, rule)
            deny_on_other_instances(job.service, rule)
