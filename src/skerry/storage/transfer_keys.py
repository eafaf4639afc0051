"""The key with which a transfer of a volume or a share is accepted. Only its hash is stored."""

import hashlib
import hmac
import secrets

from skerry.core.errors import Invalid


def new_key() -> str:
    return secrets.token_hex(16)


def hash_key(key: str) -> str:
    """Hash a key. It is long and random, so it needs neither a salt nor a slow hash."""
    return hashlib.sha256(key.encode()).hexdigest()


def require_key(key: str, key_hash: str) -> None:
    if not hmac.compare_digest(hash_key(key), key_hash):
        raise Invalid("'auth_key' is not the key of this transfer.")
