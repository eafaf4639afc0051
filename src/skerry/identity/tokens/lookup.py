"""Finding a token by its secret, and turning it into the caller of a request."""

import hashlib
import secrets

from skerry.core.context import Caller, Context
from skerry.core.database import Transaction
from skerry.core.errors import NotFound, Unauthenticated, translate_error
from skerry.identity.tables import TOKENS, Token


def new_secret() -> tuple[str, str]:
    """Return a secret, and the id of the token that it opens."""
    return (secret := secrets.token_hex(32)), token_id_of(secret)


def get_token(tx: Transaction, secret: str | None) -> Token:
    token = TOKENS.find(tx, token_id_of(secret or ""))
    if token is None or token.expires_at <= tx.now:
        raise NotFound("The token is not valid: it is unknown, has expired or was revoked.")
    return token


def get_subject_token(
    ctx: Context[object], secret: str | None, *, to_revoke: bool = False
) -> Token:
    """Return a token that the caller may examine or revoke."""
    token = get_token(ctx.tx, secret)
    if token.user_id != ctx.caller.user_id:
        require = ctx.caller.require_admin if to_revoke else ctx.caller.require_observer
        require("handle another user's token")
    return token


def authenticate(tx: Transaction, secret: str | None) -> Caller:
    if not secret:
        raise Unauthenticated("This request needs a token in the header X-Auth-Token.")
    with translate_error(NotFound, Unauthenticated):
        token = get_token(tx, secret)
    project_id = token.target_id if token.scope == "project" else None
    return Caller(token.user_id, project_id or "", frozenset(token.roles), token.scope == "system")


def prune_tokens(tx: Transaction) -> None:
    TOKENS.delete_all(tx, TOKENS.c.expires_at <= tx.now)


def token_id_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
