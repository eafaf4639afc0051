"""Granting a role on a project, a domain or the whole cloud, and finding such a grant."""

from skerry.core.database import Transaction
from skerry.core.errors import NotFound
from skerry.identity.tables import ASSIGNMENTS, ROLES, USERS, Assignment


def grant_role(tx: Transaction, target_id: str, user_id: str, role_id: str) -> None:
    USERS.get(tx, user_id)
    ROLES.get(tx, role_id)
    if not ASSIGNMENTS.first(tx, target_id=target_id, user_id=user_id, role_id=role_id):
        ASSIGNMENTS.insert(tx, Assignment(target_id=target_id, user_id=user_id, role_id=role_id))


def get_assignment(tx: Transaction, target_id: str, user_id: str, role_id: str) -> Assignment:
    found = ASSIGNMENTS.first(tx, target_id=target_id, user_id=user_id, role_id=role_id)
    if found is None:
        raise NotFound(f"User {user_id} does not have role {role_id} on {target_id}.")
    return found
