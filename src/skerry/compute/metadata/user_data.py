"""Checking the user data that a create or a rebuild gives a server."""

import base64
from typing import Annotated

from msgspec import Meta

from skerry.core.errors import Invalid

UserData = Annotated[str, Meta(description="In base64, of at most 49,151 bytes")]

_MAX_BYTES = 49151  # That is 65,535 in base64.


def normalize_user_data(text: str | None) -> str | None:
    """Check user data, and remove the line breaks that Ruby and base64(1) put into it."""
    try:
        data = base64.b64decode("".join((text or "").split()), validate=True)
    except ValueError:
        raise Invalid("Invalid input for 'user_data': it is not in base64.") from None
    if len(data) > _MAX_BYTES:
        raise Invalid(f"'user_data' holds {len(data)} bytes, and the limit is {_MAX_BYTES}.")
    return base64.b64encode(data).decode() or None
