"""A service's table of microversions, how a request chooses one, and what depends on that.

Routes, request fields, query parameters and view fields all say when they exist in the same way.
`since` is the first version that has them, and `until` is the first that no longer does.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, TypedDict, Unpack

from msgspec import Meta, inspect

from skerry.core.errors import Invalid, UnsupportedVersion

_STANDARD_HEADER = "OpenStack-API-Version"


class Version(NamedTuple):
    major: int
    minor: int

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}"


UNVERSIONED = Version(0, 0)
LATEST = Version(1_000_000, 0)  # Later than any that `parse` gives.


@lru_cache(maxsize=512)
def parse(text: str) -> Version:
    if not (match := re.fullmatch(r"([1-9][0-9]{0,5})\.(0|[1-9][0-9]{0,5})", text)):
        raise Invalid(f"The API version '{text}' is not of the form MAJOR.MINOR.")
    return Version(int(match[1]), int(match[2]))


class Microversions:
    """One service's table. It serves every version that has been added, and no other."""

    def __init__(
        self, service: str, own_header: str | None = None, other_names: Sequence[str] = ()
    ) -> None:
        self.service = service  # Its name in the standard header.
        self._names = {service, *other_names}  # Clients use whichever the catalog gave them.
        self.own_header = own_header  # The older header, which holds the bare number.
        self.history: dict[Version, str] = {}

    def add(self, number: str, change: str) -> Version:
        """Declare the next version, with one line that says what it changed."""
        version = parse(number)
        if self.history and version != (self.highest.major, self.highest.minor + 1):
            raise ValueError(f"Version {version} of {self.service} does not follow {self.highest}.")
        self.history[version] = change
        return version

    @property
    def lowest(self) -> Version:
        return next(iter(self.history))

    @property
    def highest(self) -> Version:
        return next(reversed(self.history))

    def choose(self, header: Callable[[str], str | None]) -> Version:
        """Return the version that a request's headers ask for, or the lowest if they name none."""
        if not (asked := self._asked(header)):
            return self.lowest
        version = self.highest if asked.lower() == "latest" else parse(asked)
        if version not in self.history:
            raise UnsupportedVersion(
                f"Version {version} is not supported by the API. "
                f"Minimum is {self.lowest} and maximum is {self.highest}."
            )
        return version

    def reply_headers(self, version: Version) -> dict[str, str]:
        headers = {_STANDARD_HEADER: f"{self.service} {version}"}
        if self.own_header:
            headers[self.own_header] = str(version)
        return headers | {"Vary": ",".join(headers)}  # Tempest splits this without trimming.

    def _asked(self, header: Callable[[str], str | None]) -> str | None:
        for entry in (header(_STANDARD_HEADER) or "").split(","):
            service, *version = entry.split() or [""]
            if service.lower() in self._names:
                return " ".join(version) or entry  # No version is not the lowest, but a mistake.
        return header(self.own_header) if self.own_header else None


class RangeOptions(TypedDict, total=False):
    since: Version
    until: Version
    ignored: bool


@dataclass(frozen=True)
class VersionRange:
    """The versions at which something exists."""

    since: Version | None = None
    until: Version | None = None
    ignored: bool = False  # OpenStack drops the input at other versions, and does not refuse it.

    def __contains__(self, version: Version) -> bool:
        return not ((self.since and version < self.since) or (self.until and version >= self.until))

    def accepts(self, version: Version, name: str, value: object) -> bool:
        """Return whether an input takes effect. One that is out of range may raise instead.

        An empty value is never refused, because clients send those at every version.
        """
        if version in self:
            return True
        if self.ignored or not value:
            return False
        if self.since and version < self.since:
            raise Invalid(f"'{name}' needs API version {self.since}.")
        raise Invalid(f"'{name}' was removed in API version {self.until}.")


def versioned(**options: Unpack[RangeOptions]) -> Meta:
    """Mark a field of a request body: `Annotated[str | None, versioned(since=mv.NAME)]`."""
    return Meta(extra={"versions": VersionRange(**options)})


def split_range(kind: inspect.Type) -> tuple[inspect.Type, VersionRange | None]:
    """Return a field's type without the mark of `versioned`, and the range that the mark gave."""
    if isinstance(kind, inspect.Metadata) and kind.extra and "versions" in kind.extra:
        return kind.type, kind.extra["versions"]
    return kind, None
