from msgspec import UNSET, Struct, UnsetType

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Invalid
from skerry.core.fields import Text, given
from skerry.identity import names
from skerry.identity.names import ProjectName
from skerry.identity.tables import ASSIGNMENTS, DOMAIN_ID, PROJECTS, TOKENS, Project


class NewProject(Struct):
    name: ProjectName
    description: Text | None = ""
    enabled: bool = True
    domain_id: str | None = None
    parent_id: str | None = None


class ProjectChanges(Struct):
    name: ProjectName | UnsetType = UNSET
    description: Text | UnsetType | None = UNSET
    enabled: bool | UnsetType = UNSET


def get(ctx: Context[object], project_id: str) -> Project:
    if project_id != ctx.caller.project_id:
        ctx.caller.require_admin("see another project")
    return PROJECTS.get(ctx.tx, project_id)


def create(tx: Transaction, new: NewProject) -> Project:
    names.require_default_domain(new.domain_id)
    if new.parent_id not in (None, DOMAIN_ID):
        raise Invalid("Projects cannot be nested: leave out 'parent_id'.")
    names.require_free(tx, PROJECTS, new.name)
    project = Project(name=new.name, description=new.description, enabled=new.enabled)
    return PROJECTS.insert(tx, project)


def update(tx: Transaction, project_id: str, changes: ProjectChanges) -> Project:
    project = PROJECTS.get(tx, project_id)
    if changes.name is not UNSET:
        names.require_free(tx, PROJECTS, changes.name, project.id)
    if changes.enabled is False:
        TOKENS.delete_all(tx, project_id=project.id)
    return PROJECTS.update(tx, project, **given(changes))


def delete(tx: Transaction, project_id: str) -> None:
    """As in OpenStack, the project's resources stay, for an administrator to deal with."""
    project = PROJECTS.get(tx, project_id)
    TOKENS.delete_all(tx, project_id=project.id)
    ASSIGNMENTS.delete_all(tx, project_id=project.id)
    PROJECTS.delete(tx, project)
