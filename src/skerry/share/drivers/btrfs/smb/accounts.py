"""The Unix accounts of a share server's SMB users."""

import hashlib
from collections.abc import Iterable

NOBODY = 65534  # Guests, and the group of every account.
_FIRST_UID = 100_000


def name_of(user: str) -> str:
    """Return a user's account. Their own name may not be valid for one, or may be "root"."""
    return "u" + _digest(user)[:16]


def uid_of(user: str) -> int:
    """Return a user's id. It follows from the name, so it is the same on every share server."""
    return _FIRST_UID + int(_digest(user)[:7], 16)


def passwd(users: Iterable[str]) -> list[str]:
    uids = {"root": 0, "nobody": NOBODY} | {name_of(user): uid_of(user) for user in users}
    return [f"{name}:x:{uid}:{min(uid, NOBODY)}::/:/bin/false" for name, uid in uids.items()]


def group() -> list[str]:
    return ["root:x:0:", f"nogroup:x:{NOBODY}:"]


def _digest(user: str) -> str:
    return hashlib.sha256(user.lower().encode()).hexdigest()
