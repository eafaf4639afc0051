"""Ids as people paste them."""

import re

_NAMES = re.compile(r"(.*[_.])?(id|ids|uuid|uuids)|.*(Ref|Id)|marker|member|port|security_groups")
_UUID = re.compile(r"\s*[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}\s*", re.IGNORECASE | re.ASCII)


def as_stored(name: str, text: str) -> str:
    """Return a UUID in lower case, if the field, parameter or part of a path is named for one."""
    return text.strip().lower() if _UUID.fullmatch(text) and _NAMES.fullmatch(name) else text
