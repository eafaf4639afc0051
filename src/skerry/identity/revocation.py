"""Taking a right away, with every token and application credential that rested on it."""

from skerry.core.database import Transaction
from skerry.identity.tables import (
    ASSIGNMENTS,
    CREDENTIALS,
    TOKENS,
    USERS,
    Assignment,
    Credential,
    User,
)


def withdraw(tx: Transaction, held: Assignment) -> None:
    TOKENS.delete_all(tx, user_id=held.user_id, target_id=held.target_id)
    CREDENTIALS.delete_all(tx, user_id=held.user_id, project_id=held.target_id)
    ASSIGNMENTS.delete(tx, held)


def remove_credential(tx: Transaction, credential: Credential) -> None:
    TOKENS.delete_all(tx, credential_id=credential.id)
    CREDENTIALS.delete(tx, credential)


def remove_user(tx: Transaction, user: User) -> None:
    TOKENS.delete_all(tx, user_id=user.id)
    for held in ASSIGNMENTS.all(tx, user_id=user.id):
        withdraw(tx, held)
    USERS.delete(tx, user)
