"""Verifying a password, a token or an application credential, and issuing a new token for it."""

from collections.abc import Callable
from datetime import timedelta
from typing import Literal, NamedTuple, TypeVar

import sqlalchemy as sa
from msgspec import Struct

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Forbidden, Invalid, Unauthenticated
from skerry.core.fields import Text
from skerry.core.table import Table
from skerry.identity import passwords
from skerry.identity.held_roles import effective_roles
from skerry.identity.passwords import Password
from skerry.identity.service import IdentityService
from skerry.identity.tables import (
    CREDENTIALS,
    PROJECTS,
    SYSTEM,
    TOKENS,
    USERS,
    Credential,
    Project,
    Token,
    User,
)
from skerry.identity.tokens.lookup import get_token, new_secret

N = TypeVar("N", Project, User)
H = TypeVar("H", Credential, User)

REFUSED = "The user name or the password is wrong, or the user is disabled."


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


class PasswordMethod(Struct):
    user: UserReference


class TokenMethod(Struct):
    id: str


class Identity(Struct):
    methods: list[str]
    password: PasswordMethod | None = None
    token: TokenMethod | None = None
    application_credential: CredentialMethod | None = None


class SignIn(Struct):
    identity: Identity
    scope: Scope | Literal["unscoped"] | None = None


def issue_token(
    ctx: Context[IdentityService], origin: Origin, request: SignIn
) -> tuple[str, Token]:
    """Return a new token's secret, which is not stored, and its row."""
    tx, identity, scope = ctx.tx, request.identity, request.scope
    methods, credential = identity.methods, None
    expires_at = tx.now + timedelta(seconds=ctx.service.settings.token_lifetime)
    if methods == ["password"] and identity.password:
        user = _verify_password(ctx, origin, identity.password.user)
    elif methods == ["token"] and identity.token:
        parent = get_token(tx, identity.token.id)
        if parent.credential_id:
            raise Forbidden("A token from an application credential cannot be exchanged.")
        user = USERS.get(tx, parent.user_id)
        methods, expires_at = sorted({*parent.methods, "token"}), parent.expires_at
    elif methods == ["application_credential"] and identity.application_credential:
        credential = _verify_credential(ctx, origin, identity.application_credential, scope)
        user = USERS.get(tx, credential.user_id)
        scope = Scope(project=Reference(id=credential.project_id))
        expires_at = min(expires_at, credential.expires_at or expires_at)
    else:
        raise Unauthenticated(
            "Sign in with one method and its object: password, token or application_credential."
        )
    if not is_enabled(tx, user):
        raise Unauthenticated(REFUSED)
    kind, target_id = _target(tx, user, scope)
    held = effective_roles(tx, target_id, user.id) if target_id else []
    secret, token_id = new_secret()
    token = Token(
        id=token_id,
        user_id=user.id,
        target_id=target_id,
        scope=kind,
        roles=credential.roles if credential else held,
        methods=methods,
        credential_id=credential.id if credential else None,
        expires_at=expires_at,
    )
    return secret, TOKENS.insert(tx, token)


def _target(
    tx: Transaction, user: User, scope: Scope | str | None
) -> tuple[str | None, str | None]:
    """Return the kind and the id of what the token is for."""

    def usable(found: Project | None) -> bool:
        return bool(found and is_enabled(tx, found) and effective_roles(tx, found.id, user.id))

    if not isinstance(scope, Scope):
        default = PROJECTS.find(tx, user.default_project_id or "")
        fits = default and not (scope or default.is_domain) and usable(default)
        return ("project", user.default_project_id) if fits else (None, None)
    if [bool(scope.project), bool(scope.domain), bool(scope.system)].count(True) != 1:
        raise Invalid("A scope names exactly one of 'project', 'domain' and 'system'.")
    if scope.system and effective_roles(tx, SYSTEM, user.id):
        return "system", SYSTEM
    found = (
        _resolve(tx, PROJECTS, scope.project) if scope.project else _find_domain(tx, scope.domain)
    )
    if found is None or not usable(found):
        raise Unauthenticated(f"User {user.name} has no role on that scope, or it is disabled.")
    return "domain" if found.is_domain else "project", found.id


def _verify_password(ctx: Context[IdentityService], origin: Origin, claimed: UserReference) -> User:
    user = find_user(ctx, claimed)
    key = user.id if user else repr((claimed.id, claimed.name, claimed.domain))
    return reread(ctx.tx, USERS, verify_secret(ctx, origin, key, user, claimed.password))


def _verify_credential(
    ctx: Context[IdentityService], origin: Origin, claimed: CredentialMethod, scope: object
) -> Credential:
    if isinstance(scope, Scope):
        raise Unauthenticated("An application credential has its own project, and takes no scope.")
    with ctx.service.db.read() as tx:
        if claimed.id:
            found = CREDENTIALS.find(tx, claimed.id)
        elif claimed.name and claimed.user:
            user = _resolve(tx, USERS, claimed.user)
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
        return _resolve(tx, USERS, claimed)


def verify_secret(
    ctx: Context[IdentityService], origin: Origin, key: str, holder: H | None, secret: str
) -> H:
    throttle = ctx.service.throttle
    origin.hold_reply(throttle.admit((key, origin.address), ctx.tx.now))
    if not passwords.matches(secret, _hash_of(holder)) or holder is None:
        raise Unauthenticated(REFUSED)
    throttle.record_success((key, origin.address))
    return holder


def reread(tx: Transaction, table: Table[H], holder: H) -> H:
    """Read a row again, since it may have changed during the hash."""
    current = table.find(tx, holder.id)
    if current is None or _hash_of(current) != _hash_of(holder):
        raise Unauthenticated(REFUSED)
    return current


def _hash_of(holder: Credential | User | None) -> str | None:
    if isinstance(holder, Credential):
        return holder.secret_hash
    return holder.password_hash if holder else None


def is_enabled(tx: Transaction, record: Project | User) -> bool:
    in_domain = record.domain_id is None or PROJECTS.get(tx, record.domain_id).enabled
    return record.enabled and in_domain


def _resolve(tx: Transaction, table: Table[N], reference: Reference) -> N | None:
    if reference.id:
        return table.find(tx, reference.id)
    if not reference.name or reference.domain is None:
        raise Invalid(f"Give the {table.noun}'s id, or its name and its domain.")
    domain = _find_domain(tx, reference.domain)
    return table.first(tx, name=reference.name, domain_id=domain.id) if domain else None


def _find_domain(tx: Transaction, reference: DomainReference | None) -> Project | None:
    if reference is None:
        return None
    if reference.id:
        return PROJECTS.first(tx, id=reference.id, domain_id=None)
    name = reference.name or ""  # "default" is often written for "Default".
    loosely = sa.func.lower(PROJECTS.c.name) == name.lower()
    return PROJECTS.first(tx, name=name, domain_id=None) or PROJECTS.first(
        tx, loosely, domain_id=None
    )
