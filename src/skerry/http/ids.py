"""Normalising the ids in requests, which people often paste in upper case."""

import re

_NAMES = re.compile(r"(.*[_.])?(id|ids|uuid|uuids)|.*(Ref|Id)|marker|member|port|security_groups")
_UUID = re.compile(r"\s*[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}\s*", re.IGNORECASE | re.ASCII)


def is_uuid(text: str) -> bool:
    return bool(_UUID.fullmatch(text))


def as_stored(name: str, text: str) -> str:
    """Return a UUID in lower case, if the name of its field or parameter says that it is an id."""
    return text.strip().lower() if is_uuid(text) and _NAMES.fullmatch(name) else text
