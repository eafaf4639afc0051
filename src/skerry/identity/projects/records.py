"""Creating, changing, deleting and finding projects, and the domains at their top."""

from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Forbidden, Invalid, NotFound, as_invalid
from skerry.core.fields import LongText, given
from skerry.identity import names, revocation
from skerry.identity.domain_scope import get_visible
from skerry.identity.names import ProjectName
from skerry.identity.tables import (
    ASSIGNMENTS,
    DOMAIN_ID,
    GROUPS,
    PROJECTS,
    ROLES,
    TOKENS,
    USERS,
    Project,
)

MAX_DEPTH = 10

Tag = Annotated[str, Meta(pattern=r"^[^,/]{1,255}\Z")]
Tags = Annotated[list[Tag], Meta(max_length=80)]


class NewProject(Struct):
    name: ProjectName
    description: LongText | None = ""
    enabled: bool = True
    tags: Tags = []
    domain_id: str | None = None
    parent_id: str | None = None
    is_domain: bool = False


class ProjectChanges(Struct):
    name: ProjectName | UnsetType = UNSET
    description: LongText | UnsetType | None = UNSET
    enabled: bool | UnsetType = UNSET
    tags: Tags | UnsetType = UNSET
    domain_id: str | UnsetType | None = UNSET
    parent_id: str | UnsetType | None = UNSET


def get_project(ctx: Context[object], project_id: str) -> Project:
    is_own = project_id == ctx.caller.project_id
    return PROJECTS.get(ctx.tx, project_id) if is_own else get_visible(ctx, PROJECTS, project_id)


def get_domain(tx: Transaction, domain_id: str) -> Project:
    if (found := PROJECTS.first(tx, id=domain_id, domain_id=None)) is None:
        raise NotFound(f"Domain {domain_id} could not be found.")
    return found


def create_project(tx: Transaction, new: NewProject) -> Project:
    parent = None if new.is_domain else _parent(tx, new)
    if new.is_domain and (new.domain_id or new.parent_id):
        raise Invalid("A domain can have neither 'domain_id' nor 'parent_id'.")
    project = Project(
        name=new.name,
        description=new.description,
        enabled=new.enabled,
        tags=list(dict.fromkeys(new.tags)),
        domain_id=(parent.domain_id or parent.id) if parent else None,
        parent_id=parent.id if parent else None,
    )
    names.require_free(tx, PROJECTS, new.name, domain_id=project.domain_id)
    return PROJECTS.insert(tx, project)


def update_project(tx: Transaction, project: Project, changes: ProjectChanges) -> Project:
    fields = given(changes)
    for name in ("domain_id", "parent_id"):
        if fields.pop(name, None) not in (None, getattr(project, name)):
            raise Forbidden(f"A project cannot move: '{name}' must stay as it is.")
    if changes.tags is not UNSET:
        fields["tags"] = list(dict.fromkeys(changes.tags))
    if changes.name is not UNSET:
        names.require_free(tx, PROJECTS, changes.name, project.id, domain_id=project.domain_id)
    if changes.enabled is False:
        _disable(tx, project)
    elif changes.enabled and any(not each.enabled for each in ancestors(tx, project)[:-1]):
        raise Forbidden(f"Project {project.id} cannot be enabled below one that is disabled.")
    return PROJECTS.update(tx, project, **fields)


def delete_project(tx: Transaction, project: Project) -> None:
    """Delete a project. As in OpenStack, its resources stay for an administrator to remove."""
    if project.is_domain and project.enabled:
        raise Forbidden(f"Domain {project.id} must be disabled before it is deleted.")
    if not project.is_domain and PROJECTS.first(tx, parent_id=project.id):
        raise Forbidden(f"Project {project.id} still has projects below it.")
    for user in USERS.all(tx, domain_id=project.id):
        revocation.remove_user(tx, user)
    for group in GROUPS.all(tx, domain_id=project.id):
        revocation.remove_group(tx, group)
    while role := ROLES.first(tx, domain_id=project.id):  # Removing one may change the next.
        revocation.remove_role(tx, role)
    _remove_tree(tx, project)


def ancestors(tx: Transaction, project: Project) -> list[Project]:
    """Return a project's ancestors: its parent first, and its domain last."""
    if project.parent_id is None:
        return []
    parent = PROJECTS.get(tx, project.parent_id)
    return [parent, *ancestors(tx, parent)]


def descendants(tx: Transaction, project: Project) -> list[Project]:
    children = PROJECTS.all(tx, parent_id=project.id)
    return [each for child in children for each in (child, *descendants(tx, child))]


def _parent(tx: Transaction, new: NewProject) -> Project:
    with as_invalid():
        named = get_domain(tx, new.domain_id) if new.domain_id else None
        parent = PROJECTS.get(tx, new.parent_id or new.domain_id or DOMAIN_ID)
    if named and named.id != (parent.domain_id or parent.id):
        raise Invalid(f"The parent {parent.id} is not in the domain {named.id}.")
    if not (parent.enabled or parent.is_domain):
        raise Invalid(f"The parent {parent.id} is disabled.")
    if len(ancestors(tx, parent)) >= MAX_DEPTH:
        raise Forbidden(f"Projects nest at most {MAX_DEPTH} deep.")
    return parent


def _disable(tx: Transaction, project: Project) -> None:
    if project.id == DOMAIN_ID:
        raise Forbidden("The default domain holds the first administrator, and must stay enabled.")
    if not project.is_domain and PROJECTS.first(tx, parent_id=project.id, enabled=True):
        raise Forbidden(f"Disable the projects below project {project.id} first.")
    inside = PROJECTS.select(domain_id=project.id).with_only_columns(PROJECTS.c.id)
    members = USERS.select(domain_id=project.id).with_only_columns(USERS.c.id)
    target = TOKENS.c.target_id
    TOKENS.delete_all(
        tx, (target == project.id) | target.in_(inside) | TOKENS.c.user_id.in_(members)
    )


def _remove_tree(tx: Transaction, project: Project) -> None:
    for child in PROJECTS.all(tx, parent_id=project.id):
        _remove_tree(tx, child)
    for held in ASSIGNMENTS.all(tx, target_id=project.id):
        revocation.withdraw(tx, held)
    PROJECTS.delete(tx, project)
