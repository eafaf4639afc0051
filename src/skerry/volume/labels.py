"""The name, description and metadata that requests give."""

from typing import Annotated

from msgspec import Meta

from skerry.core.errors import Invalid
from skerry.core.fields import Name
from skerry.storage.name_fields import Described

MAX_METADATA = 128

Metadata = Annotated[dict[Name, Name], Meta(max_length=MAX_METADATA)]


class Labelled(Described, kw_only=True):
    metadata: Metadata | None = None


def require_few(metadata: dict[str, str]) -> dict[str, str]:
    if len(metadata) > MAX_METADATA:
        raise Invalid(f"'metadata' can have at most {MAX_METADATA} items.")
    return metadata
