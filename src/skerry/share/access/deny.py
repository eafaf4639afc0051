"""Denying access: removing a rule from a share or a snapshot."""

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.operations import operation, remove
from skerry.share.access.lookup import require_rules_changeable, rules_of
from skerry.share.access.steps import revoke
from skerry.share.jobs import RuleJob
from skerry.share.service import ShareService
from skerry.share.tables import RULE_LIFECYCLE, RULES, Share, Snapshot


class Denial(Struct):
    access_id: str


def deny_access(ctx: Context[ShareService], target: Share | Snapshot, rule_id: str) -> None:
    rule = next((each for each in rules_of(ctx, target) if each.id == rule_id), None)
    if rule is None:
        raise RULES.not_found(rule_id)
    require_rules_changeable(ctx, target)
    if rule.status != "queued_to_deny":
        ctx.service.engine.start(ctx.tx, deny_access_operation, rule)


@operation("share.access.deny.v1", RULE_LIFECYCLE, during="queued_to_deny", failed="error")
def deny_access_operation(job: RuleJob) -> None:
    revoke(job)
    remove(job)
