"""Creating and changing groups, and their members."""

from msgspec import UNSET, Struct, UnsetType

from skerry.core.context import Context
from skerry.core.errors import Invalid, NotFound
from skerry.core.fields import LongText, given
from skerry.identity import names, revocation
from skerry.identity.domain_scope import domain_for_new, get_manageable, get_visible
from skerry.identity.names import ProjectName
from skerry.identity.projects.records import get_domain
from skerry.identity.tables import GROUPS, MEMBERSHIPS, USERS, Group, Membership


class NewGroup(Struct):
    name: ProjectName
    description: LongText | None = ""
    domain_id: str | None = None


class GroupChanges(Struct):
    name: ProjectName | UnsetType = UNSET
    description: LongText | UnsetType | None = UNSET
    domain_id: str | UnsetType | None = UNSET


def create_group(ctx: Context[object], new: NewGroup) -> Group:
    domain = get_domain(ctx.tx, domain_for_new(ctx.caller, new.domain_id))
    names.require_free(ctx.tx, GROUPS, new.name, domain_id=domain.id)
    group = Group(name=new.name, description=new.description, domain_id=domain.id)
    return GROUPS.insert(ctx.tx, group)


def update_group(ctx: Context[object], group_id: str, changes: GroupChanges) -> Group:
    group, fields = get_manageable(ctx, GROUPS, group_id), given(changes)
    if fields.pop("domain_id", None) not in (None, group.domain_id):
        raise Invalid("A group cannot move: 'domain_id' must stay as it is.")
    if changes.name is not UNSET:
        names.require_free(ctx.tx, GROUPS, changes.name, group.id, domain_id=group.domain_id)
    return GROUPS.update(ctx.tx, group, **fields)


def delete_group(ctx: Context[object], group_id: str) -> None:
    revocation.remove_group(ctx.tx, get_manageable(ctx, GROUPS, group_id))


def get_membership(ctx: Context[object], group_id: str, user_id: str) -> Membership:
    group, user = get_visible(ctx, GROUPS, group_id), get_visible(ctx, USERS, user_id)
    if (found := MEMBERSHIPS.first(ctx.tx, group_id=group.id, user_id=user.id)) is None:
        raise NotFound(f"User {user.id} is not in group {group.id}.")
    return found


def add_member(ctx: Context[object], group_id: str, user_id: str) -> None:
    group, user = get_manageable(ctx, GROUPS, group_id), get_visible(ctx, USERS, user_id)
    if not MEMBERSHIPS.first(ctx.tx, group_id=group.id, user_id=user.id):
        MEMBERSHIPS.insert(ctx.tx, Membership(group_id=group.id, user_id=user.id))


def remove_member(ctx: Context[object], group_id: str, user_id: str) -> None:
    group = get_manageable(ctx, GROUPS, group_id)
    MEMBERSHIPS.delete(ctx.tx, get_membership(ctx, group.id, user_id))
    revocation.revoke_lost_roles(ctx.tx, [user_id])
