"""The settings under `image`."""

from typing import Annotated

from msgspec import Meta

from skerry.core.fields import Limit, Positive, Section

HostPattern = Annotated[str, Meta(pattern=r"^([A-Za-z0-9*._-]+|\[[0-9A-Fa-f:]+\])(:[0-9]{1,5})?\Z")]


class ImageQuotas(Section, frozen=True):
    image_count_total: Limit = -1
    """Images."""
    image_size_total: Limit = -1
    """MiB of images' data."""
    image_stage_total: Limit = -1
    """MiB of data that is staged, and not yet imported."""
    image_count_uploading: Limit = -1
    """Images whose data is arriving or is staged."""


class ImageSettings(Section, frozen=True):
    max_size_gib: Positive = 1024
    """The largest file, and the largest disk inside one."""
    download_hosts: list[HostPattern] = []
    """The hosts from which `web-download` may import, such as `*.debian.org` or `mirror:8080`."""
    quota: ImageQuotas = ImageQuotas()
