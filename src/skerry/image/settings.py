from skerry.core.fields import Positive, Section


class ImageSettings(Section, frozen=True):
    max_size_gib: Positive = 1024  # Of the file, and of the disk that it holds.
