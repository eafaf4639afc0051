"""Microversions, and how a request chooses one."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from skerry.core.errors import Invalid, UnsupportedVersion

_STANDARD_HEADER = "OpenStack-API-Version"


class Version(NamedTuple):
    major: int
    minor: int

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}"


UNVERSIONED = Version(0, 0)


@lru_cache(maxsize=512)
def parse(text: str) -> Version:
    if not (match := re.fullmatch(r"([1-9][0-9]{0,5})\.(0|[1-9][0-9]{0,5})", text)):
        raise Invalid(f"The API version '{text}' is not of the form MAJOR.MINOR.")
    return Version(int(match[1]), int(match[2]))


@dataclass(frozen=True)
class Microversions:
    service: str  # Its name in the standard header.
    lowest: str
    highest: str
    own_header: str | None = None  # The older header, which holds the bare number.

    def choose(self, header: Callable[[str], str | None]) -> Version:
        asked = self._asked(header) or self.lowest
        version = parse(self.highest if asked.lower() == "latest" else asked)
        if not parse(self.lowest) <= version <= parse(self.highest):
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
            service, _, version = entry.strip().partition(" ")
            if service.lower() == self.service:
                return version.strip()
        return header(self.own_header) if self.own_header else None
