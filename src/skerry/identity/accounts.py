"""The accounts that a cloud starts with."""

import secrets
from typing import NamedTuple

from skerry.core.database import Transaction
from skerry.identity import projects, roles, users
from skerry.identity.tables import PROJECTS, ROLES, USERS


class Account(NamedTuple):
    name: str  # Of the user and of the project.
    password: str
    project_id: str


def provide(tx: Transaction, name: str, role_name: str) -> Account:
    """Make sure that a user has a role on the project of the same name, with a new password."""
    role_ids = {
        each: (ROLES.first(tx, name=each) or roles.create(tx, roles.NewRole(each))).id
        for each in roles.LADDER
    }
    project = PROJECTS.first(tx, name=name) or projects.create(tx, projects.NewProject(name))
    user = USERS.first(tx, name=name) or users.create(tx, users.NewUser(name))
    password = secrets.token_hex(16)
    projects.update(tx, project.id, projects.ProjectChanges(enabled=True))
    users.update(tx, user.id, users.UserChanges(password=password, enabled=True))
    roles.grant(tx, project.id, user.id, role_ids[role_name])
    return Account(name, password, project.id)
