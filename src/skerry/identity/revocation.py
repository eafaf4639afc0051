"""Taking a right away, with every token and application credential that rested on it."""

from collections.abc import Collection
from functools import cache, partial

from skerry.core.database import Transaction
from skerry.core.json_columns import has_item
from skerry.identity.held_roles import effective_roles
from skerry.identity.tables import (
    ACCESS_RULES,
    ASSIGNMENTS,
    CREDENTIALS,
    GROUPS,
    MEMBERSHIPS,
    ROLES,
    TOKENS,
    USERS,
    Assignment,
    Credential,
    Group,
    Role,
    User,
)


def withdraw(tx: Transaction, held: Assignment) -> None:
    ASSIGNMENTS.delete(tx, held)
    if held.group_id:
        revoke_lost_roles(tx, _member_ids(tx, held.group_id))
        return
    TOKENS.delete_all(tx, user_id=held.user_id, target_id=held.target_id)
    CREDENTIALS.delete_all(tx, user_id=held.user_id, project_id=held.target_id)


def revoke_lost_roles(tx: Transaction, user_ids: Collection[str] | None = None) -> None:
    """Follow a change to groups or to what roles imply, for these users or for all.

    A token with a role that its user has lost is revoked. A credential keeps its other roles.
    """
    held = cache(partial(effective_roles, tx))
    whose = {} if user_ids is None else {"user_id": set(user_ids)}
    for token in TOKENS.all(tx, **whose):
        if token.target_id and not set(token.roles) <= {*held(token.target_id, token.user_id)}:
            TOKENS.delete(tx, token)
    for credential in CREDENTIALS.all(tx, **whose):
        roles = held(credential.project_id, credential.user_id)
        if not (kept := [name for name in credential.roles if name in roles]):
            remove_credential(tx, credential)
        elif kept != credential.roles:
            CREDENTIALS.update(tx, credential, roles=kept)


def remove_credential(tx: Transaction, credential: Credential) -> None:
    TOKENS.delete_all(tx, credential_id=credential.id)
    CREDENTIALS.delete(tx, credential)


def remove_user(tx: Transaction, user: User) -> None:
    for table in (TOKENS, CREDENTIALS, ACCESS_RULES, ASSIGNMENTS, MEMBERSHIPS):
        table.delete_all(tx, user_id=user.id)
    USERS.delete(tx, user)


def remove_group(tx: Transaction, group: Group) -> None:
    member_ids = _member_ids(tx, group.id)
    for table in (ASSIGNMENTS, MEMBERSHIPS):
        table.delete_all(tx, group_id=group.id)
    GROUPS.delete(tx, group)
    revoke_lost_roles(tx, member_ids)


def remove_role(tx: Transaction, role: Role) -> None:
    for held in ASSIGNMENTS.all(tx, role_id=role.id):
        withdraw(tx, held)
    for prior in ROLES.all(tx, has_item(ROLES.c.implies, role.id)):
        ROLES.update(tx, prior, implies=[each for each in prior.implies if each != role.id])
    ROLES.delete(tx, role)
    revoke_lost_roles(tx)


def _member_ids(tx: Transaction, group_id: str) -> list[str]:
    return [each.user_id for each in MEMBERSHIPS.all(tx, group_id=group_id)]
