"""Issuing a token for a password, another token or an application credential."""

from datetime import timedelta
from typing import Literal

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Forbidden, Invalid, Unauthenticated
from skerry.identity.roles.records import assigned_roles, effective_roles
from skerry.identity.service import IdentityService
from skerry.identity.tables import PROJECTS, SYSTEM, TOKENS, USERS, Project, Token, User
from skerry.identity.tokens.lookup import get_token, new_secret
from skerry.identity.tokens.verify import (
    _REFUSED,
    CredentialMethod,
    Origin,
    Reference,
    Scope,
    UserReference,
    find_domain,
    is_enabled,
    resolve,
    verify_credential,
    verify_password,
)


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
        user = verify_password(ctx, origin, identity.password.user)
    elif methods == ["token"] and identity.token:
        parent = get_token(tx, identity.token.id)
        if parent.credential_id:
            raise Forbidden("A token from an application credential cannot be exchanged.")
        user = USERS.get(tx, parent.user_id)
        methods, expires_at = sorted({*parent.methods, "token"}), parent.expires_at
    elif methods == ["application_credential"] and identity.application_credential:
        credential = verify_credential(ctx, origin, identity.application_credential, scope)
        user = USERS.get(tx, credential.user_id)
        scope = Scope(project=Reference(id=credential.project_id))
        expires_at = min(expires_at, credential.expires_at or expires_at)
    else:
        raise Unauthenticated(
            "Sign in with one method and its object: password, token or application_credential."
        )
    if not is_enabled(tx, user):
        raise Unauthenticated(_REFUSED)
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
        return bool(found and is_enabled(tx, found) and assigned_roles(tx, found.id, user.id))

    if not isinstance(scope, Scope):
        default = PROJECTS.find(tx, user.default_project_id or "")
        fits = default and not (scope or default.is_domain) and usable(default)
        return ("project", user.default_project_id) if fits else (None, None)
    if [bool(scope.project), bool(scope.domain), bool(scope.system)].count(True) != 1:
        raise Invalid("A scope names exactly one of 'project', 'domain' and 'system'.")
    if scope.system and assigned_roles(tx, SYSTEM, user.id):
        return "system", SYSTEM
    found = resolve(tx, PROJECTS, scope.project) if scope.project else find_domain(tx, scope.domain)
    if found is None or not usable(found):
        raise Unauthenticated(f"User {user.name} has no role on that scope, or it is disabled.")
    return "domain" if found.is_domain else "project", found.id
