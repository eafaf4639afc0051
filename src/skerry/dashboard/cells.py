"""The kinds of value that a table's cell can hold, beside text and lists. cells.html draws them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from skerry.dashboard.actions import Action
from skerry.dashboard.api_client import Item

Getter = Callable[[Item], object]

_WORDS_BY_TONE = {
    "good": ["active", "available", "clean", "enabled", "in-use", "in_sync", "succeeded", "up"],
    "bad": ["down", "failed"],
    "warn": [
        "awaiting_transfer",
        "awaiting-transfer",
        "disabled",
        "forced",
        "out_of_sync",
        "paused",
        "rescue",
        "suspended",
        "verify_resize",
    ],
    "idle": [
        "cancelled",
        "deactivated",
        "inactive",
        "interrupted",
        "queued",
        "shelved",
        "shelved_offloaded",
        "shutoff",
        "uploading",
    ],
}
_TONES = {word: tone for tone, words in _WORDS_BY_TONE.items() for word in words}


@dataclass(frozen=True)
class Status:
    word: str
    note: str | None = None
    shown_as: str | None = None  # A tone, where the word's own would mislead.

    @property
    def text(self) -> str:
        return self.word.replace("_", " ").capitalize()

    @property
    def tone(self) -> str:
        """The colour of a status. One that is not known to be stable counts as in progress."""
        word = self.word.lower()
        return self.shown_as or ("bad" if "error" in word else _TONES.get(word, "busy"))


@dataclass(frozen=True)
class Ref:
    """Another resource, shown by name. It is a link if the user may follow it."""

    slug: str
    id: str


@dataclass(frozen=True)
class Moment:
    text: str  # ISO 8601, in UTC.

    @property
    def utc(self) -> str:
        return f"{self.text[:19]}Z"


@dataclass(frozen=True)
class Code:
    text: str
    copy: str | None = None  # What its button copies, which may hold a secret that it hides.


@dataclass(frozen=True)
class Progress:
    text: str
    done: float | None = None  # From 0 to 1, if that can be known.


@dataclass(frozen=True)
class Meter:
    used: int
    limit: int  # -1 is none.


@dataclass(frozen=True)
class Message:
    """One of the API's. The ids in it are shown as names, with links."""

    text: str


@dataclass(frozen=True)
class Shortcut:
    """A link to an action of the page's own resource, with one of its fields filled in."""

    action: Action
    entries: Mapping[str, str]


@dataclass(frozen=True)
class Download:
    name: str
    text: str


@dataclass(frozen=True)
class Console:
    text: str


@dataclass(frozen=True)
class Embedded:
    """A page that takes all keys while it has the focus, such as a guest's screen."""

    title: str
    url: str  # From the origin, or else from the dashboard's own path.


def field(key: str, wrap: Callable[[Any], object] = str) -> Getter:
    return lambda item: None if item.get(key) in (None, "") else wrap(item[key])


def ref(slug: str, key: str) -> Getter:
    return field(key, lambda found: Ref(slug, found))


def copyable(text: str) -> Code:
    return Code(text, copy=text)


def secret(text: str) -> Code:
    return Code("•" * 8, copy=text)


def yes_or_no(key: str) -> Getter:
    return lambda item: "Yes" if item.get(key) in (True, "true") else "No"


def enabled(item: Item) -> Status:
    return Status("enabled" if item["enabled"] else "disabled")


def gib(key: str = "size") -> Getter:
    return field(key, lambda size: f"{size:,} GiB")


def status_in(key: str = "status") -> Callable[[Item], Status]:
    return lambda item: Status(item[key])


def span(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:.0f} min"


def amount_of_bytes(amount: float) -> str:
    for unit in ("bytes", "KiB", "MiB", "GiB"):
        if amount < 1024 or unit == "GiB":
            break
        amount /= 1024
    return f"{figure(amount)} {unit}"


def figure(number: float) -> str:
    return f"{number:,.0f}" if abs(number) >= 100 else f"{round(number, 2):g}"


CREATED = field("created_at", Moment)
DESCRIPTION = field("description")
ZONE = field("availability_zone")
