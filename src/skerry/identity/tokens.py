"""Signing in, and turning a token back into a caller."""

import hashlib
import secrets
from datetime import timedelta
from typing import Literal, TypeVar

from msgspec import Struct

from skerry.core.context import Caller, Context
from skerry.core.database import Transaction
from skerry.core.errors import Invalid, NotFound, Unauthenticated
from skerry.core.table import Table
from skerry.identity import passwords, roles
from skerry.identity.service import IdentityService
from skerry.identity.tables import (
    DOMAIN_ID,
    DOMAIN_NAME,
    PROJECTS,
    TOKENS,
    USERS,
    Named,
    Token,
    User,
)
from skerry.identity.users import Password

N = TypeVar("N", bound=Named)

_REFUSED = "The user name or the password is wrong, or the user is disabled."


class Reference(Struct, kw_only=True):
    id: str | None = None
    name: str | None = None
    domain: "Reference | None" = None


class UserReference(Reference, kw_only=True):
    password: Password


class PasswordMethod(Struct):
    user: UserReference


class TokenMethod(Struct):
    id: str


class Identity(Struct):
    methods: list[str]
    password: PasswordMethod | None = None
    token: TokenMethod | None = None


class Scope(Struct):
    project: Reference | None = None


class SignIn(Struct):
    identity: Identity
    scope: Scope | Literal["unscoped"] | None = None


def issue(ctx: Context[IdentityService], request: SignIn) -> tuple[str, Token]:
    """Return a new token's secret, which is not stored, and its row."""
    identity = request.identity
    if identity.methods == ["password"] and identity.password:
        user = _check_password(ctx, identity.password.user)
        methods = ["password"]
        expires_at = ctx.tx.now + timedelta(seconds=ctx.service.settings.token_lifetime)
    elif identity.methods == ["token"] and identity.token:
        parent = lookup(ctx.tx, identity.token.id)
        user = USERS.get(ctx.tx, parent.user_id)
        methods, expires_at = sorted({*parent.methods, "token"}), parent.expires_at
    else:
        raise Unauthenticated("Sign in with one method and its object: 'password' or 'token'.")
    project_id = _scope(ctx.tx, user, request.scope)
    secret = secrets.token_hex(32)
    token = Token(
        id=_digest(secret),
        user_id=user.id,
        project_id=project_id,
        roles=roles.effective(ctx.tx, project_id, user.id) if project_id else [],
        methods=methods,
        expires_at=expires_at,
    )
    return secret, TOKENS.insert(ctx.tx, token)


def lookup(tx: Transaction, secret: str) -> Token:
    token = TOKENS.find(tx, _digest(secret))
    if token is None or token.expires_at <= tx.now:
        raise NotFound("The token is not valid: it is unknown, has expired or was revoked.")
    return token


def subject(ctx: Context[object], secret: str | None) -> Token:
    """Return a token that the caller may examine or revoke."""
    token = lookup(ctx.tx, secret or "")
    if token.user_id != ctx.caller.user_id:
        ctx.caller.require_admin("handle another user's token")
    return token


def authenticate(tx: Transaction, secret: str | None) -> Caller:
    if not secret:
        raise Unauthenticated("This request needs a token in the header X-Auth-Token.")
    try:
        token = lookup(tx, secret)
    except NotFound as error:
        raise Unauthenticated(str(error)) from None
    return Caller(token.user_id, token.project_id or "", frozenset(token.roles))


def prune(tx: Transaction) -> None:
    TOKENS.delete_all(tx, TOKENS.c.expires_at <= tx.now)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def _check_password(ctx: Context[IdentityService], claimed: UserReference) -> User:
    with ctx.service.db.read() as tx:  # Not `ctx.tx`, which would hold the lock while hashing.
        user = _resolve(tx, USERS, claimed)
    correct = passwords.matches(claimed.password, user.password_hash if user else None)
    if not (user and correct and user.enabled):
        raise Unauthenticated(_REFUSED)
    current = USERS.find(ctx.tx, user.id)  # It may have changed during the hash.
    if not (current and current.enabled and current.password_hash == user.password_hash):
        raise Unauthenticated(_REFUSED)
    return current


def _scope(tx: Transaction, user: User, scope: Scope | str | None) -> str | None:
    usable = (roles.open_to(user.id), PROJECTS.c.enabled)
    if not isinstance(scope, Scope):
        default = None if scope else PROJECTS.first(tx, *usable, id=user.default_project_id)
        return default.id if default else None
    if scope.project is None:
        raise Unauthenticated("A token can be scoped only to a project.")
    project = _resolve(tx, PROJECTS, scope.project)
    if project is None or not PROJECTS.first(tx, *usable, id=project.id):
        raise Unauthenticated(f"User {user.name} has no role on such a project, or it is disabled.")
    return project.id


def _resolve(tx: Transaction, table: Table[N], reference: Reference) -> N | None:
    if reference.id:
        return table.find(tx, reference.id)
    domain = reference.domain
    if not reference.name or domain is None:
        raise Invalid(f"Give the {table.noun}'s id, or its name and its domain.")
    in_default = domain.id == DOMAIN_ID or (domain.name or "").lower() == DOMAIN_NAME.lower()
    return table.first(tx, name=reference.name) if in_default else None
