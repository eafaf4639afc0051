"""Deciding whether access rules allow a request."""

import re
from collections.abc import Sequence

from skerry.core.errors import Unauthenticated
from skerry.identity.service import IdentityService
from skerry.identity.tables import AccessRule

_WILDCARD = re.compile(r"(\*\*|\*|\{[^}]*\})")
_OWN_TOKEN = ("GET", "/identity/v3/auth/tokens")  # Clients ask for this to learn who they are.
_LONGEST_PATH = 1000


def require_allowed(
    service: IdentityService, rules: Sequence[AccessRule], method: str, path: str
) -> None:
    """A rule's path may have the service's prefix, as in "/compute/v2.1/servers", or lack it."""
    if not rules or (method, path) == _OWN_TOKEN:
        return
    _, prefix, *rest = path.split("/")
    types = {entry.type for entry in service.catalog if entry.path.split("/")[1] == prefix}
    spellings = (path, "/".join(["", *rest])) if len(path) <= _LONGEST_PATH else ()
    patterns = (rule.path for rule in rules if rule.service in types and rule.method == method)
    if not any(covers(pattern, each) for pattern in patterns for each in spellings):
        raise Unauthenticated(
            f"No access rule of the application credential allows {method} {path}."
        )


def covers(pattern: str, path: str) -> bool:
    """`*` and `{name}` stand for some of one segment, and `**` for anything.

    A user writes the pattern, and a regular expression made of it could take hours.
    """
    ends = {0}  # The lengths of the path's beginnings that the parts so far can match.
    for part in _WILDCARD.split(pattern):
        if part == "**":
            ends = set(range(min(ends), len(path) + 1))
        elif _WILDCARD.fullmatch(part):
            starts, ends = ends, set()
            for at, character in enumerate(path):
                if character != "/" and (at in starts or at in ends):
                    ends.add(at + 1)
        else:
            ends = {at + len(part) for at in ends if path.startswith(part, at)}
        if not ends:
            return False
    return len(path) in ends
