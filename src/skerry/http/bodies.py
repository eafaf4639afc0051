"""From the bytes of a request to a typed body."""

import re
from typing import Any

import msgspec

from skerry.core.errors import Invalid, Unprocessable, retold

MAX_BYTES = 1 << 20

_ESCAPED_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")


def parse(raw: bytes) -> Any:
    if not raw:
        raise Invalid("The request needs a JSON body.")
    if b"\\u0000" in raw and _ESCAPED_NUL.search(raw):  # PostgreSQL cannot store one.
        raise Invalid("The body holds a NUL character.")
    try:
        return msgspec.json.decode(raw)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Invalid(f"The body is not valid JSON: {error}.") from None


def convert_or_422(document: Any, kind: Any, envelope: str) -> Any:
    """Manila's manage calls answer a malformed body with this status."""
    with retold(Invalid, Unprocessable):
        return convert(document, kind, envelope)


def convert(document: Any, kind: Any, envelope: str | None = None) -> Any:
    """Check the document, or what it holds under `envelope`. "10" and "true" are understood."""
    if envelope is not None:
        if not isinstance(document, dict) or envelope not in document:
            raise Invalid(f"The body must be an object with the key '{envelope}'.")
        document = document[envelope]
    try:
        return msgspec.convert(document, kind, strict=False)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at ")
        path = (envelope or "") + place.partition("`$")[2].removesuffix("`")
        raise Invalid(f"Invalid input for '{path.lstrip('.') or 'body'}': {problem}.") from None
