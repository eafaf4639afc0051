"""The settings under `image`."""

from skerry.core.fields import Positive, Section


class ImageSettings(Section, frozen=True):
    max_size_gib: Positive = 1024
    """The largest file, and the largest disk inside one."""
