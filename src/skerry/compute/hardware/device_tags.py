"""The tag that a request can give a disk or a network card, for its guest to find it by."""

from typing import Annotated

from msgspec import Meta

from skerry.compute import microversions as mv
from skerry.core.errors import Invalid
from skerry.http.microversions import Version

DeviceTag = Annotated[str, Meta(min_length=1, max_length=60, pattern=r"^[^,/]*\Z")]


def refuse_lost_tag(tag: str | None, version: Version, lost_at: Version) -> None:
    """Nova lost the tags of a new server's devices by mistake, for a few versions."""
    if tag and lost_at <= version < mv.DEVICE_TAGS_RESTORED:
        raise Invalid(f"From {lost_at} on, 'tag' needs API version {mv.DEVICE_TAGS_RESTORED}.")
