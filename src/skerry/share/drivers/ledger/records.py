"""The ledger's records: one for each share server, with an entry for each share and snapshot.

These are stored as JSON. Where a field has a `name`, that is the key which a release stored.
"""

import re
import secrets
import uuid
from collections.abc import Iterable, Iterator

from msgspec import Struct, field, structs

from skerry.core.errors import DriverError, Refusal
from skerry.core.inventory import Item
from skerry.host.interfaces import Interface
from skerry.share.drivers.export_locations import export_path_of
from skerry.share.drivers.joining import ACTIVE_DIRECTORY, KERBEROS
from skerry.share.drivers.protocol import (
    DATA,
    LINK,
    REPLICATION,
    SIZE_ENFORCED,
    ExportInfo,
    FoundShare,
    Granted,
    Rule,
    ServerInfo,
    Share,
    Snapshot,
)

# The directories at the top of each file system.
SHARES, SNAPSHOTS, LINKS = "shares", "skerry-snapshots", "skerry-checkpoints"

_IDS_PER_OUTLINE = 100

# Such a name is safe in a path and in the configuration of either daemon. SMB allows 80 characters.
_MOUNT_POINT_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,79}")
_SAMBAS_SECTIONS = ("global", "globals", "homes", "printers")

_LACKED_BY_DIRECTORIES = (
    *("snapshot_support", "create_share_from_snapshot_support", "revert_to_snapshot_support"),
    *("mount_snapshot_support", REPLICATION, SIZE_ENFORCED),
)

_ACCESS_TYPES = {"NFS": ("ip",), "CIFS": ("ip", "user")}


class SubvolumePath(Struct, frozen=True):
    """Where the files of a share or a snapshot are."""

    disk: str  # The file system: for Skerry's own, as `pool_of_disk` reads it, or else its UUID.
    path: str  # From the top of that file system.
    # If that is not btrfs, so that Skerry does not mount it: the files' path on this machine.
    mounted_at: str = ""

    @classmethod
    def of_share(cls, pool: str, name: str) -> "SubvolumePath":
        return cls(pool, f"{SHARES}/{name}")


class Entry(Struct, kw_only=True, omit_defaults=True):
    """A share or a snapshot. Default values are not stored, and so must never change."""

    name: str  # What clients ask for: the NFS path without its first slash, or the CIFS share.
    owner_id: str | None  # None while it is not managed.
    protocol: str
    subvolume: SubvolumePath = field(name="place")
    size_gib: int
    parent_name: str | None = field(name="share", default=None)  # For a snapshot, its share's.
    exported: bool = True
    export_id: int = 0  # It is part of every NFS file handle, so it must not change.
    # If an administrator wrote the export and not Skerry, the directory that it names.
    foreign_directory: str | None = field(name="served_at", default=None)
    rules: list[Rule] = []
    # By a rule's address, the other parameters that the administrator had set for those clients.
    client_options: dict[str, dict[str, str]] = {}
    other_clients: list[str] = []  # Those that no rule can express, as they were last seen.
    is_directory: bool = False  # It was adopted, and is a plain directory instead of a subvolume.
    read_only: bool = False  # No client may write, whatever the rules say.
    links: list[str] = []  # The names under which it has checkpoints, one for each other instance.
    # For a secondary replica, the checkpoint that it exports, or "" if there is none yet. None
    # means that it is not a secondary, and so may have writes of its own.
    exported_checkpoint: str | None = field(name="shown", default=None)

    @property
    def enforced(self) -> list[Rule]:
        """The rules as they apply: read-only for a snapshot, a secondary or a frozen share."""
        if self.read_only or self.parent_name:
            return [Rule(rule.kind, rule.to, "ro") for rule in self.rules]
        return self.rules

    @property
    def label(self) -> str:
        return f"export /{self.name}" if self.protocol == "NFS" else f"SMB share {self.name}"

    @property
    def lacks(self) -> tuple[str, ...]:
        return _LACKED_BY_DIRECTORIES if self.is_directory else ()

    def is_snapshot_of(self, share: "Entry") -> bool:
        """An administrator may have given one name to an NFS export and to an SMB share."""
        return (self.parent_name, self.protocol) == (share.name, share.protocol)

    def require_subvolume(self) -> None:
        if self.is_directory:
            raise Refusal("The share is a plain directory, so it can have no snapshots.")


class Membership(Struct, frozen=True):
    """What cannot change about a security service that a server uses. LDAP has neither field."""

    realm: str = ""  # In lower case.
    ou: str | None = None


class SambaRecord(Struct, kw_only=True):
    """A Samba that an administrator started, as it was last seen."""

    commands: list[list[str]]  # Those of its daemons, with smbd's last.
    mounts: dict[str, str]  # By mount point, the source of each that only it had. "" for a tmpfs.
    files: list[str]  # Its configuration and its state on this machine, the main file first.
    directories: dict[str, str]  # By the name of each share of the administrator's.
    places: dict[str, SubvolumePath | None]  # By directory. None if out of reach.
    domain: str | None


class ServerRecord(Struct, kw_only=True):
    """A share server. What is called foreign was set up by an administrator, not by Skerry."""

    identifier: str
    owner_id: str | None  # None while it is not managed.
    namespace: str
    interface: Interface
    further_interfaces: list[Interface] = []  # One for each subnet after the first.
    entries: list[Entry] = []
    passwords: dict[str, str] = {}  # By user name in lower case. Samba has one for each name.
    last_export_id: int = 0
    security_services: list[str] = []  # The types that its daemons' configurations show.
    memberships: dict[str, Membership] = {}  # By type, the security services that Skerry joined.
    foreign_disks: dict[str, str] = {}  # By UUID, what to give `mount` for each file system.
    foreign_exports: dict[str, SubvolumePath | None] = {}  # By directory. None if out of reach.
    foreign_samba: SambaRecord | None = None
    first_key: str | None = None  # The key that it had before its first migration.
    is_suspended: bool = False  # It is one end of a migration, and its disks must not be mounted.
    # Only in an outline: by its mount point name, the path of each share that was given one.
    named_shares: dict[str, str] = {}

    @property
    def key(self) -> str:
        return key_of(self.identifier)

    @property
    def lasting_key(self) -> str:
        """What its clients and its domain know it by, which a migration must not change."""
        return self.first_key or self.key

    @property
    def interfaces(self) -> list[Interface]:
        return [self.interface, *self.further_interfaces]

    @property
    def ips(self) -> list[str]:
        return [ip for interface in self.interfaces for ip in interface.ips]

    @property
    def host_name(self) -> str:
        """Its name in a domain or a realm. Windows allows 15 characters."""
        return "sk-" + self.lasting_key.replace("-", "")[:12]

    @property
    def windows_domain(self) -> str | None:
        return self.realm_of(ACTIVE_DIRECTORY)

    def realm_of(self, kind: str) -> str | None:
        return self.memberships[kind].realm if kind in self.memberships else None

    def set_membership(self, kind: str, membership: Membership | None) -> None:
        if membership:
            self.memberships[kind] = membership
        else:
            self.memberships.pop(kind, None)
            self.security_services = [each for each in self.security_services if each != kind]

    @property
    def outline(self) -> "ServerRecord":
        """The record without its entries, of which a copy is kept to rebuild the ledger from.

        The last export id is rounded up, so that the copy seldom has to be written.
        """
        last = -(-self.last_export_id // _IDS_PER_OUTLINE) * _IDS_PER_OUTLINE
        own = (each for each in self.entries if not (each.parent_name or each.foreign_directory))
        named = {e.name: e.subvolume.path for e in own if e.subvolume.path != f"{SHARES}/{e.name}"}
        return structs.replace(
            self, entries=[], passwords={}, last_export_id=last, named_shares=named
        )

    def is_foreign(self, place: SubvolumePath) -> bool:
        return bool(place.mounted_at) or place.disk in self.foreign_disks

    def foreign_places(self, protocol: str) -> dict[str, SubvolumePath | None]:
        """Return by directory where the administrator's exports have their data."""
        if protocol == "NFS":
            return self.foreign_exports
        return self.foreign_samba.places if self.foreign_samba else {}

    def find(self, owner_id: str) -> Entry | None:
        return next((entry for entry in self.entries if entry.owner_id == owner_id), None)

    def owned_by(self, owner_id: str) -> "list[ServerRecord | Entry]":
        owned: list[ServerRecord | Entry] = [self, *self.entries]
        return [each for each in owned if each.owner_id == owner_id]

    def get(self, owner_id: str) -> Entry:
        if (entry := self.find(owner_id)) is None:
            raise DriverError(f"The back end has no data for {owner_id}.")
        return entry

    def add_share(self, share: Share) -> Entry:
        directory = f"share-{share.id}"
        if share.mount_point_name is not None and not self.find(share.id):
            require_free_name(share.mount_point_name, (each.name for each in self.entries))
        subvolume = SubvolumePath.of_share(share.pool, directory)
        return self._add(share.mount_point_name or directory, share.id, share, subvolume)

    def remove(self, entry: Entry) -> None:
        self.entries.remove(entry)
        alike = (each for each in self.entries if each.protocol == entry.protocol)
        if not any(each.foreign_directory == entry.foreign_directory for each in alike):
            self.foreign_places(entry.protocol).pop(entry.foreign_directory or "", None)

    def add_replica(self, share: Share, link: str) -> Entry:
        if (entry := self.find(share.id)) is None:
            entry = self.add_share(share)
            entry.exported, entry.read_only, entry.exported_checkpoint = False, True, ""
        entry.links = sorted({*entry.links, link})
        return entry

    def add_snapshot(self, snapshot: Snapshot, path: str | None = None) -> Entry:
        name, parent = f"snapshot-{snapshot.id}", self.get(snapshot.share.id)
        parent.require_subvolume()
        subvolume = SubvolumePath(parent.subvolume.disk, path or f"{SNAPSHOTS}/{name}")
        entry = self._add(name, snapshot.id, snapshot.share, subvolume)
        entry.parent_name, entry.exported = parent.name, snapshot.mountable
        return entry

    def snapshots_of(self, share: Entry) -> list[Entry]:
        return [entry for entry in self.entries if entry.is_snapshot_of(share)]

    def share_at(self, export_path: str, protocol: str) -> Entry | None:
        name = self.name_in(export_path, protocol)
        shares = [e for e in self.entries if e.protocol == protocol and not e.parent_name]
        if protocol == "CIFS":
            return next((each for each in shares if each.name.lower() == name.lower()), None)
        return next((each for each in shares if each.name == name), None)

    def name_in(self, export_path: str, protocol: str) -> str:
        """Return the name of the entry that an export path of this server leads to."""
        for host in self._hosts(protocol):
            if export_path.startswith(start := export_path_of(host, protocol, "")):
                return export_path.removeprefix(start).rstrip("/\\")
        example = export_path_of(self.interface.ips[0], protocol, "NAME")
        raise DriverError(f"'{export_path}' is not of the form {example}, for this share server.")

    def set_rule(
        self, entry: Entry, rule: Rule, *, allowed: bool, password: str | None = None
    ) -> None:
        """Set or remove a rule. A new user gets `password`, or a random one, for all shares."""
        if allowed and rule.kind not in (kinds := _ACCESS_TYPES[entry.protocol]):
            raise DriverError(f"{entry.protocol} admits by {' or '.join(kinds)}, not {rule.kind}.")
        if allowed and rule.kind == "user" and re.search(r"^[@& ]| $|[%\x00-\x1f]", rule.to):
            raise DriverError(f"Samba cannot have a user named '{rule.to}'.")
        kept = [each for each in entry.rules if not (allowed and each.is_other_level_of(rule))]
        entry.rules = [each for each in kept if each != rule] + [rule] * allowed
        users = {r.to.lower() for each in self.entries for r in each.rules if r.kind == "user"}
        password = password or secrets.token_hex(12)
        if not (self.windows_domain or self.foreign_samba):  # Their users have their own.
            self.passwords = {user: self.passwords.get(user, password) for user in users}

    def granted(self, rule: Rule) -> Granted:
        return Granted(rule, self.passwords.get(rule.to.lower()) if rule.kind == "user" else None)

    def as_export_info(self, entry: Entry) -> ExportInfo:
        hosts = self._hosts(entry.protocol) if entry.exported else []
        paths = [export_path_of(host, entry.protocol, entry.name) for host in hosts]
        access = [*map(self.granted, entry.rules)]
        return ExportInfo(
            paths, entry.subvolume.path, entry.size_gib, access, entry.other_clients, entry.lacks
        )

    def as_server_info(self, *, running: bool) -> ServerInfo:
        details = {"namespace": self.namespace, "addresses": ",".join(self.ips)}
        namespace = self.namespace if running else None
        domain = self.foreign_samba.domain if self.foreign_samba else self.windows_domain
        kinds = {*self.security_services, *self.memberships, *[ACTIVE_DIRECTORY] * bool(domain)}
        return ServerInfo(details, self.ips, sorted(kinds), namespace, domain)

    def as_found_share(self, share: Entry) -> FoundShare:
        snapshots = [each.subvolume.path for each in self.snapshots_of(share) if not each.owner_id]
        path = self.as_export_info(share).export_paths[0]
        return FoundShare(
            path,
            share.protocol,
            snapshots,
            self._pool_of(share),
            share.owner_id,
            rules=share.rules,
            other_clients=share.other_clients,
            lacks=share.lacks,
        )

    def take_share(self, entry: Entry, share: Share) -> None:
        if (pool := self._pool_of(entry)) not in (None, share.pool):
            raise DriverError(f"The share is in {pool}, and not in {share.pool}.")
        set_owner(entry, share.id, "share")

    def require_empty(self) -> None:
        if self.entries:
            raise unmanaged_data_refusal([entry.name for entry in self.entries])

    def require_no_snapshots(self, share: Entry) -> None:
        """Refuse to delete a share that has unmanaged snapshots.

        Without their share, they could never be managed again or deleted.
        """
        if left := [entry.subvolume.path for entry in self.snapshots_of(share)]:
            raise Refusal(f"The share still has snapshots on the back end: {', '.join(left)}.")

    def items(self, entry: Entry) -> Iterator[Item]:
        """Yield an entry's items for the inventory."""
        if entry.owner_id is None:
            kind = "snapshot" if entry.parent_name else "share"
            yield Item(self.identifier, f"{kind} {entry.name}", foreign=True)
        else:
            yield Item(entry.owner_id, DATA)
            yield from (Item(link, LINK) for link in entry.links)
            yield from (Item(entry.owner_id, rule.item) for rule in entry.rules)

    def _hosts(self, protocol: str) -> list[str]:
        """Return what clients call the server. A ticket is for a name, and NFS then needs one."""
        ips = self.ips
        if protocol == "NFS" and (realm := self.realm_of(KERBEROS)):
            return [f"{self.host_name}.{realm}", *ips]
        if protocol == "CIFS" and self.windows_domain:
            return [*ips, f"{self.host_name}.{self.windows_domain}"]
        return ips

    def _pool_of(self, entry: Entry) -> str | None:
        return None if self.is_foreign(entry.subvolume) else pool_of_disk(entry.subvolume.disk)

    def _add(self, name: str, owner_id: str, share: Share, subvolume: SubvolumePath) -> Entry:
        if (entry := self.find(owner_id)) is None:
            entry = Entry(
                name=name,
                owner_id=owner_id,
                protocol=share.protocol,
                subvolume=subvolume,
                size_gib=share.size_gib,
            )
            self.entries.append(entry)
        return entry


def key_of(identifier: str) -> str:
    """Return the name of a server's files, since a managed server's identifier can be any text."""
    if re.fullmatch(r"[0-9a-f-]{36}", identifier):
        return identifier
    return str(uuid.uuid5(uuid.NAMESPACE_OID, identifier))


def pool_of_disk(disk: str) -> str:
    """A disk has its pool's name. One that a migration brought from another pool is POOL+TAG."""
    return disk.partition("+")[0]


def require_free_name(name: str, taken: Iterable[str]) -> None:
    """Refuse a mount point name that is malformed, or that would hide an export of the server.

    Case does not count, because SMB ignores it.
    """
    if not _MOUNT_POINT_NAME.fullmatch(name) or name.lower() in _SAMBAS_SECTIONS:
        raise Refusal(
            f"A share cannot have the mount point name '{name}'. A name has up to 80 letters, "
            "digits, dots, dashes and underscores, and is not one that Samba reserves."
        )
    if any(each.partition("/")[0].lower() == name.lower() for each in taken):
        raise Refusal(f"The share server already has an export named '{name}'.")


def set_owner(owned: ServerRecord | Entry, owner_id: str, noun: str) -> None:
    if owned.owner_id not in (None, owner_id):
        raise DriverError(f"This {noun} is already managed.")
    owned.owner_id = owner_id


def unmanaged_data_refusal(names: list[str]) -> Refusal:
    return Refusal(
        f"The share server holds data that is not managed: {', '.join(sorted(names))}. "
        "Manage and delete that first, or unmanage the server."
    )
