"""Placing, changing and removing resource locks. `dependents.py` enforces those on deletion."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from skerry.core.context import Context
from skerry.core.errors import Conflict, Forbidden, Invalid, as_invalid, translate_error
from skerry.share.service import ShareService
from skerry.share.tables import LOCKS, REMOVING, RULES, SHARES, AccessRule, ResourceLock, Share

Action = Literal["delete", "show"]
Reason = Annotated[str, Meta(max_length=1023)]

_GOING = (*REMOVING, "error_deleting", "unmanage_error")


class NewLock(Struct):
    resource_id: str
    resource_type: Literal["share", "access_rule"] = "share"
    resource_action: Action | None = None
    lock_reason: Reason | None = None


class LockChanges(Struct, forbid_unknown_fields=True):
    resource_action: Action | None = None
    lock_reason: Reason | UnsetType | None = UNSET


def create_lock(ctx: Context[ShareService], new: NewLock) -> ResourceLock:
    with as_invalid():
        resource = _get_resource(ctx, new.resource_type, new.resource_id)
    return place_lock(ctx, resource, new.resource_action or "delete", new.lock_reason)


def place_lock(
    ctx: Context[ShareService], resource: Share | AccessRule, action: Action, reason: str | None
) -> ResourceLock:
    _require_lockable(ctx, resource, action)
    lock = ResourceLock(
        project_id=resource.project_id,
        user_id=ctx.caller.user_id,
        context=next((role for role in ("admin", "service") if role in ctx.caller.roles), "user"),
        resource_type="share" if isinstance(resource, Share) else "access_rule",
        resource_id=resource.id,
        share_id=resource.id if isinstance(resource, Share) else resource.share_id,
        action=action,
        reason=reason,
    )
    return LOCKS.insert(ctx.tx, lock)


def update_lock(ctx: Context[ShareService], lock_id: str, body: LockChanges) -> ResourceLock:
    lock = _get_own_lock(ctx, lock_id)
    if (action := body.resource_action) and action != lock.action:
        with translate_error(Conflict, Invalid):
            _require_lockable(ctx, _get_resource(ctx, lock.resource_type, lock.resource_id), action)
    reason = lock.reason if body.lock_reason is UNSET else body.lock_reason
    return LOCKS.update(ctx.tx, lock, action=action or lock.action, reason=reason)


def delete_lock(ctx: Context[ShareService], lock_id: str) -> None:
    LOCKS.delete(ctx.tx, _get_own_lock(ctx, lock_id))


def _get_own_lock(ctx: Context[ShareService], lock_id: str) -> ResourceLock:
    if not (lock := ctx.owned(LOCKS, lock_id)).yields_to(ctx.caller):
        raise Forbidden(f"Resource lock {lock.id} was placed by someone else.")
    return lock


def _get_resource(ctx: Context[ShareService], kind: str, resource_id: str) -> Share | AccessRule:
    if kind == "share":
        return ctx.owned(SHARES, resource_id)
    if (rule := ctx.owned(RULES, resource_id)).snapshot_id:
        raise Invalid(f"Access rule {rule.id} is a snapshot's. Only a share's can be locked.")
    return rule


def _require_lockable(
    ctx: Context[ShareService], resource: Share | AccessRule, action: Action
) -> None:
    is_share = isinstance(resource, Share)
    share = resource if isinstance(resource, Share) else SHARES.get(ctx.tx, resource.share_id)
    if is_share and action != "delete":
        raise Invalid("A share can be locked only against 'delete'.")
    if share.purge_at:
        raise Conflict(f"Share {share.id} is in the recycle bin. Restore it first.")
    if share.status in (*_GOING, "awaiting_transfer"):
        raise Conflict(f"Share {share.id} is {share.status}, so it is too late for a lock.")
    if not is_share and action == "delete" and resource.status in ("queued_to_deny", "error"):
        raise Conflict(f"Access rule {resource.id} is {resource.status}, so it cannot be locked.")
    if action == "show" and LOCKS.first(ctx.tx, resource_id=resource.id, action="show"):
        raise Conflict(f"Access rule {resource.id} is already hidden by a lock.")
