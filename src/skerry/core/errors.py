"""The kinds of failure. Each message is written for the person who made the request."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Self


class SkerryError(Exception):
    """An expected failure, whose text names its cause."""

    name: str | None = None

    def named(self, name: str) -> Self:
        """Add the name of OpenStack's exception, for an API whose clients branch on that."""
        self.name = name
        return self


class Invalid(SkerryError):
    """The request or the configuration is malformed, or names something unusable."""


class Unprocessable(SkerryError):
    """The request is well formed, but asks for something that its subject cannot do."""


class Unauthenticated(SkerryError):
    """The credentials are missing, wrong or expired."""


class Forbidden(SkerryError):
    """The caller may not do this."""


class NotFound(SkerryError):
    """There is no such thing, as far as the caller may know."""


class MethodNotAllowed(SkerryError):
    """The path exists, but not with this method."""


class UnsupportedVersion(SkerryError):
    """The microversion is outside the advertised range."""


class Conflict(SkerryError):
    """The request clashes with something that exists."""


class WrongStatus(SkerryError):
    """The resource's status does not allow the change."""


class PreconditionFailed(SkerryError):
    """The resource is not as the request's If-Match header expects."""


class OverQuota(SkerryError):
    """The project would pass one of its limits."""


class Throttled(SkerryError):
    """The caller has tried too often, and must wait."""


class TooLarge(SkerryError):
    """The body is larger than Skerry accepts."""


class UnsupportedMedia(SkerryError):
    """The content is not of the kind that was declared."""


class NoValidHost(SkerryError):
    """No pool or host fits the request."""


class Unavailable(SkerryError):
    """Something that the request needs cannot run on this machine."""


class DriverError(SkerryError):
    """A driver, or a program that it ran, failed."""


class Refusal(DriverError):
    """A driver declined before it had changed anything, so the resource is as it was."""


@contextmanager
def translate_error(kind: type[SkerryError], other: type[SkerryError]) -> Iterator[None]:
    """Raise an error as another kind, where OpenStack answers with an unusual status."""
    try:
        yield
    except kind as error:
        raise other(str(error)) from None


def as_invalid() -> AbstractContextManager[None]:
    """Turn "not found" into "invalid", for an id that came in the body and not in the path."""
    return translate_error(NotFound, Invalid)
