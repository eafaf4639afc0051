"""What a token for a domain may see and change.

A reader of a domain sees its projects, users and groups, and a manager changes them. A route
admits them with `DOMAIN_READER` or `DOMAIN_MANAGER`, and its handler then calls these.
"""

from typing import TypeVar

import sqlalchemy as sa

from skerry.core.context import Caller, Context
from skerry.core.errors import Forbidden
from skerry.core.table import Condition, Table
from skerry.identity.held_roles import IMPLIED_ORDER, RoleGraph, reaching
from skerry.identity.tables import (
    ASSIGNMENTS,
    DOMAIN_ID,
    PROJECTS,
    USERS,
    Group,
    Project,
    Role,
    User,
)

D = TypeVar("D", Project, User, Group)


def visible(caller: Caller, table: Table[D]) -> Condition:
    return sa.true() if caller.is_observer else table.c.domain_id == _read_domain(caller)


def get_visible(ctx: Context[object], table: Table[D], record_id: str) -> D:
    """Another domain's row is refused in the same words as one that does not exist."""
    found = table.find(ctx.tx, record_id)
    if found and (ctx.caller.is_observer or found.domain_id == _read_domain(ctx.caller)):
        return found
    ctx.caller.require_observer(f"see a {table.noun} outside the token's domain")
    raise table.not_found(record_id)


def get_owner(ctx: Context[object], user_id: str) -> User:
    """Return a user whose credentials the caller may see. A domain's reader may not."""
    if user_id != ctx.caller.user_id:
        ctx.caller.require_observer("see another user's credentials")
    return USERS.get(ctx.tx, user_id)


def domain_for_new(caller: Caller, domain_id: str | None) -> str:
    """Return the domain of a new row, which by default is the token's."""
    domain_id = domain_id or caller.domain_id or DOMAIN_ID
    if domain_id != caller.domain_id:
        caller.require_admin("add to another domain")
    return domain_id


def within_domain(caller: Caller) -> Condition:
    """Select the assignments on the token's domain and on its projects."""
    domain_id = _read_domain(caller)
    inside = sa.select(PROJECTS.c.id).where(PROJECTS.c.domain_id == domain_id)
    return (ASSIGNMENTS.c.target_id == domain_id) | ASSIGNMENTS.c.target_id.in_(inside)


def require_grantable(ctx: Context[object], role: Role) -> None:
    if role.domain_id or role.name not in IMPLIED_ORDER[1:]:
        ctx.caller.require_admin(f"grant or withdraw the role '{role.name}'")


def get_manageable(ctx: Context[object], table: Table[D], record_id: str) -> D:
    """Return a user or a group to change, unless a manager could gain its rights that way."""
    found = get_visible(ctx, table, record_id)
    if ctx.caller.is_admin:
        return found
    held = reaching(found.id) if isinstance(found, User) else ASSIGNMENTS.c.group_id == found.id
    if ASSIGNMENTS.first(ctx.tx, held, ~within_domain(ctx.caller)):
        raise Forbidden(
            f"Only an administrator may change a {table.noun} with roles outside the domain."
        )
    roles = RoleGraph(ctx.tx).by_id
    for each in ASSIGNMENTS.all(ctx.tx, held):
        require_grantable(ctx, roles[each.role_id])
    return found


def _read_domain(caller: Caller) -> str:
    return caller.domain_id if "reader" in caller.roles else ""
