"""What a share driver does. Every call is safe to repeat, and raises `DriverError` to fail."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from msgspec import Struct

from skerry.core.backend import when_gone
from skerry.core.errors import Refusal
from skerry.host.interfaces import Interface
from skerry.host.machine import Machine
from skerry.storage.driver import StorageDriver

# The kinds of item that a driver's inventory has. Each access rule is an item too: `Rule.item`.
SERVER, RUNNING_SERVER, DATA, LINK = "share server", "running share server", "data", "checkpoints"

# Capabilities that are not features of a share type, and that a managed share may lack as well.
SIZE_ENFORCED, REPLICATION = "size_enforced", "replication_type"
# A driver whose servers can only be adopted has this capability as false.
BUILDS_SERVERS = "builds_share_servers"
# With this capability, `allow` replaces the same client's rule at the other level, with no gap.
REPLACES_RULES = "replaces_access_rules"
# The obstacle of an export such as Samba's [homes]. It is no fault, and nobody need mend it.
PER_USER = "It serves a different directory to each user."

# The export paths of each share and snapshot of a server, by its id.
ExportPaths = Mapping[str, Sequence[str]]


class DriverSetup(NamedTuple):
    """What a driver's entry point is called with."""

    backend: str
    directory: Path  # For the driver's own files.
    machine: Machine
    capacity_gib: int | None
    options: Mapping[str, str]
    pools: Sequence[str] = ()
    handles_servers: bool = False


class Server(NamedTuple):
    """A share server, as a driver is told of it."""

    id: str
    identifier: str  # The back end's name for it. It is the id, unless the server was adopted.


class Share(NamedTuple):
    """One instance of a share. Its id is the instance's, and not the one that users see."""

    id: str
    pool: str
    protocol: str  # "NFS" or "CIFS".
    size_gib: int
    mount_point_name: str | None = None  # What clients ask for. By default the driver chooses.


class Snapshot(NamedTuple):
    """A snapshot's copy on one instance of its share. A `mountable` one is exported."""

    id: str
    share: Share
    mountable: bool
    taken_at: int | None = None  # In seconds since 1970. A copy is made later than that.


class Source(NamedTuple):
    """A state of a share that no longer changes, from which a driver copies data."""

    path: Path
    base: Path | None = None  # An earlier state that the reader has, so only changes are sent.
    # The address of the node that has it, for `Machine.sender`. None if that is the reader's node.
    address: str | None = None


class Rule(Struct, frozen=True):
    """An access rule: whom it admits, and at which level."""

    kind: str  # "ip", "user", or one that the driver may refuse.
    to: str  # For "ip", an address or a network in its shortest form.
    level: str  # "rw" or "ro".

    def is_other_level_of(self, other: "Rule") -> bool:
        return (self.kind, self.to) == (other.kind, other.to) and self.level != other.level

    @property
    def item(self) -> str:
        """The rule as an item of the inventory."""
        return f"{self.level} access for {self.kind} {self.to}"


class Granted(NamedTuple):
    """An access rule, with the key that its client signs in with."""

    rule: Rule
    key: str | None  # The password, for a user.


class ExportInfo(NamedTuple):
    """A share or a snapshot as the back end reports it."""

    export_paths: Sequence[str]
    location: str  # The back end's own name for the data.
    size_gib: int
    access: Sequence[Granted] = ()
    # The clients that no rule can express, such as "*.example.org (rw)". They are never dropped.
    other_clients: Sequence[str] = ()
    # The capabilities that a managed share has not, such as "snapshot_support", whatever its pool.
    lacks: Sequence[str] = ()


class ServerInfo(NamedTuple):
    """A share server as the back end reports it."""

    details: Mapping[str, str]
    addresses: Sequence[str]
    security_services: Sequence[str] = ()  # Their types, such as "kerberos".
    namespace: str | None = None  # Its network namespace, while it runs in one on this machine.
    domain: str | None = None  # The Active Directory realm that it has joined, in lower case.


class FoundShare(Struct, frozen=True):
    """A share that `examine_server` has found, managed or not."""

    export_path: str
    protocol: str
    snapshots: Sequence[str]  # The locations of those that are not managed.
    pool: str | None = None  # None if it may be counted in any.
    owner_id: str | None = None  # The id that it is managed under.
    obstacle: str | None = None  # Why it cannot be managed.
    rules: Sequence[Rule] = ()
    other_clients: Sequence[str] = ()  # This and the next are as in `ExportInfo`.
    lacks: Sequence[str] = ()


class WouldLoseData(Refusal):
    """A share holds more than the size that was asked for."""


class ShareDriver(StorageDriver, Protocol):
    """What every driver implements. It remembers what each id stands for on its back end.

    `server` is None only on a back end without share servers whose driver is not `local`.
    """

    @property
    def local(self) -> bool:
        """Whether it serves from this machine. If so, every share is given a server."""

    @when_gone(None)
    def namespace(self, server: Server) -> str | None:
        """Name the network namespace that Skerry must give an eth0 before the server starts."""

    def create_server(
        self, server: Server, interface: Interface, security_services: Sequence[str]
    ) -> ServerInfo: ...

    def is_serving(self, server: Server) -> bool:
        """Return whether a server runs. If not, `start_server` follows.

        Skerry asks this every few seconds.
        """

    def start_server(self, server: Server) -> None:
        """Bring every export back as it was, without disturbing those that are still served."""

    def stop_server(self, server: Server) -> None:
        """Stop all of a server's processes on this machine, and keep its data."""

    @when_gone(None)
    def require_deletable(self, server: Server) -> None:
        """Refuse if the server holds any data."""

    @when_gone(None)
    def delete_server(self, server: Server) -> None: ...

    def create_share(
        self, share: Share, source: Source | None, server: Server | None
    ) -> ExportInfo:
        """Create and export a share, empty or as a copy of `source`.

        The path of `source` is one that `snapshot_source` returned, on any back end that has this
        driver.
        """

    @when_gone(None)
    def delete_share(self, share: Share, server: Server | None) -> None:
        """Remove a share, or what a failed `create_share` left of it."""

    def resize_share(self, share: Share, server: Server | None) -> None:
        """Enforce the share's size, or raise `WouldLoseData` and change nothing."""

    def create_snapshot(self, snapshot: Snapshot, server: Server | None) -> ExportInfo: ...

    @when_gone(None)
    def delete_snapshot(self, snapshot: Snapshot, server: Server | None) -> None: ...

    def snapshot_source(self, snapshot: Snapshot, server: Server | None) -> Path:
        """Return the path from which `create_share` can copy a snapshot."""

    def revert(self, snapshot: Snapshot, server: Server | None) -> None: ...

    def allow(self, target_id: str, wanted: Granted, server: Server | None) -> Granted:
        """Return once a share or a snapshot enforces the rule. A failure changes nothing.

        If `wanted` has a key, that is the password which the user already has on other shares. The
        driver may return a different one.
        """

    @when_gone(None)
    def deny(self, target_id: str, rule: Rule, server: Server | None) -> None:
        """Return once the clients that only this rule admitted have lost access."""
