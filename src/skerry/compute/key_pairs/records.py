"""Creating, importing, finding and deleting key pairs. A private key is never stored."""

from typing import Annotated

from msgspec import Meta

from skerry.compute import microversions as mv
from skerry.compute.api_common import Body
from skerry.compute.key_pairs import keys
from skerry.compute.service import ComputeContext
from skerry.compute.tables import KEY_PAIRS, KeyPair
from skerry.core.context import Caller
from skerry.core.errors import Conflict, as_invalid
from skerry.core.fields import Json
from skerry.http.microversions import versioned

UserId = Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]{1,64}\Z")]


class NewKeyPair(Body):
    name: Annotated[str, Meta(pattern=r"^(?! )[A-Za-z0-9_@. -]{1,255}(?<! )\Z")]
    public_key: Annotated[str, Meta(max_length=16384)] | None = None
    type: Annotated[keys.KeyType, versioned(since=mv.KEY_PAIR_TYPES)] = "ssh"
    user_id: Annotated[UserId | None, versioned(since=mv.KEY_PAIR_USER)] = None


def owner_of_keys(caller: Caller, user_id: str | None) -> str:
    """Return the user whom a request names, who by default is the caller."""
    if user_id and user_id != caller.user_id:
        caller.require_admin("use another user's key pairs")
    return user_id or caller.user_id


def create_key_pair(ctx: ComputeContext, new: NewKeyPair) -> tuple[KeyPair, str | None]:
    """Return the key pair, with its private key if that was made here."""
    tx, user_id = ctx.tx, owner_of_keys(ctx.caller, new.user_id)
    public_key, private_key = new.public_key, None
    # This comes before the first query, so that generating a key holds no database lock.
    if public_key is None:
        public_key, private_key = keys.generate(new.type, user_id)
    fingerprint = keys.fingerprint(new.type, public_key)
    if KEY_PAIRS.first(tx, user_id=user_id, name=new.name):
        raise Conflict(f"A key pair with the name '{new.name}' already exists.")
    count = KEY_PAIRS.count(tx, user_id=user_id) + 1
    ctx.service.quota.admit_count(tx, ctx.caller.project_id, user_id, key_pairs=count)
    pair = KeyPair(
        user_id=user_id,
        name=new.name,
        type=new.type,
        public_key=public_key,
        fingerprint=fingerprint,
    )
    return KEY_PAIRS.insert(tx, pair), private_key


def get_key_pair(ctx: ComputeContext, name: str, user_id: str | None = None) -> KeyPair:
    owner = owner_of_keys(ctx.caller, user_id)
    if (pair := KEY_PAIRS.first(ctx.tx, user_id=owner, name=name)) is None:
        raise KEY_PAIRS.not_found(name)
    return pair


def key_fields(ctx: ComputeContext, name: str | None) -> Json:
    """Return the columns in which a server keeps one of the caller's key pairs, or none."""
    if not name:
        return {"key_name": None, "public_key": None}
    with as_invalid():
        pair = get_key_pair(ctx, name)
    return {"key_name": pair.name, "key_type": pair.type, "public_key": pair.public_key}


def delete_key_pair(ctx: ComputeContext, name: str, user_id: str | None) -> None:
    KEY_PAIRS.delete(ctx.tx, get_key_pair(ctx, name, user_id))
