"""Changing the level of a share's access rule."""

from typing import Literal

from msgspec import Struct, structs

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import DriverError, Invalid, Refusal, translate_error
from skerry.core.operations import operation, step
from skerry.core.refusals import refusable
from skerry.share.access.lookup import require_rules_changeable
from skerry.share.access.steps import changing_access, revoke
from skerry.share.driver_values import BackendInstance, driver_rule
from skerry.share.drivers.protocol import REPLACES_RULES, Granted
from skerry.share.instance_sync.access_rules import mirror_rules_to_replicas
from skerry.share.jobs import RuleJob, active_instance
from skerry.share.service import ShareService
from skerry.share.shares.lookup import get_changeable_share
from skerry.share.tables import RULE_LIFECYCLE, RULES, AccessRule


class RuleChanges(Struct):
    access_level: Literal["rw", "ro"]


def update_access(ctx: Context[ShareService], rule_id: str, level: str) -> AccessRule:
    if (rule := ctx.owned(RULES, rule_id)).snapshot_id:
        raise Invalid(f"Access rule {rule.id} is a snapshot's, and so always read-only.")
    require_rules_changeable(ctx, get_changeable_share(ctx, rule.share_id), despite_error=True)
    if level == (rule.wanted_level or rule.access_level):
        return rule
    return ctx.service.engine.start(ctx.tx, update_access_operation, rule, wanted_level=level)


@operation(
    "share.access.update.v1", RULE_LIFECYCLE, during="queued_to_update", failed="error", undo=revoke
)
def update_access_operation(job: RuleJob) -> None:
    """A refusal leaves the rule as it was. After a failure it is revoked, to be safe."""
    refusable(change_level, job, _drop_wanted_level)


@step
def change_level(job: RuleJob) -> None:
    with changing_access(job):
        instance, rule = active_instance(job), job.current()
        changed = structs.replace(rule, access_level=str(rule.wanted_level))
        key = _replace(instance, rule, changed).key
        mirror_rules_to_replicas(job.service, rule.share_id, changed)
        with job.write() as (tx, rule):
            RULE_LIFECYCLE.settle(
                tx,
                rule,
                "active",
                access_level=changed.access_level,
                wanted_level=None,
                access_key=key,
            )


def _replace(instance: BackendInstance, old: AccessRule, new: AccessRule) -> Granted:
    driver, wanted = instance.driver, Granted(driver_rule(new), new.access_key)
    if instance.backend.capabilities.get(REPLACES_RULES):
        return driver.allow(instance.share.id, wanted, instance.server)
    driver.deny(instance.share.id, driver_rule(old), instance.server)
    with translate_error(Refusal, DriverError):  # The rule is no longer as it was.
        return driver.allow(instance.share.id, wanted, instance.server)


def _drop_wanted_level(tx: Transaction, rule: AccessRule) -> None:
    RULES.update(tx, rule, wanted_level=None)
