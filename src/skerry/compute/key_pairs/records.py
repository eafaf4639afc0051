"""Creating, importing, finding and deleting key pairs. A private key is never stored."""

import base64
import hashlib
from typing import Annotated

from msgspec import Meta, Struct

from skerry.compute.service import ComputeContext
from skerry.compute.tables import KEY_PAIRS, KeyPair
from skerry.core.errors import Conflict, Invalid


class NewKeyPair(Struct, forbid_unknown_fields=True):
    name: Annotated[str, Meta(pattern=r"^(?! )[A-Za-z0-9_@. -]{1,255}(?<! )\Z")]
    public_key: Annotated[str, Meta(max_length=16384)] | None = None


def create_key_pair(ctx: ComputeContext, new: NewKeyPair) -> tuple[KeyPair, str | None]:
    """Return the key pair, with its private key if that was made here."""
    # This comes before the first query, so that generating a key holds no database lock.
    public_key, private_key = _generate() if new.public_key is None else (new.public_key, None)
    fingerprint = _fingerprint(public_key)
    tx, user_id = ctx.tx, ctx.caller.user_id
    if KEY_PAIRS.first(tx, user_id=user_id, name=new.name):
        raise Conflict(f"A key pair with the name '{new.name}' already exists.")
    count = KEY_PAIRS.count(tx, user_id=user_id) + 1
    ctx.service.quota.admit_count(tx, ctx.caller.project_id, user_id, key_pairs=count)
    pair = KeyPair(user_id=user_id, name=new.name, public_key=public_key, fingerprint=fingerprint)
    return KEY_PAIRS.insert(tx, pair), private_key


def get_key_pair(ctx: ComputeContext, name: str) -> KeyPair:
    if (pair := KEY_PAIRS.first(ctx.tx, user_id=ctx.caller.user_id, name=name)) is None:
        raise KEY_PAIRS.not_found(name)
    return pair


def delete_key_pair(ctx: ComputeContext, name: str) -> None:
    KEY_PAIRS.delete(ctx.tx, get_key_pair(ctx, name))


def _generate() -> tuple[str, str]:
    from cryptography.hazmat.primitives import serialization as forms  # Slow to import.
    from cryptography.hazmat.primitives.asymmetric import rsa

    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    public = key.public_key().public_bytes(forms.Encoding.OpenSSH, forms.PublicFormat.OpenSSH)
    private = key.private_bytes(
        forms.Encoding.PEM, forms.PrivateFormat.TraditionalOpenSSL, forms.NoEncryption()
    )
    return f"{public.decode()} Generated-by-Skerry", private.decode()


def _fingerprint(public_key: str) -> str:
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.serialization import load_ssh_public_key

    try:
        load_ssh_public_key(public_key.strip().encode())
        blob = base64.b64decode(public_key.split()[1])
    except (UnsupportedAlgorithm, ValueError):
        raise Invalid("'public_key' must be a line of an OpenSSH public key file.") from None
    return hashlib.md5(blob, usedforsecurity=False).digest().hex(":")
