"""The accounts that a cloud starts with."""

import secrets
from typing import NamedTuple

from skerry.core.database import Transaction
from skerry.identity import projects, roles, users
from skerry.identity.tables import DOMAIN_ID, DOMAIN_NAME, PROJECTS, ROLES, SYSTEM, USERS, Project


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
        each: (ROLES.first(tx, name=each) or roles.create(tx, roles.NewRole(each))).id
        for each in roles.LADDER
    }
    project = PROJECTS.first(tx, name=project_name, domain_id=DOMAIN_ID)
    project = project or projects.create(tx, projects.NewProject(project_name))
    user = USERS.first(tx, name=name, domain_id=DOMAIN_ID)
    user = user or users.create(tx, users.NewUser(name), {})
    password = secrets.token_hex(16)
    projects.update(tx, project, projects.ProjectChanges(enabled=True))
    users.update(tx, user.id, users.UserChanges(password=password, enabled=True), {})
    for target_id in (project.id, SYSTEM) if role_name == "admin" else (project.id,):
        roles.grant(tx, target_id, user.id, role_ids[role_name])
    return Account(name, project_name, password, project.id)
