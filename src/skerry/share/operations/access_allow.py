from msgspec import structs

from skerry.core.database import Transaction
from skerry.core.lifecycle import Resource, first_held
from skerry.core.operations import StepFailed, attempt, operation, step, waiting_step
from skerry.share import replication
from skerry.share.drivers.protocol import Granted
from skerry.share.located import rule_of
from skerry.share.operations.steps import RuleJob, place, revoke, target_of
from skerry.share.statuses import LEAVING, RULE_LIFECYCLE
from skerry.share.tables import RULES, SHARES, SNAPSHOTS


@operation(
    "share.access.allow.v1", RULE_LIFECYCLE, during="queued_to_apply", failed="error", undo=revoke
)
def allow_access(job: RuleJob) -> None:
    if trouble := attempt(grant, job):
        await_departure(job)
        raise StepFailed(trouble)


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


@waiting_step
def await_departure(job: RuleJob) -> None:
    """A rule goes with its share or snapshot, and it is no failure to have been overtaken so."""

    def leaving(tx: Transaction) -> Resource | None:
        rule = job.record(tx)  # Once it has gone, this ends the operation.
        targets = (SHARES.find(tx, rule.share_id), SNAPSHOTS.find(tx, rule.snapshot_id or ""))
        return first_held(each for each in targets if each and each.status in LEAVING)

    job.wait_for(leaving)
