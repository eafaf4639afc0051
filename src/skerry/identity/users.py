from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.fields import Text, given
from skerry.identity import names, passwords
from skerry.identity.names import UserName
from skerry.identity.tables import ASSIGNMENTS, TOKENS, USERS, User

Password = Annotated[str, Meta(max_length=4096)]


class NewUser(Struct):
    name: UserName
    password: Password | None = None
    description: Text | None = None
    email: Text | None = None
    enabled: bool = True
    domain_id: str | None = None
    default_project_id: Text | None = None


class UserChanges(Struct):
    name: UserName | UnsetType = UNSET
    password: Password | UnsetType | None = UNSET
    description: Text | UnsetType | None = UNSET
    email: Text | UnsetType | None = UNSET
    enabled: bool | UnsetType = UNSET
    default_project_id: Text | UnsetType | None = UNSET


def get(ctx: Context[object], user_id: str) -> User:
    if user_id != ctx.caller.user_id:
        ctx.caller.require_admin("see another user")
    return USERS.get(ctx.tx, user_id)


def create(tx: Transaction, new: NewUser) -> User:
    user = User(
        name=new.name,
        password_hash=passwords.hashed(new.password),
        description=new.description,
        email=new.email,
        enabled=new.enabled,
        default_project_id=new.default_project_id,
    )
    names.require_default_domain(new.domain_id)
    names.require_free(tx, USERS, new.name)
    return USERS.insert(tx, user)


def update(tx: Transaction, user_id: str, changes: UserChanges) -> User:
    fields = given(changes)
    if "password" in fields:
        fields["password_hash"] = passwords.hashed(fields.pop("password"))
    user = USERS.get(tx, user_id)
    if changes.name is not UNSET:
        names.require_free(tx, USERS, changes.name, user.id)
    if changes.enabled is False or changes.password is not UNSET:
        TOKENS.delete_all(tx, user_id=user.id)
    return USERS.update(tx, user, **fields)


def delete(tx: Transaction, user_id: str) -> None:
    user = USERS.get(tx, user_id)
    TOKENS.delete_all(tx, user_id=user.id)
    ASSIGNMENTS.delete_all(tx, user_id=user.id)
    USERS.delete(tx, user)
