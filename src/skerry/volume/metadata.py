"""The metadata that a user gives a volume or a snapshot, and its limits."""

from typing import Annotated

from msgspec import Meta

from skerry.core.errors import Invalid
from skerry.core.fields import Name, Text
from skerry.storage.name_fields import Described

MAX_METADATA_ITEMS = 128

Metadata = Annotated[dict[Name, Text], Meta(max_length=MAX_METADATA_ITEMS)]


class NameAndMetadata(Described, kw_only=True):
    """The name, description and metadata in a request for a new volume or snapshot."""

    metadata: Metadata | None = None


def limit_metadata(metadata: dict[str, str]) -> dict[str, str]:
    """Return the metadata that a change would leave, unless it has too many items."""
    if len(metadata) > MAX_METADATA_ITEMS:
        raise Invalid(f"'metadata' can have at most {MAX_METADATA_ITEMS} items.")
    return metadata
