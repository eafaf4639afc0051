from skerry.core.operations import operation, step
from skerry.share.located import rule_of
from skerry.share.operations.steps import RuleJob, place, revoke, target_of
from skerry.share.tables import RULE_LIFECYCLE


@operation(
    "share.access.allow.v1", RULE_LIFECYCLE, during="queued_to_apply", failed="error", undo=revoke
)
def allow_access(job: RuleJob) -> None:
    grant(job)


@step
def grant(job: RuleJob) -> None:
    at = place(job)
    granted = at.driver.allow(target_of(job, at), rule_of(job.current()), at.server)
    with job.write() as (tx, rule):
        RULE_LIFECYCLE.settle(tx, rule, "active", access_key=granted.key)
