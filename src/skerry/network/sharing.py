"""Storing and withdrawing RBAC policies, for their own routes and for the flag `shared`."""

from typing import Any

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Conflict
from skerry.core.json_columns import has_item
from skerry.core.table import Owned, Table
from skerry.network import ownership, sync, tables
from skerry.network.driver_values import FLOATING, GATEWAY
from skerry.network.ownership import EVERYONE, EXTERNAL, SHAREABLE, SHARED
from skerry.network.service import NetworkService
from skerry.network.tables import NETWORKS, PORTS, RBAC_POLICIES, SECURITY_RULES, RbacPolicy


def for_everyone(object_type: str, record: Owned, action: str = SHARED) -> RbacPolicy:
    return RbacPolicy(
        project_id=record.project_id,
        object_type=object_type,
        object_id=record.id,
        action=action,
        target_tenant=EVERYONE,
    )


def set_shared(ctx: Context[NetworkService], object_type: str, record: Owned, shared: bool) -> None:
    """Share an object with every project, or stop that. Its other policies stay."""
    held = RBAC_POLICIES.first(ctx.tx, object_id=record.id, action=SHARED, target_tenant=EVERYONE)
    if shared != bool(held):
        ctx.caller.require_admin("change what is shared with every project")
        if held:
            withdraw(ctx, held)
        else:
            grant(ctx, for_everyone(object_type, record))


def grant(ctx: Context[NetworkService], policy: RbacPolicy) -> RbacPolicy:
    _require_new(ctx.tx, policy, policy.target_tenant)
    policy = ownership.add(ctx.service, ctx.tx, RBAC_POLICIES, policy)
    _follow(ctx, policy)
    return policy


def retarget(ctx: Context[NetworkService], policy: RbacPolicy, target: str) -> RbacPolicy:
    if target == policy.target_tenant:
        return policy
    _require_new(ctx.tx, policy, target)
    changed = ownership.change(ctx.tx, RBAC_POLICIES, policy, target_tenant=target)
    _require_unneeded(ctx.tx, policy)
    _follow(ctx, changed)
    return changed


def withdraw(ctx: Context[NetworkService], policy: RbacPolicy) -> None:
    ownership.drop(ctx.tx, RBAC_POLICIES, policy)
    _require_unneeded(ctx.tx, policy)
    _follow(ctx, policy)


def _targets(tx: Transaction, object_id: str, action: str) -> set[str]:
    return {x.target_tenant for x in RBAC_POLICIES.all(tx, object_id=object_id, action=action)}


def _require_new(tx: Transaction, policy: RbacPolicy, target: str) -> None:
    if target in _targets(tx, policy.object_id, policy.action):
        text = f"An RBAC policy already gives '{target}' this access to the object."
        raise Conflict(text).named("DuplicateRbacPolicy")


def _require_unneeded(tx: Transaction, former: RbacPolicy) -> None:
    """Refuse the loss of a policy if a project uses the object by that policy alone."""
    table, left = SHAREABLE[former.object_type], _targets(tx, former.object_id, former.action)
    using = {row.project_id for row in _users(tx, former)}
    if left or former.action == SHARED:  # Or the network is no longer external for anyone.
        using -= {table.get(tx, former.object_id).project_id, *left}
        using = {each for each in using if former.target_tenant in (each, EVERYONE)}
    if using and EVERYONE not in left:
        flag = former.action.removeprefix("access_as_")
        text = f"Users of {table.noun} {former.object_id} depend on its being '{flag}'."
        raise Conflict(text).named("RbacPolicyInUse")


def _users(tx: Transaction, policy: RbacPolicy) -> list[Owned]:
    used = policy.object_id
    is_outward = PORTS.c.bound & PORTS.c.device_owner.in_((GATEWAY, FLOATING))
    on_network = is_outward if policy.action == EXTERNAL else ~is_outward
    places: dict[str, list[tuple[Table[Any], Any]]] = {
        "network": [(PORTS, (PORTS.c.network_id == used) & on_network)],
        "security_group": [
            (PORTS, has_item(PORTS.c.security_groups, used)),
            (SECURITY_RULES, SECURITY_RULES.c.remote_group_id == used),
        ],
        "address_group": [(SECURITY_RULES, SECURITY_RULES.c.remote_address_group_id == used)],
        "address_scope": [(tables.SUBNET_POOLS, tables.SUBNET_POOLS.c.address_scope_id == used)],
        "subnetpool": [(tables.SUBNETS, tables.SUBNETS.c.subnetpool_id == used)],
    }
    return [row for table, where in places[policy.object_type] for row in table.all(tx, where)]


def _follow(ctx: Context[NetworkService], policy: RbacPolicy) -> None:
    """Bring a network's own flags in line with its policies."""
    if policy.object_type == "network":
        network = NETWORKS.get(ctx.tx, policy.object_id)
        shared = EVERYONE in _targets(ctx.tx, network.id, SHARED)
        external = bool(_targets(ctx.tx, network.id, EXTERNAL))
        NETWORKS.update(ctx.tx, network, shared=shared, external=external)
        if external != network.external:
            sync.after_commit(ctx)
