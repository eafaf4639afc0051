"""The accounts that a cloud starts with."""

import secrets
from typing import NamedTuple

from skerry.core.context import Caller, Context
from skerry.core.database import Transaction
from skerry.identity.held_roles import BUILT_IN
from skerry.identity.projects.records import (
    NewProject,
    ProjectChanges,
    create_project,
    update_project,
)
from skerry.identity.role_assignments.records import grant_role
from skerry.identity.roles.records import NewRole, create_role
from skerry.identity.tables import (
    DOMAIN_ID,
    DOMAIN_NAME,
    PROJECTS,
    ROLES,
    SYSTEM,
    USERS,
    Project,
)
from skerry.identity.users.records import NewUser, UserChanges, create_user, update_user


class Account(NamedTuple):
    name: str
    project_name: str
    password: str
    project_id: str


def provide(tx: Transaction, name: str, project_name: str, role_name: str) -> Account:
    """Make sure that a user has a role on a project, with a new password."""
    if not PROJECTS.find(tx, DOMAIN_ID):
        PROJECTS.insert(tx, Project(id=DOMAIN_ID, name=DOMAIN_NAME, domain_id=None, parent_id=None))
    role_ids = {
        each: (ROLES.first(tx, name=each, domain_id=None) or create_role(tx, NewRole(each))).id
        for each in BUILT_IN
    }
    project = PROJECTS.first(tx, name=project_name, domain_id=DOMAIN_ID)
    project = project or create_project(tx, NewProject(project_name))
    user = USERS.first(tx, name=name, domain_id=DOMAIN_ID)
    user = user or create_user(tx, NewUser(name), {})
    password = secrets.token_hex(16)
    update_project(tx, project, ProjectChanges(enabled=True))
    update_user(
        Context(None, tx, Caller(roles=frozenset({"admin"}))),
        user.id,
        UserChanges(password=password, enabled=True),
        {},
    )
    for target_id in (project.id, SYSTEM) if role_name == "admin" else (project.id,):
        grant_role(tx, role_ids[role_name], target_id=target_id, user_id=user.id)
    return Account(name, project_name, password, project.id)
