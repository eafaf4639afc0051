from msgspec import structs

from skerry.core.operations import operation, step
from skerry.share import replication
from skerry.share.drivers.protocol import Granted
from skerry.share.located import rule_of
from skerry.share.operations.steps import RuleJob, place, revoke, target_of
from skerry.share.statuses import RULE_LIFECYCLE
from skerry.share.tables import RULES


@operation(
    "share.access.allow.v1", RULE_LIFECYCLE, during="queued_to_apply", failed="error", undo=revoke
)
def allow_access(job: RuleJob) -> None:
    grant(job)


@step
def grant(job: RuleJob) -> None:
    """A user has one password throughout a project, so that it holds on every replica."""
    with replication.access_lock(job.service, job.current().share_id):
        at = place(job)
        with job.read() as (tx, rule):
            alike = {"project_id": rule.project_id, "access_to": rule.access_to}
            known = RULES.first(tx, RULES.c.access_key.is_not(None), **alike)
        wanted = Granted(rule_of(rule), known.access_key if known else None)
        granted = at.driver.allow(target_of(job, at), wanted, at.server)
        arriving = structs.replace(rule, access_key=granted.key)
        replication.spread_access(job.service, rule.share_id, arriving)
        with job.write() as (tx, rule):
            RULE_LIFECYCLE.settle(tx, rule, "active", access_key=granted.key)
