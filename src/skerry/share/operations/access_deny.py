from skerry.core.operations import operation, remove
from skerry.share.operations.steps import RuleJob, revoke
from skerry.share.statuses import RULE_LIFECYCLE


@operation("share.access.deny.v1", RULE_LIFECYCLE, during="queued_to_deny", failed="error")
def deny_access(job: RuleJob) -> None:
    revoke(job)
    remove(job)
