"""Granting a role on a project, a domain or the whole cloud, and finding such a grant."""

from collections.abc import Mapping

import msgspec

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Forbidden, NotFound
from skerry.identity.domain_scope import get_visible
from skerry.identity.projects.records import get_domain
from skerry.identity.tables import ASSIGNMENTS, GROUPS, PROJECTS, ROLES, SYSTEM, USERS, Assignment


def resolve(ctx: Context[object], path: Mapping[str, str]) -> dict[str, str]:
    """Return the target and the holder that a path names, as columns of an assignment."""
    if "project_id" in path:
        target_id = get_visible(ctx, PROJECTS, path["project_id"]).id
    elif "domain_id" in path:
        if path["domain_id"] != ctx.caller.domain_id:
            ctx.caller.require_observer("see another domain")
        target_id = get_domain(ctx.tx, path["domain_id"]).id
    else:
        target_id = SYSTEM
    if "user_id" in path:
        return {"target_id": target_id, "user_id": get_visible(ctx, USERS, path["user_id"]).id}
    return {"target_id": target_id, "group_id": get_visible(ctx, GROUPS, path["group_id"]).id}


def grant_role(tx: Transaction, role_id: str, **place: str) -> None:
    """`place` is what `resolve` returns."""
    role, target = ROLES.get(tx, role_id), PROJECTS.find(tx, place["target_id"])
    if role.domain_id and not (target and role.domain_id in (target.id, target.domain_id)):
        raise Forbidden(f"The role '{role.name}' can be held only in domain {role.domain_id}.")
    if not ASSIGNMENTS.first(tx, role_id=role.id, **place):
        ASSIGNMENTS.insert(tx, msgspec.convert({"role_id": role.id, **place}, Assignment))


def get_assignment(tx: Transaction, role_id: str, **place: str) -> Assignment:
    if (found := ASSIGNMENTS.first(tx, role_id=role_id, **place)) is None:
        holder = f"User {place['user_id']}" if "user_id" in place else f"Group {place['group_id']}"
        raise NotFound(f"{holder} does not have role {role_id} on {place['target_id']}.")
    return found
