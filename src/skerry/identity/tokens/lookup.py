"""Finding a token by its secret, and turning it into the caller of a request."""

import hashlib
import secrets

from skerry.core.context import Caller, Context
from skerry.core.database import Transaction
from skerry.core.errors import NotFound, SkerryError, Unauthenticated
from skerry.identity.access_rules.enforce import require_allowed
from skerry.identity.access_rules.records import rules_of
from skerry.identity.service import IdentityService
from skerry.identity.tables import CREDENTIALS, TOKENS, Token


def new_secret() -> tuple[str, str]:
    """Return a secret, and the id of the token that it opens."""
    return (secret := secrets.token_hex(32)), token_id_of(secret)


def get_token(tx: Transaction, secret: str | None, refusal: type[SkerryError] = NotFound) -> Token:
    token = TOKENS.find(tx, token_id_of(secret or ""))
    if token is None or token.expires_at <= tx.now:
        raise refusal("The token is not valid: it is unknown, has expired or was revoked.")
    return token


def get_subject_token(
    ctx: Context[object], secret: str | None, *, to_revoke: bool = False
) -> Token:
    """Return a token that the caller may examine or revoke."""
    token = get_token(ctx.tx, secret)
    if token.user_id != ctx.caller.user_id and (to_revoke or "service" not in ctx.caller.roles):
        require = ctx.caller.require_admin if to_revoke else ctx.caller.require_observer
        require("handle another user's token")
    return token


def authenticate(
    service: IdentityService, tx: Transaction, secret: str | None, method: str, path: str
) -> Caller:
    if not secret:
        raise Unauthenticated("This request needs a token in the header X-Auth-Token.")
    token = get_token(tx, secret, Unauthenticated)
    if token.credential_id:
        require_allowed(
            service, rules_of(tx, CREDENTIALS.get(tx, token.credential_id)), method, path
        )
    target = {token.scope: token.target_id or ""}
    return Caller(
        token.user_id,
        target.get("project", ""),
        frozenset(token.roles),
        system=token.scope == "system",
        domain_id=target.get("domain", ""),
    )


def prune_tokens(tx: Transaction) -> None:
    TOKENS.delete_all(tx, TOKENS.c.expires_at <= tx.now)


def token_id_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
