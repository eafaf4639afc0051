"""Creating, changing, deleting and finding users."""

from msgspec import UNSET, Struct, UnsetType

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Invalid
from skerry.core.fields import LongText, Name, Text, given
from skerry.identity import names, passwords, revocation
from skerry.identity.domain_scope import get_manageable, get_visible
from skerry.identity.names import UserName
from skerry.identity.passwords import Password
from skerry.identity.projects.records import get_domain
from skerry.identity.tables import DOMAIN_ID, TOKENS, USERS, User

Extra = dict[Name, LongText | None]  # None removes one.

MAX_EXTRA = 128


class NewUser(Struct):
    name: UserName
    password: Password | None = None
    description: LongText | None = None
    enabled: bool = True
    domain_id: str | None = None
    default_project_id: Text | None = None


class UserChanges(Struct):
    name: UserName | UnsetType = UNSET
    password: Password | UnsetType | None = UNSET
    description: LongText | UnsetType | None = UNSET
    enabled: bool | UnsetType = UNSET
    domain_id: str | UnsetType | None = UNSET
    default_project_id: Text | UnsetType | None = UNSET


def get_user(ctx: Context[object], user_id: str) -> User:
    is_self = user_id == ctx.caller.user_id
    return USERS.get(ctx.tx, user_id) if is_self else get_visible(ctx, USERS, user_id)


def create_user(tx: Transaction, new: NewUser, extra: Extra) -> User:
    user = User(
        name=new.name,
        password_hash=passwords.hashed(new.password),
        description=new.description,
        enabled=new.enabled,
        domain_id=get_domain(tx, new.domain_id or DOMAIN_ID).id,
        default_project_id=new.default_project_id,
        extra=_kept(extra),
    )
    names.require_free(tx, USERS, new.name, domain_id=user.domain_id)
    return USERS.insert(tx, user)


def update_user(ctx: Context[object], user_id: str, changes: UserChanges, extra: Extra) -> User:
    tx, fields = ctx.tx, given(changes)
    if "password" in fields:
        fields["password_hash"] = passwords.hashed(fields.pop("password"))
    user = get_manageable(ctx, USERS, user_id)
    if fields.pop("domain_id", None) not in (None, user.domain_id):
        raise Invalid("A user cannot move: 'domain_id' must stay as it is.")
    if changes.name is not UNSET:
        names.require_free(tx, USERS, changes.name, user.id, domain_id=user.domain_id)
    if changes.enabled is False or changes.password is not UNSET:
        TOKENS.delete_all(tx, user_id=user.id)
    return USERS.update(tx, user, extra=_kept({**user.extra, **extra}), **fields)


def delete_user(ctx: Context[object], user_id: str) -> None:
    revocation.remove_user(ctx.tx, get_manageable(ctx, USERS, user_id))


def _kept(extra: Extra) -> dict[str, str]:
    if len(extra) > MAX_EXTRA:
        raise Invalid(f"A user can have at most {MAX_EXTRA} further attributes.")
    return {key: value for key, value in extra.items() if value is not None}
