"""A transfer's key, of which only a hash is stored."""

import hashlib
import hmac
import secrets

from skerry.core.errors import Invalid
from skerry.volume.tables import Transfer


def new_auth_key() -> str:
    return secrets.token_hex(16)


def hash_auth_key(key: str) -> str:
    """Hash a key. It is long and random, so it needs neither a salt nor a slow hash."""
    return hashlib.sha256(key.encode()).hexdigest()


def require_auth_key(transfer: Transfer, key: str) -> None:
    if not hmac.compare_digest(hash_auth_key(key), transfer.key_hash):
        raise Invalid("'auth_key' is not the key of this transfer.")
