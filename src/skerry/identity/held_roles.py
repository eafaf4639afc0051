"""The roles that a user holds: their own, those of their groups, and all that these imply."""

from collections.abc import Iterable
from itertools import pairwise

import sqlalchemy as sa

from skerry.core.database import Transaction
from skerry.core.table import Condition
from skerry.identity.tables import ASSIGNMENTS, MEMBERSHIPS, PROJECTS, ROLES, Role

IMPLIED_ORDER = ("admin", "manager", "member", "reader")  # Each implies those after it.
BUILT_IN = (*IMPLIED_ORDER, "service")


class RoleGraph:
    """All roles, and what each implies."""

    def __init__(self, tx: Transaction) -> None:
        self.by_id = {role.id: role for role in ROLES.all(tx)}
        self.by_name = {role.name: role for role in self.by_id.values() if not role.domain_id}

    def fixed(self, role: Role) -> list[Role]:
        """Return what a built-in role always implies."""
        below = dict(pairwise(IMPLIED_ORDER)).get(role.name)
        return [self.by_name[below]] if below and not role.domain_id else []

    def implied_by(self, role: Role) -> list[Role]:
        return [*self.fixed(role), *(self.by_id[each] for each in role.implies)]

    def reached_from(self, role_ids: Iterable[str]) -> list[Role]:
        """Return these roles, and all that they imply in any number of steps."""
        found, waiting = {}, [self.by_id[each] for each in role_ids]
        while waiting:
            if (role := waiting.pop()).id not in found:
                found[role.id] = role
                waiting += self.implied_by(role)
        return sorted(found.values(), key=lambda role: role.name)

    def effective(self, role_ids: Iterable[str]) -> list[Role]:
        """Return the roles that a token has for these."""
        return [role for role in self.reached_from(role_ids) if not role.domain_id]


def is_built_in(role: Role) -> bool:
    return role.name in BUILT_IN and not role.domain_id


def effective_roles(tx: Transaction, target_id: str, user_id: str) -> list[str]:
    held = ASSIGNMENTS.all(tx, reaching(user_id), target_id=target_id)
    return [role.name for role in RoleGraph(tx).effective(each.role_id for each in held)]


def reaching(user_id: str) -> Condition:
    """Select the assignments of a user and of the user's groups."""
    return (ASSIGNMENTS.c.user_id == user_id) | ASSIGNMENTS.c.group_id.in_(groups_of(user_id))


def groups_of(user_id: str) -> sa.Select[tuple[str]]:
    return sa.select(MEMBERSHIPS.c.group_id).where(MEMBERSHIPS.c.user_id == user_id)


def members_of(group_id: str) -> sa.Select[tuple[str]]:
    return sa.select(MEMBERSHIPS.c.user_id).where(MEMBERSHIPS.c.group_id == group_id)


def open_to(user_id: str) -> Condition:
    """Select the projects and domains on which a user has a role."""
    return PROJECTS.c.id.in_(sa.select(ASSIGNMENTS.c.target_id).where(reaching(user_id)))
