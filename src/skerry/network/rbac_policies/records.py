"""Creating, changing and deleting RBAC policies."""

from typing import Literal

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.core.fields import Name, Text
from skerry.network import ownership, sharing
from skerry.network.ownership import EVERYONE, EXTERNAL, SHAREABLE
from skerry.network.service import NetworkService
from skerry.network.tables import RBAC_POLICIES, RbacPolicy


class PolicyChanges(Struct, kw_only=True, forbid_unknown_fields=True):
    target_tenant: Name


class NewPolicy(PolicyChanges, kw_only=True):
    object_type: Literal[
        "network", "security_group", "address_group", "address_scope", "subnetpool"
    ]
    object_id: str
    action: Literal["access_as_shared", "access_as_external"]
    project_id: Text | None = None
    tenant_id: Text | None = None


def create_policy(ctx: Context[NetworkService], new: NewPolicy) -> RbacPolicy:
    if new.action == EXTERNAL and new.object_type != "network":
        raise Invalid(f"Only a network can have the action {EXTERNAL}.")
    policy = RbacPolicy(
        project_id=ctx.caller.owner_for(new.project_id or new.tenant_id),
        object_type=new.object_type,
        object_id=new.object_id,
        action=new.action,
        target_tenant=_target(ctx, new),
    )
    with ctx.as_owner(policy) as owner:
        ownership.get_own(owner, SHAREABLE[new.object_type], new.object_id)
    return sharing.grant(ctx, policy)


def update_policy(
    ctx: Context[NetworkService], policy_id: str, changes: PolicyChanges
) -> RbacPolicy:
    return sharing.retarget(ctx, ctx.owned(RBAC_POLICIES, policy_id), _target(ctx, changes))


def delete_policy(ctx: Context[NetworkService], policy_id: str) -> None:
    sharing.withdraw(ctx, ctx.owned(RBAC_POLICIES, policy_id))


def _target(ctx: Context[NetworkService], changes: PolicyChanges) -> str:
    if changes.target_tenant == EVERYONE:
        ctx.caller.require_admin("give every project access")
    return changes.target_tenant
