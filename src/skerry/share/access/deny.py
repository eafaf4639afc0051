"""Denying access: removing a rule from a share or a snapshot."""

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.errors import Forbidden
from skerry.core.fields import Flag, boolean
from skerry.core.operations import operation, step, stored_as
from skerry.share.access.lookup import require_rules_changeable, rules_of
from skerry.share.access.steps import revoke
from skerry.share.jobs import RuleJob
from skerry.share.service import ShareService
from skerry.share.tables import LOCKS, RULE_LIFECYCLE, RULES, Share, Snapshot


class Denial(Struct):
    access_id: str
    unrestrict: Flag = False  # Deny it although it is locked. Manila takes this at every version.


def deny_access(
    ctx: Context[ShareService],
    target: Share | Snapshot,
    body: Denial,
    *,
    despite_error: bool = False,
) -> None:
    rule = next((each for each in rules_of(ctx, target) if each.id == body.access_id), None)
    # A snapshot that inherits its rules has none to find, and says so instead.
    if rule or isinstance(target, Snapshot):
        require_rules_changeable(ctx, target, despite_error=despite_error)
    if rule is None:
        raise RULES.not_found(body.access_id)
    unrestrict = boolean(body.unrestrict, "unrestrict")
    for lock in LOCKS.all(ctx.tx, resource_id=rule.id, action="delete"):
        if not (unrestrict and lock.yields_to(ctx.caller)):
            raise Forbidden(
                f"Access rule {rule.id} is locked by resource lock {lock.id}. Whoever placed that "
                "can remove it, or deny the rule with 'unrestrict'."
            )
    if rule.status != "queued_to_deny":
        ctx.service.engine.start(ctx.tx, deny_access_operation, rule)


@operation("share.access.deny.v1", RULE_LIFECYCLE, during="queued_to_deny", failed="error")
def deny_access_operation(job: RuleJob) -> None:
    revoke(job)
    forget_rule(job)


@step
@stored_as("remove")
def forget_rule(job: RuleJob) -> None:
    with job.write() as (tx, rule):
        LOCKS.delete_all(tx, resource_id=rule.id)
        RULE_LIFECYCLE.remove(tx, rule)
