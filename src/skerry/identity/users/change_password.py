"""A user's change of their own password, which the old one authenticates."""

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.errors import Invalid, Unauthenticated
from skerry.identity import passwords
from skerry.identity.passwords import Password
from skerry.identity.service import IdentityService
from skerry.identity.tables import TOKENS, USERS
from skerry.identity.tokens.create import (
    REFUSED,
    Origin,
    UserReference,
    find_user,
    is_enabled,
    reread,
    verify_secret,
)


class PasswordChange(Struct):
    password: Password
    original_password: Password


def change_own_password(
    ctx: Context[IdentityService], origin: Origin, user_id: str, change: PasswordChange
) -> None:
    if not change.password:
        raise Invalid("The new password must not be empty.")
    claimed = UserReference(id=user_id, password=change.original_password)
    user = find_user(ctx, claimed)
    user = verify_secret(ctx, origin, user_id, user, claimed.password)
    new_hash = passwords.hash_of(change.password)
    if not is_enabled(ctx.tx, user := reread(ctx.tx, USERS, user)):
        raise Unauthenticated(REFUSED)
    TOKENS.delete_all(ctx.tx, user_id=user.id)
    USERS.update(ctx.tx, user, password_hash=new_hash)
