"""An export that an administrator's own daemon serves, and that they may edit as well as Skerry."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import NamedTuple, Protocol

from skerry.host.interfaces import shortest
from skerry.share.drivers.protocol import Rule

# All that decides who reaches an export: each NFS client's options, or an SMB share's parameters.
Settings = dict[str, str]


class ForeignExport(NamedTuple):
    name: str  # What clients ask for.
    directory: str
    settings: Settings
    rules: Sequence[Rule] = ()
    other_clients: Sequence[str] = ()
    obstacle: str | None = None  # Why it cannot be managed.


class ForeignDaemon(Protocol):
    """Each change is safe to repeat, is in force when it returns, and edits as little as it can.

    A `Refusal` means that nothing has been changed.
    """

    def exports(self) -> Mapping[str, ForeignExport]:
        """Return by name all that the daemon serves, and the exports that admit nobody."""

    def add(self, name: str, directory: str) -> None:
        """Export a directory to nobody."""

    def remove(self, name: str) -> None: ...

    def allow(self, name: str, rule: Rule) -> None: ...

    def change_level(self, name: str, rule: Rule) -> None:
        """Give a client that is admitted the rule's level, and keep its other options."""

    def deny(self, name: str, rule: Rule) -> None: ...

    def write_access(self, name: str) -> Settings:
        """Return what `freeze` would take away. Store that first, since `thaw` needs it."""

    def freeze(self, name: str) -> None:
        """Make an export read-only for every client, also for those that no rule names."""

    def thaw(self, name: str, write_access: Settings, denied: Sequence[Rule] = ()) -> None:
        """Undo `freeze`, but not for the rules that have been denied since."""


def network_of(text: str) -> IPv4Network | IPv6Network | None:
    """Read an address, or a network with a prefix length or a mask. None for any other text."""
    try:
        return None if "%" in text else ip_network(text, strict=False)
    except ValueError:
        return None


def ip_rule(network: IPv4Network | IPv6Network, level: str) -> Rule:
    return Rule("ip", shortest(network), level)


def follow_change(recorded: Settings, before: Settings, after: Settings) -> Settings:
    """Add Skerry's own change to recorded settings. An administrator's edit stays a difference."""
    changed = {key for key in {*before, *after} if before.get(key) != after.get(key)}
    kept = {key: value for key, value in recorded.items() if key not in changed}
    return kept | {key: after[key] for key in after if key in changed}


def export_drift(recorded: Settings, export: ForeignExport | None) -> Iterable[str]:
    return drift(recorded, export.settings) if export else ["all of it was removed"]


def drift(recorded: Settings, present: Settings) -> Iterator[str]:
    """Say how an export differs from what Skerry left."""
    for key in sorted({*recorded, *present}):
        if key not in present:
            yield f"{key} was removed"
        elif key not in recorded:
            yield f"{key} was added, as '{present[key]}'"
        elif recorded[key] != present[key]:
            yield f"{key} was changed from '{recorded[key]}' to '{present[key]}'"
