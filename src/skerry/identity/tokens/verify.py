"""Verifying a user's password or an application credential's secret."""

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeVar

import sqlalchemy as sa
from msgspec import Struct

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Invalid, Unauthenticated
from skerry.core.fields import Text
from skerry.core.table import Table
from skerry.identity import passwords
from skerry.identity.service import IdentityService
from skerry.identity.tables import CREDENTIALS, PROJECTS, USERS, Credential, Project, User
from skerry.identity.users.records import Password

N = TypeVar("N", Project, User)

H = TypeVar("H", Credential, User)

_REFUSED = "The user name or the password is wrong, or the user is disabled."


class Origin(NamedTuple):
    address: str
    hold_reply: Callable[[float], None]  # For so many seconds.


class DomainReference(Struct, kw_only=True):
    id: Text | None = None
    name: Text | None = None


class Reference(DomainReference, kw_only=True):
    domain: DomainReference | None = None


class UserReference(Reference, kw_only=True):
    password: Password


class CredentialMethod(DomainReference, kw_only=True):
    secret: Password
    user: Reference | None = None


class Scope(Struct):
    project: Reference | None = None
    domain: DomainReference | None = None
    system: dict[Literal["all"], bool] | None = None


def verify_password(ctx: Context[IdentityService], origin: Origin, claimed: UserReference) -> User:
    user = find_user(ctx, claimed)
    key = user.id if user else repr((claimed.id, claimed.name, claimed.domain))
    return reread(ctx.tx, USERS, verify_secret(ctx, origin, key, user, claimed.password))


def verify_credential(
    ctx: Context[IdentityService], origin: Origin, claimed: CredentialMethod, scope: object
) -> Credential:
    if isinstance(scope, Scope):
        raise Unauthenticated("An application credential has its own project, and takes no scope.")
    with ctx.service.db.read() as tx:
        if claimed.id:
            found = CREDENTIALS.find(tx, claimed.id)
        elif claimed.name and claimed.user:
            user = resolve(tx, USERS, claimed.user)
            found = CREDENTIALS.first(tx, name=claimed.name, user_id=user.id) if user else None
        else:
            raise Invalid("Give the application credential's id, or its name and its user.")
    key = found.id if found else repr((claimed.id, claimed.name, claimed.user))
    credential = reread(ctx.tx, CREDENTIALS, verify_secret(ctx, origin, key, found, claimed.secret))
    if credential.expires_at and credential.expires_at <= ctx.tx.now:
        raise Unauthenticated("The application credential has expired.")
    return credential


def find_user(ctx: Context[IdentityService], claimed: Reference) -> User | None:
    with ctx.service.db.read() as tx:  # Not `ctx.tx`, which would hold the lock while hashing.
        return resolve(tx, USERS, claimed)


def verify_secret(
    ctx: Context[IdentityService], origin: Origin, key: str, holder: H | None, secret: str
) -> H:
    throttle = ctx.service.throttle
    origin.hold_reply(throttle.admit((key, origin.address), ctx.tx.now))
    if not passwords.matches(secret, _hash_of(holder)) or holder is None:
        raise Unauthenticated(_REFUSED)
    throttle.record_success((key, origin.address))
    return holder


def reread(tx: Transaction, table: Table[H], holder: H) -> H:
    """Read a row again, since it may have changed during the hash."""
    current = table.find(tx, holder.id)
    if current is None or _hash_of(current) != _hash_of(holder):
        raise Unauthenticated(_REFUSED)
    return current


def _hash_of(holder: Credential | User | None) -> str | None:
    if isinstance(holder, Credential):
        return holder.secret_hash
    return holder.password_hash if holder else None


def is_enabled(tx: Transaction, record: Project | User) -> bool:
    in_domain = record.domain_id is None or PROJECTS.get(tx, record.domain_id).enabled
    return record.enabled and in_domain


def resolve(tx: Transaction, table: Table[N], reference: Reference) -> N | None:
    if reference.id:
        return table.find(tx, reference.id)
    if not reference.name or reference.domain is None:
        raise Invalid(f"Give the {table.noun}'s id, or its name and its domain.")
    domain = find_domain(tx, reference.domain)
    return table.first(tx, name=reference.name, domain_id=domain.id) if domain else None


def find_domain(tx: Transaction, reference: DomainReference | None) -> Project | None:
    if reference is None:
        return None
    if reference.id:
        return PROJECTS.first(tx, id=reference.id, domain_id=None)
    name = reference.name or ""  # "default" is often written for "Default".
    loosely = sa.func.lower(PROJECTS.c.name) == name.lower()
    return PROJECTS.first(tx, name=name, domain_id=None) or PROJECTS.first(
        tx, loosely, domain_id=None
    )
