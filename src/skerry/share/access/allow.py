"""Allowing access to a share or a snapshot."""

import re
from ipaddress import ip_network
from typing import Annotated, Literal

from msgspec import Struct, structs

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Invalid
from skerry.core.fields import Flag, Name, boolean
from skerry.core.lifecycle import Resource, first_held
from skerry.core.operations import StepFailed, attempt, operation, step, stored_as, waiting_step
from skerry.http.microversions import versioned
from skerry.share import microversions as mv
from skerry.share.access.lookup import require_rules_changeable, rules_of
from skerry.share.access.steps import changing_access, revoke
from skerry.share.driver_values import driver_rule
from skerry.share.drivers.protocol import Granted
from skerry.share.instance_sync.access_rules import (
    inherit_rules,
    known_key,
    mirror_rules_to_replicas,
)
from skerry.share.jobs import RuleJob, active_instance
from skerry.share.locks.records import Action, Reason, place_lock
from skerry.share.metadata import Metadata
from skerry.share.service import ShareService
from skerry.share.tables import (
    REMOVING,
    RULE_LIFECYCLE,
    SHARES,
    SNAPSHOTS,
    AccessRule,
    Share,
    Snapshot,
)

# For each access type but `ip`: the pattern of `access_to`, and how an error describes it.
_ACCESS_TO_FORMS = {
    "user": (
        r'(?![. ]+\Z)[^"/\\\[\]:;|=,+*?<>\x00-\x1f]{MIN,255}',
        'have MIN to 255 characters, none of "/\\[]:;|=,+*?<>, and not only dots and spaces',
    ),
    "cert": (r".{1,64}", "have 1 to 64 characters"),
    "cephx": (r"[ -\-/-~]+", "be printable ASCII with no dot"),
}


class NewRule(Struct):
    access_type: Literal["ip", "user", "cert", "cephx"]
    access_to: Name
    access_level: Literal["rw", "ro"] | None = None
    metadata: Annotated[Metadata | None, versioned(since=mv.ACCESS_RULES_API, ignored=True)] = None


class NewShareRule(NewRule):
    lock_deletion: Annotated[Flag, versioned(since=mv.ACCESS_RULE_LOCKS)] = False
    lock_visibility: Annotated[Flag, versioned(since=mv.ACCESS_RULE_LOCKS)] = False
    lock_reason: Annotated[Reason | None, versioned(since=mv.ACCESS_RULE_LOCKS)] = None


def allow_share_access(
    ctx: Context[ShareService], share: Share, new: NewShareRule, *, despite_error: bool
) -> AccessRule:
    """Allow access to a share, and place the locks that the request asks for on the new rule."""
    locks: dict[Action, bool] = {
        "delete": boolean(new.lock_deletion, "lock_deletion"),
        "show": boolean(new.lock_visibility, "lock_visibility"),
    }
    if new.lock_reason and not any(locks.values()):
        raise Invalid("'lock_reason' needs 'lock_deletion' or 'lock_visibility'.")
    rule = allow_access(ctx, share, new, despite_error=despite_error)
    for action in filter(locks.__getitem__, locks):
        place_lock(ctx, rule, action, new.lock_reason)
    return rule


def allow_access(
    ctx: Context[ShareService],
    target: Share | Snapshot,
    new: NewRule,
    *,
    despite_error: bool = False,
) -> AccessRule:
    require_rules_changeable(ctx, target, despite_error=despite_error)
    is_share = isinstance(target, Share)
    share = target if isinstance(target, Share) else SHARES.get(ctx.tx, target.share_id)
    # A file server of the site's own has its accounts already, and they may be as short as "bob".
    has_own_accounts = share.pool and not ctx.service.backend(share.pool).builds_servers
    _validate_access_to(new.access_type, new.access_to, 1 if has_own_accounts else 4)

    rule = AccessRule(
        project_id=target.project_id,
        status="queued_to_apply",
        share_id=share.id,
        snapshot_id=None if is_share else target.id,
        access_type=new.access_type,
        access_to=new.access_to,
        access_level=(new.access_level or "rw") if is_share else "ro",
        metadata=new.metadata or {},
    )
    if any(_client_of(other) == _client_of(rule) for other in rules_of(ctx, target)):
        raise Invalid(f"Access for {rule.access_type} {rule.access_to} already exists.")
    return ctx.service.engine.create(ctx.tx, allow_access_operation, rule)


def _validate_access_to(access_type: str, access_to: str, shortest_user: int) -> None:
    if access_type != "ip":
        forms = _ACCESS_TO_FORMS[access_type]
        pattern, requirement = (each.replace("MIN", str(shortest_user)) for each in forms)
        if not re.fullmatch(pattern, access_to) or not access_to.strip():
            raise Invalid(f"For the access type {access_type}, 'access_to' must {requirement}.")
        return
    try:
        if "%" not in access_to:  # A scope, as in "fe80::1%eth0", may hold any text.
            ip_network(access_to)
            return
    except ValueError:
        pass
    raise Invalid(f"'{access_to}' is neither an IP address nor a network in CIDR form.")


def _client_of(rule: AccessRule) -> tuple[str, str]:
    """Return whom a rule admits, in a form that is equal however it was spelt."""
    return rule.access_type, driver_rule(rule).to.lower()


@operation(
    "share.access.allow.v1", RULE_LIFECYCLE, during="queued_to_apply", failed="error", undo=revoke
)
def allow_access_operation(job: RuleJob) -> None:
    if failure := attempt(grant, job):
        await_target_removal(job)
        raise StepFailed(failure)


@step
def grant(job: RuleJob) -> None:
    """Apply a rule to the active instance, to snapshots that inherit it, and to the replicas."""
    with changing_access(job):
        instance = active_instance(job)
        with job.read() as (tx, rule):
            wanted = Granted(driver_rule(rule), known_key(tx, rule.project_id, rule.access_to))
            snapshots = {each.id: each for each in SNAPSHOTS.all(tx, share_id=rule.share_id)}
        target = (
            instance.snapshot(snapshots[rule.snapshot_id]) if rule.snapshot_id else instance.share
        )
        granted = instance.driver.allow(target.id, wanted, instance.server)
        new_rule = structs.replace(rule, access_key=granted.key)
        for snapshot in snapshots.values():
            if instance.share.id in snapshot.copies:
                inherit_rules(job.service, instance, snapshot, new_rule)
        mirror_rules_to_replicas(job.service, rule.share_id, new_rule)
        with job.write() as (tx, rule):
            RULE_LIFECYCLE.settle(tx, rule, "active", access_key=granted.key)


@waiting_step
@stored_as("await_departure")
def await_target_removal(job: RuleJob) -> None:
    """If the rule's share or snapshot is being removed, wait for that.

    The rule then goes with it, which is no failure to tell its owner about.
    """

    def being_removed(tx: Transaction) -> Resource | None:
        rule = job.record(tx)  # Once the rule is gone, this ends the operation.
        targets = (SHARES.find(tx, rule.share_id), SNAPSHOTS.find(tx, rule.snapshot_id or ""))
        return first_held(each for each in targets if each and each.status in REMOVING)

    job.wait_for(being_removed)
