"""Finding out what a share server holds, from its processes, mounts and configuration."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import structs

from skerry.core.errors import DriverError, Refusal
from skerry.core.fields import GIB
from skerry.host import btrfs, interfaces, mounts, namespaces, processes
from skerry.share.drivers.btrfs.local_server import LocalBackend, LocalServer
from skerry.share.drivers.btrfs.nfs import client_blocks
from skerry.share.drivers.btrfs.nfs.configuration import Configuration, directory_of, id_of
from skerry.share.drivers.btrfs.nfs.ganesha import Ganesha
from skerry.share.drivers.btrfs.nfs.syntax import Block
from skerry.share.drivers.common import not_found
from skerry.share.drivers.export_locations import export_path_of
from skerry.share.drivers.ledger.records import Entry, ServerRecord, SubvolumePath
from skerry.share.drivers.protocol import FoundShare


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
    if interface.addresses:
        record.interface = interface
    elif existing is None:
        raise DriverError(f"The namespace {identifier} has no address.")
    if Ganesha(local).process:
        refresh_foreign_exports(local)
    elif existing is None:
        raise DriverError(f"No Ganesha runs in the namespace {identifier}.")
    return local


def refresh_foreign_exports(local: LocalServer) -> None:
    """Record where each foreign export has its data, so that it can be served after a reboot."""
    ganesha, record = Ganesha(local), local.record
    if not (process := ganesha.process) or not (config := ganesha.configuration()):
        return
    exports = [each for each in config.candidates() if directory_of(each)]
    uses_kerberos = any("krb5" in kind for e in exports for kind in config.inherited(e, "SecType"))
    record.security_services = ["kerberos"] if uses_kerberos else []
    table, found = mounts.table(process.pid), {}
    for directory in map(directory_of, exports):
        if directory and not directory.is_relative_to(local.directory):
            real = processes.resolve(config.root, directory)
            mount = mounts.holder(table, real)
            found[str(directory)] = _subvolume_of(local, process.pid, mount, real)
    record.foreign_exports = found


def require_same_directory(local: LocalServer, entry: Entry) -> None:
    """Refuse if an administrator has since made a managed export serve another directory."""
    if not entry.foreign_directory:
        return
    try:
        refresh_foreign_exports(local)
        config = Ganesha(local).configuration()
        export = config.export(entry.export_id) if config else None
    except DriverError as error:
        raise Refusal(str(error)) from None
    if export and str(directory_of(export)) != entry.foreign_directory:
        raise Refusal(
            f"The export /{entry.name} now serves {directory_of(export)}, and no longer "
            f"{entry.foreign_directory}. Skerry leaves both as they are."
        )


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
        return unknown_snapshots(local, entry) if is_first else []

    for entry in record.entries:
        if not entry.parent_name:
            found = record.as_found_share(entry)
            listed = sorted({*found.snapshots, *new_snapshots(entry)})
            yield structs.replace(found, snapshots=listed)
    for name in unknown_exports(local):
        path = export_path_of(record.interface.ips[0], "NFS", name)
        try:
            yield FoundShare(path, "NFS", new_snapshots(entry_for_export(local, name)))
        except DriverError as error:
            yield FoundShare(path, "NFS", [], obstacle=str(error))


def entry_for_export(local: LocalServer, name: str) -> Entry:
    """Return a new entry, with no owner yet, for an export that an administrator wrote."""
    if (export := unknown_exports(local).get(name)) is None:
        raise not_found("NFS share", f"/{name}")
    subvolume = local.record.foreign_exports.get(str(directory_of(export)))
    if (
        subvolume is None
        or (found := _subvolumes(local, subvolume.disk).get(subvolume.path)) is None
    ):
        root, directory = _configuration(local).root, directory_of(export) or Path("/")
        if not (root / processes.resolve(root, directory).relative_to("/")).exists():
            raise DriverError(f"The directory of the export /{name}, {directory}, is missing.")
        raise DriverError(f"The export /{name} is not a btrfs subvolume of its own.")
    if found.read_only:
        kind = "a replica that the back end receives" if found.received else "read-only"
        raise DriverError(f"The subvolume of /{name} is {kind}.")
    entry = Entry(name=name, owner_id=None, protocol="NFS", subvolume=subvolume, size_gib=0)
    copy_export_to_entry(local, entry, export)
    return entry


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


def size_to_manage(path: Path, asked: int | None) -> int:
    """Return the size for a managed share, in GiB.

    It is the size that was asked for, or else the subvolume's limit, or else a tenth more than the
    subvolume holds.
    """
    used, limit = btrfs.usage(path)
    if asked is not None and asked * GIB < used:
        raise DriverError(f"The share holds {used / GIB:.1f} GiB, more than the size {asked}.")
    return asked or max(1, -(-max(limit or used * 11 // 10, used) // GIB))


def _configuration(local: LocalServer) -> Configuration:
    config = Ganesha(local).configuration()
    assert config, "an export comes from a configuration"
    return config


def _subvolumes(local: LocalServer, disk: str) -> dict[str, btrfs.Subvolume]:
    return {each.path: each for each in btrfs.subvolumes(local.top(disk))}


def _subvolume_of(
    local: LocalServer, pid: int, holder: mounts.Mount, directory: Path
) -> SubvolumePath | None:
    """Return where a process's directory really is, and record its disk. None if not on btrfs."""
    if holder.fstype != "btrfs":
        return None
    disk = btrfs.fsid(Path(f"/proc/{pid}/root{holder.point}"))
    # A loop device's number, and a disk's name, can change at a reboot.
    local.record.foreign_disks[disk] = str(mounts.backing_file(holder.device) or f"UUID={disk}")
    return SubvolumePath(disk, str(holder.inside(directory).relative_to("/")))


def _name(export: Block) -> str:
    return (export.value("Pseudo") or export.value("Path") or "").strip("/")
