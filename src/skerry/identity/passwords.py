"""Password hashes. Each takes tens of milliseconds, so make them before taking the write lock."""

from typing import Annotated

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from msgspec import Meta

Password = Annotated[str, Meta(max_length=4096)]


_hasher = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)  # OWASP's figures.


def hash_of(secret: str) -> str:
    return _hasher.hash(secret)


def hashed(password: str | None) -> str | None:
    """Hash a password, or return None for a user who has none and so cannot sign in."""
    return hash_of(password) if password else None


def matches(password: str, stored: str | None) -> bool:
    if stored is None:
        _hasher.hash(password)  # Take as long as for a user that exists.
        return False
    try:
        return _hasher.verify(stored, password)
    except VerificationError:
        return False
