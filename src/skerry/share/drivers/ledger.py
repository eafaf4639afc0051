"""What the built-in drivers remember of each share server, managed or released."""

import re
import secrets
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from pathlib import Path

from msgspec import Struct, json, structs

from skerry.core import files
from skerry.core.errors import DriverError, Refusal
from skerry.core.fields import MAX_INTEGER
from skerry.core.inventory import Item
from skerry.core.json_store import JsonStore
from skerry.host.file_locks import file_lock
from skerry.host.interfaces import Interface
from skerry.share.drivers.ledger_file import LedgerFile
from skerry.share.drivers.protocol import (
    DATA,
    LINK,
    FoundShare,
    Granted,
    Hosting,
    Rule,
    Served,
    Server,
    Share,
    Snapshot,
)

CAPABILITIES = {
    "storage_protocol": "NFS_CIFS",
    "snapshot_support": True,
    "create_share_from_snapshot_support": True,
    "revert_to_snapshot_support": True,
    "mount_snapshot_support": True,
    "consistent_snapshot_support": "pool",
    "thin_provisioning": True,
    "ipv4_support": True,
    "ipv6_support": True,
    "qos": False,
}
# Directories at the top of a file system.
SHARES, SNAPSHOTS, LINKS = "shares", "skerry-snapshots", "skerry-checkpoints"

_IDS_PER_OUTLINE = 100
_RULE_KINDS = {"NFS": ("ip",), "CIFS": ("ip", "user")}


class Place(Struct, frozen=True):
    disk: str
    path: str  # From the top of that file system.

    @classmethod
    def of_share(cls, pool: str, name: str) -> "Place":
        return cls(pool, f"{SHARES}/{name}")


class Entry(Struct, kw_only=True, omit_defaults=True):
    """A share or a snapshot. Defaults are not stored, and so must never change."""

    name: str  # What clients ask for: the NFS path without its first slash, or the CIFS share.
    owner_id: str | None  # None while it is not managed.
    protocol: str
    place: Place
    size_gib: int
    share: str | None = None  # For a snapshot, its share's name.
    exported: bool = True
    export_id: int = 0  # NFS file handles hold it.
    served_at: str | None = None  # The directory that an administrator's own export names.
    rules: list[Rule] = []
    client_options: dict[str, dict[str, str]] = {}  # What else the administrator gave a client.
    read_only: bool = False  # Whatever its rules say.
    links: list[str] = []  # Those under which it has checkpoints.
    shown: str | None = None  # For a secondary, the checkpoint that it exports, or "" for none.

    @property
    def enforced(self) -> list[Rule]:
        if self.read_only or self.share:
            return [Rule(rule.kind, rule.to, "ro") for rule in self.rules]
        return self.rules


class Record(Struct, kw_only=True):
    identifier: str
    owner_id: str | None  # None while it is not managed.
    namespace: str
    interface: Interface
    entries: list[Entry] = []
    passwords: dict[str, str] = {}  # By user name in lower case. Samba has one for each name.
    last_export_id: int = 0
    security_services: list[str] = []
    foreign_disks: dict[str, str] = {}  # An administrator's file systems, as `mount` takes them.
    foreign_exports: dict[str, Place | None] = {}  # By directory. None if it is not on btrfs.

    @property
    def key(self) -> str:
        return key_of(self.identifier)

    @property
    def outline(self) -> "Record":
        """The last export id is rounded up, so that this seldom changes."""
        last = -(-self.last_export_id // _IDS_PER_OUTLINE) * _IDS_PER_OUTLINE
        return structs.replace(self, entries=[], passwords={}, last_export_id=last)

    def find(self, owner_id: str) -> Entry | None:
        return next((entry for entry in self.entries if entry.owner_id == owner_id), None)

    def owned_by(self, owner_id: str) -> "list[Record | Entry]":
        things: list[Record | Entry] = [self, *self.entries]
        return [each for each in things if each.owner_id == owner_id]

    def get(self, owner_id: str) -> Entry:
        if (entry := self.find(owner_id)) is None:
            raise DriverError(f"The back end has no data for {owner_id}.")
        return entry

    def add_share(self, share: Share) -> Entry:
        name = f"share-{share.id}"
        return self._add(name, share.id, share, Place.of_share(share.pool, name))

    def add_replica(self, share: Share, link: str) -> Entry:
        if (entry := self.find(share.id)) is None:
            entry = self.add_share(share)
            entry.exported, entry.read_only, entry.shown = False, True, ""
        entry.links = sorted({*entry.links, link})
        return entry

    def add_snapshot(self, snapshot: Snapshot, path: str | None = None) -> Entry:
        name, parent = f"snapshot-{snapshot.id}", self.get(snapshot.share.id)
        place = Place(parent.place.disk, path or f"{SNAPSHOTS}/{name}")
        entry = self._add(name, snapshot.id, snapshot.share, place)
        entry.share, entry.exported = parent.name, snapshot.mountable
        return entry

    def snapshots_of(self, share: Entry) -> list[Entry]:
        return [entry for entry in self.entries if entry.share == share.name]

    def share_at(self, export_path: str, protocol: str) -> Entry | None:
        name = self.name_in(export_path, protocol)
        shares = (entry for entry in self.entries if not entry.share)
        return next((e for e in shares if (e.name, e.protocol) == (name, protocol)), None)

    def name_in(self, export_path: str, protocol: str) -> str:
        for ip in self.interface.ips:
            if export_path.startswith(start := export_path_of(ip, protocol, "")):
                return export_path.removeprefix(start).rstrip("/\\")
        example = export_path_of(self.interface.ips[0], protocol, "NAME")
        raise DriverError(f"'{export_path}' is not of the form {example}, for this share server.")

    def set_rule(
        self, entry: Entry, rule: Rule, *, allowed: bool, password: str | None = None
    ) -> None:
        if allowed and rule.kind not in (kinds := _RULE_KINDS[entry.protocol]):
            raise DriverError(f"{entry.protocol} admits by {' or '.join(kinds)}, not {rule.kind}.")
        if allowed and rule.kind == "user" and re.search(r"^[@& ]| $|[%\x00-\x1f]", rule.to):
            raise DriverError(f"Samba cannot have a user named '{rule.to}'.")
        entry.rules = [each for each in entry.rules if each != rule] + [rule] * allowed
        users = {r.to.lower() for each in self.entries for r in each.rules if r.kind == "user"}
        password = password or secrets.token_hex(12)
        self.passwords = {user: self.passwords.get(user, password) for user in users}

    def granted(self, rule: Rule) -> Granted:
        return Granted(rule, self.passwords[rule.to.lower()] if rule.kind == "user" else None)

    def served(self, entry: Entry) -> Served:
        ips = self.interface.ips if entry.exported else []
        paths = [export_path_of(ip, entry.protocol, entry.name) for ip in ips]
        return Served(paths, entry.place.path, entry.size_gib, [*map(self.granted, entry.rules)])

    def hosting(self, *, running: bool) -> Hosting:
        details = {"namespace": self.namespace, "addresses": ",".join(self.interface.ips)}
        namespace = self.namespace if running else None
        return Hosting(details, self.interface.ips, self.security_services, namespace)

    def found(self, share: Entry) -> FoundShare:
        snapshots = [each.place.path for each in self.snapshots_of(share) if not each.owner_id]
        path = self.served(share).export_paths[0]
        return FoundShare(path, share.protocol, snapshots, self._pool_of(share), share.owner_id)

    def take_share(self, entry: Entry, share: Share) -> None:
        if self._pool_of(entry) not in (None, share.pool):
            raise DriverError(f"The share is in {entry.place.disk}, and not in {share.pool}.")
        take(entry, share.id, "share")

    def require_empty(self) -> None:
        if self.entries:
            raise unknown_data([entry.name for entry in self.entries])

    def require_no_snapshots(self, share: Entry) -> None:
        """Without its share, a released snapshot could never be managed again, or deleted."""
        if left := [entry.place.path for entry in self.snapshots_of(share)]:
            raise Refusal(f"The share still has snapshots on the back end: {', '.join(left)}.")

    def items(self, entry: Entry) -> Iterator[Item]:
        if entry.owner_id is None:
            kind = "snapshot" if entry.share else "share"
            yield Item(self.identifier, f"{kind} {entry.name}", foreign=True)
        else:
            yield Item(entry.owner_id, DATA)
            yield from (Item(link, LINK) for link in entry.links)
            yield from (Item(entry.owner_id, rule.item) for rule in entry.rules)

    def _pool_of(self, entry: Entry) -> str | None:
        return None if entry.place.disk in self.foreign_disks else entry.place.disk

    def _add(self, name: str, owner_id: str, share: Share, place: Place) -> Entry:
        if (entry := self.find(owner_id)) is None:
            entry = Entry(
                name=name,
                owner_id=owner_id,
                protocol=share.protocol,
                place=place,
                size_gib=share.size_gib,
            )
            self.entries.append(entry)
        return entry


class ServerLocks:
    """A lock for each server, which also excludes other processes, such as `skerry check`."""

    def __init__(self, directory: Path, is_known: Callable[[str], bool]) -> None:
        self._directory = directory
        self._is_known = is_known

    def hold(self, identifier: str) -> AbstractContextManager[None]:
        key = key_of(identifier)
        return file_lock(self._directory / key, keep=partial(self._is_known, key))

    def names(self) -> list[str]:
        return [path.name for path in files.children(self._directory)]


class Ledger:
    """Each record's outline, which is all but its entries, has a copy to rebuild it from."""

    def __init__(self, directory: Path) -> None:
        self._outlines = JsonStore(directory / "outlines", Record)
        self.file = LedgerFile(directory, Record, self._outlines.names)
        self.locks = ServerLocks(directory / "locks", self._outlines.has)

    def find(self, identifier: str) -> Record | None:
        return self.file.get(key_of(identifier))

    def all(self) -> list[Record]:
        return self.file.all()

    def save(self, record: Record) -> None:
        self.file.provide()  # An outline says that there has been one.
        self.keep_outline(record)
        self.file.put(record.key, record)

    def discard(self, record: Record) -> None:
        self._outlines.discard(record.key)
        self.file.discard(record.key)

    def outlines(self) -> dict[str, Record]:
        return dict(self._outlines.items())

    def keep_outline(self, record: Record) -> None:
        if not self.has_outline(record):
            self._outlines.put(record.key, record.outline)

    def has_outline(self, record: Record) -> bool:
        return json.encode(self._outlines.get(record.key)) == json.encode(record.outline)

    @contextmanager
    def held_whole(self) -> Iterator[None]:
        with ExitStack() as stack:
            for key in self.locks.names():
                stack.enter_context(self.locks.hold(key))
            stack.enter_context(self.file.locked())
            yield

    @contextmanager
    def maybe(self, server: Server | None) -> Iterator[Record | None]:
        """Hold a server's record, if it is this server's. A failed manage shares its identifier."""
        assert server, "a local driver is always given a server"
        with self.locks.hold(server.identifier):
            record = self.find(server.identifier)
            yield record if record and record.owner_id == server.id else None

    @contextmanager
    def hold(self, server: Server | None) -> Iterator[Record]:
        with self.maybe(server) as record:
            if record is None:
                raise DriverError("The back end has no such share server.")
            yield record

    def access(self, owner_id: str, server: Server | None) -> Sequence[Granted] | None:
        with self.maybe(server) as record:
            if record and (entry := record.find(owner_id)) and entry.exported:
                return record.served(entry).access
        return None

    def demote(self, snapshot: Snapshot, server: Server | None) -> Served | None:
        """Mark a snapshot's share a secondary, and return the snapshot if it has been taken."""
        with self.hold(server) as record:
            share = record.get(snapshot.share.id)
            share.read_only, share.shown = True, share.shown or ""
            self.save(record)
            return record.served(entry) if (entry := record.find(snapshot.id)) else None

    def disown(self, owner_id: str) -> None:
        for identifier in [each.identifier for each in self.all() if each.owned_by(owner_id)]:
            with self.locks.hold(identifier):
                if record := self.find(identifier):
                    for thing in record.owned_by(owner_id):
                        thing.owner_id = None
                    self.save(record)

    def release(self, owner_id: str, server: Server | None) -> None:
        with self.maybe(server) as record:
            if record and (entry := record.find(owner_id)):
                entry.owner_id = None
                self.save(record)


def key_of(identifier: str) -> str:
    """Name a server's files. An adopted one's identifier may be any text."""
    if re.fullmatch(r"[0-9a-f-]{36}", identifier):
        return identifier
    return str(uuid.uuid5(uuid.NAMESPACE_OID, identifier))


def export_path_of(ip: str, protocol: str, name: str) -> str:
    if protocol == "CIFS":
        return f"\\\\{ip}\\{name}"
    return f"[{ip}]:/{name}" if ":" in ip else f"{ip}:/{name}"


def take(thing: Record | Entry, owner_id: str, noun: str) -> None:
    if thing.owner_id not in (None, owner_id):
        raise DriverError(f"This {noun} is already managed.")
    thing.owner_id = owner_id


def size_option(options: Mapping[str, str]) -> int | None:
    """Read the one driver option that the built-in drivers have."""
    if (text := options.get("size")) is None:
        return None
    if not (text.isascii() and text.isdigit() and 1 <= int(text) <= MAX_INTEGER):
        raise DriverError(f"The driver option 'size' must be a number of GiB, not '{text}'.")
    return int(text)


def refuse_security_services(kinds: Sequence[str]) -> None:
    if kinds:
        raise DriverError(
            f"The share network has a security service ({', '.join(kinds)}), and this back end "
            "joins no directory service. Use a share network without one."
        )


def unknown_data(names: list[str]) -> Refusal:
    return Refusal(
        f"The share server holds data that is not managed: {', '.join(sorted(names))}. "
        "Manage and delete that first, or unmanage the server."
    )


def no_such(noun: str, reference: str) -> DriverError:
    return DriverError(f"The back end has no {noun} '{reference}'.")
