"""Creating and deleting roles, and the roles that a user holds, with those that they imply."""

from collections.abc import Iterable

import sqlalchemy as sa
from msgspec import Struct

from skerry.core.database import Transaction
from skerry.core.errors import Forbidden
from skerry.core.fields import Text
from skerry.core.table import Condition
from skerry.identity import names, revocation
from skerry.identity.names import UserName
from skerry.identity.tables import ASSIGNMENTS, PROJECTS, ROLES, Role

IMPLIED_ORDER = ("admin", "manager", "member", "reader")  # Each implies those after it.


class NewRole(Struct):
    name: UserName
    description: Text | None = None


def create_role(tx: Transaction, new: NewRole) -> Role:
    names.require_free(tx, ROLES, new.name)
    return ROLES.insert(tx, Role(name=new.name, description=new.description))


def delete_role(tx: Transaction, role_id: str) -> None:
    role = ROLES.get(tx, role_id)
    if role.name in IMPLIED_ORDER:
        raise Forbidden(f"The role '{role.name}' is built in and cannot be deleted.")
    for held in ASSIGNMENTS.all(tx, role_id=role.id):
        revocation.withdraw(tx, held)
    ROLES.delete(tx, role)


def assigned_roles(tx: Transaction, target_id: str, user_id: str) -> list[Role]:
    held = ASSIGNMENTS.select(target_id=target_id, user_id=user_id)
    return ROLES.all(tx, ROLES.c.id.in_(held.with_only_columns(ASSIGNMENTS.c.role_id)))


def effective_roles(tx: Transaction, target_id: str, user_id: str) -> list[str]:
    return with_implied(role.name for role in assigned_roles(tx, target_id, user_id))


def with_implied(role_names: Iterable[str]) -> list[str]:
    held = set(role_names)
    highest = next(
        (rank for rank, name in enumerate(IMPLIED_ORDER) if name in held), len(IMPLIED_ORDER)
    )
    return sorted(held.union(IMPLIED_ORDER[highest:]))


def open_to(user_id: str) -> Condition:
    """Select the projects and domains on which a user has a role."""
    held = sa.select(ASSIGNMENTS.c.target_id).where(ASSIGNMENTS.c.user_id == user_id)
    return PROJECTS.c.id.in_(held)
