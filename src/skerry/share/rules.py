"""Access rules, of shares and of mountable snapshots."""

import re
from collections.abc import Sequence
from ipaddress import ip_network
from typing import Literal

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.core.fields import Name
from skerry.share import operations, shares
from skerry.share.located import rule_of
from skerry.share.service import ShareService
from skerry.share.tables import RULES, SHARES, AccessRule, Share, Snapshot

_NAMES = {
    "user": (
        r'(?![. ]+\Z)[^"/\\\[\]:;|=,+*?<>\x00-\x1f]{4,255}',
        'have 4 to 255 characters, none of "/\\[]:;|=,+*?<>, and not only dots and spaces',
    ),
    "cert": (r".{1,64}", "have 1 to 64 characters"),
    "cephx": (r"[ -\-/-~]+", "be printable ASCII with no dot"),
}
_CHANGEABLE = ("available", "extending", "shrinking", "extending_error", "shrinking_error")


class NewRule(Struct):
    access_type: Literal["ip", "user", "cert", "cephx"]
    access_to: Name
    access_level: Literal["rw", "ro"] | None = None
    metadata: shares.Metadata | None = None


def allow(ctx: Context[ShareService], target: Share | Snapshot, new: NewRule) -> AccessRule:
    _require_changeable(ctx, target)
    _validate(new.access_type, new.access_to)

    is_share = isinstance(target, Share)
    rule = AccessRule(
        project_id=target.project_id,
        status="queued_to_apply",
        share_id=target.id if isinstance(target, Share) else target.share_id,
        snapshot_id=None if is_share else target.id,
        access_type=new.access_type,
        access_to=new.access_to,
        access_level=(new.access_level or "rw") if is_share else "ro",
        metadata=new.metadata or {},
    )
    if any(_whom(other) == _whom(rule) for other in of(ctx, target)):
        raise Invalid(f"Access for {rule.access_type} {rule.access_to} already exists.")
    return ctx.service.engine.create(ctx.tx, operations.allow_access, rule)


def deny(ctx: Context[ShareService], target: Share | Snapshot, rule_id: str) -> None:
    rule = next((each for each in of(ctx, target) if each.id == rule_id), None)
    if rule is None:
        raise RULES.not_found(rule_id)
    _require_changeable(ctx, target)
    if rule.status != "queued_to_deny":
        ctx.service.engine.start(ctx.tx, operations.deny_access, rule)


def of(ctx: Context[ShareService], target: Share | Snapshot) -> list[AccessRule]:
    if isinstance(target, Share):
        return RULES.all(ctx.tx, share_id=target.id, snapshot_id=None)
    return RULES.all(ctx.tx, snapshot_id=target.id)


def summary(rules: Sequence[AccessRule]) -> str:
    """Return a share's `access_rules_status`."""
    statuses = {rule.status for rule in rules if rule.snapshot_id is None}
    return "error" if "error" in statuses else "syncing" if statuses - {"active"} else "active"


def _require_changeable(ctx: Context[ShareService], target: Share | Snapshot) -> None:
    if isinstance(target, Snapshot):
        shares.require_feature(SHARES.get(ctx.tx, target.share_id), "mount_snapshot_support")
    if target.status not in _CHANGEABLE:
        raise Invalid(f"Access to {target.id} cannot change while it is {target.status}.")
    if isinstance(target, Share) and target.pool is None:
        raise Invalid(f"Share {target.id} is on no back end.")


def _validate(kind: str, to: str) -> None:
    if kind != "ip":
        pattern, demand = _NAMES[kind]
        if not re.fullmatch(pattern, to) or not to.strip():
            raise Invalid(f"For the access type {kind}, 'access_to' must {demand}.")
        return
    try:
        if "%" not in to:  # A scope, as in "fe80::1%eth0", may hold any text.
            ip_network(to)
            return
    except ValueError:
        pass
    raise Invalid(f"'{to}' is neither an IP address nor a network in CIDR form.")


def _whom(rule: AccessRule) -> tuple[str, str]:
    return rule.access_type, rule_of(rule).to.lower()
