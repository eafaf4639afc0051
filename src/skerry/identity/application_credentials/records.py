"""Creating, deleting and finding application credentials."""

import secrets
from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from skerry.core.clock import as_utc
from skerry.core.context import Context
from skerry.core.errors import Forbidden, Invalid
from skerry.core.fields import LongText, Text
from skerry.identity import names, passwords, revocation
from skerry.identity.access_rules.records import RuleReference, provide_rule
from skerry.identity.domain_scope import get_owner
from skerry.identity.held_roles import RoleGraph
from skerry.identity.names import UserName
from skerry.identity.passwords import Password
from skerry.identity.tables import CREDENTIALS, ROLES, Credential, Token

MAX_PER_USER = 1000


class RoleReference(Struct):
    id: str | None = None
    name: str | None = None


class NewCredential(Struct):
    name: UserName
    description: LongText | None = None
    secret: Password | None = None
    expires_at: Text | None = None
    roles: Annotated[list[RoleReference], Meta(max_length=64)] | None = None
    unrestricted: bool | None = False
    access_rules: Annotated[list[RuleReference], Meta(max_length=100)] | None = None


def get_credential(ctx: Context[object], user_id: str, credential_id: str) -> Credential:
    found = CREDENTIALS.first(ctx.tx, id=credential_id, user_id=get_owner(ctx, user_id).id)
    if found is None:
        raise CREDENTIALS.not_found(credential_id)
    return found


def hashed_secret(new: NewCredential) -> tuple[str, str]:
    """Return the secret and its hash. Call it before the transaction begins."""
    secret = new.secret or secrets.token_urlsafe(48).lstrip("-")
    return secret, passwords.hash_of(secret)


def create_credential(
    ctx: Context[object], token: Token, user_id: str, new: NewCredential, secret_hash: str
) -> Credential:
    if user_id != token.user_id or token.scope != "project" or token.target_id is None:
        raise Forbidden("A credential is made by its own user, with a token for its project.")
    _require_unrestricted(ctx, token)
    names.require_free(ctx.tx, CREDENTIALS, new.name, user_id=user_id)
    if CREDENTIALS.count(ctx.tx, user_id=user_id) >= MAX_PER_USER:
        raise Forbidden(f"A user can have at most {MAX_PER_USER} application credentials.")
    chosen = [_held_role_id(ctx, token, reference) for reference in new.roles or ()]
    implied = [role.name for role in RoleGraph(ctx.tx).effective(chosen)]
    rules = [provide_rule(ctx.tx, user_id, each) for each in new.access_rules or ()]
    credential = Credential(
        name=new.name,
        description=new.description,
        user_id=user_id,
        project_id=token.target_id,
        roles=implied or token.roles,
        access_rule_ids=[rule.id for rule in rules],
        secret_hash=secret_hash,
        unrestricted=bool(new.unrestricted),
        expires_at=_expiry(new.expires_at, ctx.tx.now) if new.expires_at else None,
    )
    return CREDENTIALS.insert(ctx.tx, credential)


def delete_credential(ctx: Context[object], token: Token, user_id: str, credential_id: str) -> None:
    if user_id != token.user_id:
        ctx.caller.require_admin("delete another user's credential")
    _require_unrestricted(ctx, token)
    revocation.remove_credential(ctx.tx, get_credential(ctx, user_id, credential_id))


def _require_unrestricted(ctx: Context[object], token: Token) -> None:
    if token.credential_id and not CREDENTIALS.get(ctx.tx, token.credential_id).unrestricted:
        raise Forbidden("Only an unrestricted application credential may manage others.")


def _held_role_id(ctx: Context[object], token: Token, reference: RoleReference) -> str:
    named = {"id": reference.id} if reference.id else {"name": reference.name}
    if (
        role := ROLES.first(ctx.tx, ROLES.c.name.in_(token.roles), domain_id=None, **named)
    ) is None:
        raise Invalid(f"The token does not have the role {reference.id or reference.name}.")
    return role.id


def _expiry(text: str, now: datetime) -> datetime:
    if (moment := as_utc(text)) <= now:
        raise Invalid(f"'expires_at' is in the past: {text}.")
    return moment
