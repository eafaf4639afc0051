"""Finding out what a share server holds, from its processes, mounts and configuration."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from skerry.core.errors import DriverError, Refusal
from skerry.host import btrfs, interfaces, namespaces, processes
from skerry.host.shell import printable
from skerry.share.drivers.btrfs import places
from skerry.share.drivers.btrfs.local_server import LocalBackend, LocalServer
from skerry.share.drivers.btrfs.nfs import client_blocks
from skerry.share.drivers.btrfs.nfs.configuration import Configuration, directory_of, id_of
from skerry.share.drivers.btrfs.nfs.ganesha import Ganesha
from skerry.share.drivers.btrfs.nfs.syntax import Block
from skerry.share.drivers.btrfs.smb import foreign_process
from skerry.share.drivers.btrfs.smb.adopted import AdoptedSamba
from skerry.share.drivers.common import not_found
from skerry.share.drivers.export_locations import export_path_of
from skerry.share.drivers.foreign import ForeignExport
from skerry.share.drivers.ledger.records import (
    Entry,
    ServerRecord,
    SubvolumePath,
    require_free_name,
)
from skerry.share.drivers.protocol import FoundShare, Share
from skerry.share.drivers.samba.files import fold

log = logging.getLogger(__name__)


def examine_server(
    backend: LocalBackend, existing: ServerRecord | None, identifier: str
) -> LocalServer:
    """Describe an unmanaged server, or a namespace that an administrator built, as it is now."""
    if existing is None and not (namespaces.is_valid(identifier) and namespaces.exists(identifier)):
        raise DriverError(
            f"The back end has no share server '{identifier}': it has released none with that "
            "identifier, and this machine has no network namespace of that name."
        )
    namespace = existing.namespace if existing else identifier
    interface = interfaces.read(namespace)
    record = existing or ServerRecord(
        identifier=identifier, owner_id=None, namespace=namespace, interface=interface
    )
    local = LocalServer(backend, record)
    if interface.addresses and not record.further_interfaces:  # Those are as Skerry left them.
        record.interface = interface
    elif existing is None:
        raise DriverError(f"The namespace {identifier} has no address.")
    has_nfs, has_smb = Ganesha(local).process, AdoptedSamba(local).process
    if not (existing or has_nfs or has_smb):
        raise DriverError(f"Neither Ganesha nor Samba runs in the namespace {identifier}.")
    if has_nfs and not (has_smb or record.owner_id or local.exports("CIFS")):
        record.foreign_samba = None  # Its administrator has retired it since the release.
    refresh_foreign_exports(local)
    return local


def refresh_foreign_exports(local: LocalServer) -> None:
    """Record where each foreign export has its data, so that it can be served after a reboot."""
    try:
        foreign_process.refresh(local)
    except DriverError as error:  # That is no reason to give up on its NFS exports.
        log.warning("The Samba of %s cannot be read: %s", local.record.identifier, error)
    _refresh_nfs_exports(local)


def _refresh_nfs_exports(local: LocalServer) -> None:
    ganesha, record = Ganesha(local), local.record
    if not (process := ganesha.process) or not (config := ganesha.configuration()):
        return
    exports = [each for each in config.candidates() if directory_of(each)]
    uses_kerberos = any("krb5" in kind for e in exports for kind in config.inherited(e, "SecType"))
    record.security_services = ["kerberos"] if uses_kerberos else []
    directories = filter(None, map(directory_of, exports))
    foreign = [each for each in directories if not each.is_relative_to(local.directory)]
    view = places.View(local, process.pid)
    record.foreign_exports = view.places_of(foreign, record.foreign_exports)


def require_same_directory(local: LocalServer, entry: Entry) -> None:
    """Refuse if an administrator has since made a managed export serve another directory."""
    if not entry.foreign_directory:
        return
    try:
        served = _served_directory(local, entry)
    except DriverError as error:
        raise Refusal(str(error)) from None
    if served not in (None, entry.foreign_directory):
        raise Refusal(
            f"The {entry.label} now serves {served}, and no longer "
            f"{entry.foreign_directory}. Skerry leaves both as they are."
        )
    place = local.record.foreign_places(entry.protocol).get(entry.foreign_directory)
    if entry.is_directory and place and place != entry.subvolume:
        raise Refusal(
            f"{entry.foreign_directory} now leads to other files than when the {entry.label} was "
            "managed. Skerry leaves both as they are."
        )


def _served_directory(local: LocalServer, entry: Entry) -> str | None:
    if entry.protocol == "CIFS":
        foreign_process.refresh(local)
        section = AdoptedSamba(local).find(entry.name)
        return str(Path(section.directory)) if section else None
    _refresh_nfs_exports(local)
    config = Ganesha(local).configuration()
    export = config.export(entry.export_id) if config else None
    return str(directory_of(export)) if export else None


def prepare_for_share(local: LocalServer, share: Share) -> None:
    """Find out whose Samba is to serve a new share, and refuse a name that an export has."""
    if share.protocol == "CIFS":
        foreign_process.refresh(local)
    if share.mount_point_name and not local.record.find(share.id):
        taken = [*unknown_exports(local), *unknown_sections(local)]
        require_free_name(share.mount_point_name, taken)


def unknown_sections(local: LocalServer) -> dict[str, ForeignExport]:
    """Return by name the shares of an administrator's Samba that the ledger has no entry for."""
    in_ledger = {fold(entry.name) for entry in local.exports("CIFS")}
    exports = AdoptedSamba(local).exports()
    return {name: each for name, each in exports.items() if fold(name) not in in_ledger}


def unknown_exports(local: LocalServer) -> dict[str, Block]:
    """Return by name the exports that the ledger has no entry for."""
    config = Ganesha(local).configuration()
    in_ledger = {entry.export_id for entry in local.exports("NFS")}
    exports = config.exports() if config else {}
    return {
        _name(each): each
        for n, each in exports.items()
        if n not in in_ledger and directory_of(each)
    }


def found_shares(local: LocalServer) -> Iterator[FoundShare]:
    """Yield the server's shares: those in the ledger, and then the exports that are not."""
    record = local.record
    seen: set[SubvolumePath] = set()

    def new_snapshots(entry: Entry) -> list[str]:
        """List a subvolume's snapshots only once, even if it has several exports."""
        is_first = entry.subvolume not in seen
        seen.add(entry.subvolume)
        return unknown_snapshots(local, entry) if is_first and not entry.is_directory else []

    def described(entry: Entry) -> FoundShare:
        found = record.as_found_share(entry)
        return structs.replace(found, snapshots=sorted({*found.snapshots, *new_snapshots(entry)}))

    for entry in (each for each in record.entries if each.exported and not each.parent_name):
        with suppress(DriverError):  # The ledger then has the last that was known.
            read_clients(local, entry)
        yield described(entry)
    for name in unknown_exports(local):
        try:
            yield described(entry_for_export(local, name))
        except DriverError as error:
            path = export_path_of(record.interface.ips[0], "NFS", name)
            yield FoundShare(path, "NFS", [], obstacle=str(error))
    try:
        foreign_process.refresh(local)
        sections = unknown_sections(local)
    except DriverError as error:
        path = export_path_of(record.interface.ips[0], "CIFS", "")
        yield FoundShare(path, "CIFS", [], obstacle=f"Skerry cannot manage this Samba. {error}")
        return
    for name, section in sections.items():
        try:
            yield described(_entry_for_section(local, section))
        except DriverError as error:
            path = export_path_of(record.interface.ips[0], "CIFS", printable(name))
            yield FoundShare(path, "CIFS", [], obstacle=printable(str(error)))


def read_clients(local: LocalServer, entry: Entry) -> None:
    """Give an administrator's export the clients that it has now, which they may have changed."""
    if entry.protocol == "CIFS":
        if section := AdoptedSamba(local).find(entry.name):
            entry.rules, entry.other_clients = list(section.rules), list(section.other_clients)
        return
    config = Ganesha(local).configuration() if entry.foreign_directory else None
    if config and (export := config.export(entry.export_id)):
        client_blocks.read_rules(config, export, entry)


def entry_for_section(local: LocalServer, name: str) -> Entry:
    """Return a new entry, with no owner yet, for an SMB share that an administrator wrote."""
    foreign_process.refresh(local)
    sections = {fold(each): section for each, section in unknown_sections(local).items()}
    if (section := sections.get(fold(name))) is None:
        raise not_found("CIFS share", name)
    return _entry_for_section(local, section)


def _entry_for_section(local: LocalServer, section: ForeignExport) -> Entry:
    if section.obstacle:
        raise DriverError(section.obstacle)
    directory, process = Path(section.directory), AdoptedSamba(local).process
    if process and not places.is_in(processes.root(process), directory):
        raise DriverError(
            f"The directory of the SMB share {section.name}, {directory}, is missing."
        )
    place = local.record.foreign_places("CIFS").get(str(directory))
    entry = _entry_at(local, section.name, "CIFS", place)
    entry.foreign_directory = str(directory)
    entry.rules, entry.other_clients = list(section.rules), list(section.other_clients)
    return entry


def entry_for_export(local: LocalServer, name: str) -> Entry:
    """Return a new entry, with no owner yet, for an export that an administrator wrote."""
    if (export := unknown_exports(local).get(name)) is None:
        raise not_found("NFS share", f"/{name}")
    directory, config = directory_of(export) or Path("/"), _configuration(local)
    place = local.record.foreign_exports.get(str(directory))
    if Ganesha(local).process and not places.is_in(config.root, directory):
        raise DriverError(f"The directory of the export /{name}, {directory}, is missing.")
    entry = _entry_at(local, name, "NFS", place)
    copy_export_to_entry(local, entry, export)
    return entry


def _entry_at(local: LocalServer, name: str, protocol: str, place: SubvolumePath | None) -> Entry:
    if place is None:
        raise DriverError(f"The files of {name} are on a mount that only its file server has.")
    entry = Entry(name=name, owner_id=None, protocol=protocol, subvolume=place, size_gib=0)
    entry.is_directory = not is_subvolume(local, place)
    if not (path := places.require_mounted(local, entry)).is_dir():
        raise DriverError(f"The directory of {name} is missing.")
    if not place.mounted_at and btrfs.is_read_only(path):
        found = _subvolumes(local, place.disk).get(place.path)
        kind = "a replica that the back end receives" if found and found.received else "read-only"
        raise DriverError(f"The subvolume of the {entry.label} is {kind}.")
    return entry


def is_subvolume(local: LocalServer, place: SubvolumePath) -> bool:
    """The top of a btrfs file system does not count, since it cannot be replaced or deleted."""
    return not place.mounted_at and place.path != "." and btrfs.is_subvolume(local.path(place))


def copy_export_to_entry(local: LocalServer, entry: Entry, export: Block) -> None:
    """Give an entry an export's name, id, directory and clients."""
    entry.name, entry.exported = _name(export), True
    entry.export_id, entry.foreign_directory = id_of(export) or 0, str(directory_of(export))
    if not entry.export_id:
        raise DriverError(f"The export /{entry.name} has Export_Id 0, which is the server's root.")
    (config := _configuration(local)).export(entry.export_id)  # This refuses a duplicate id.
    client_blocks.read_rules(config, export, entry)


def export_of(local: LocalServer, subvolume: SubvolumePath) -> Block | None:
    """Return the administrator's export that serves this subvolume."""
    foreign = local.record.foreign_exports
    exports = unknown_exports(local).values()
    return next((e for e in exports if foreign.get(str(directory_of(e))) == subvolume), None)


def unknown_snapshots(local: LocalServer, entry: Entry) -> list[str]:
    """Return the read-only snapshots of a share that the ledger does not have."""
    found = _subvolumes(local, entry.subvolume.disk)
    in_ledger = {each.subvolume for each in local.record.entries}
    own = found[entry.subvolume.path].uuid if entry.subvolume.path in found else ""
    return [
        path
        for path, each in found.items()
        if each.read_only
        and each.parent_uuid == own
        and SubvolumePath(entry.subvolume.disk, path) not in in_ledger
    ]


def _configuration(local: LocalServer) -> Configuration:
    config = Ganesha(local).configuration()
    assert config, "an export comes from a configuration"
    return config


def _subvolumes(local: LocalServer, disk: str) -> dict[str, btrfs.Subvolume]:
    return {each.path: each for each in btrfs.subvolumes(local.top(disk))}


def _name(export: Block) -> str:
    return (export.value("Pseudo") or export.value("Path") or "").strip("/")
