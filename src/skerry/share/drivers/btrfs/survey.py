"""Finding out what a share server holds, from its processes, mounts and configuration."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import structs

from skerry.core.errors import DriverError, Refusal
from skerry.core.fields import GIB
from skerry.host import btrfs, interfaces, mounts, namespaces, processes
from skerry.share.drivers import ledger
from skerry.share.drivers.btrfs import nfs_clients
from skerry.share.drivers.btrfs.ganesha import Ganesha
from skerry.share.drivers.btrfs.ganesha_config import Configuration, directory_of, id_of
from skerry.share.drivers.btrfs.ganesha_syntax import Block
from skerry.share.drivers.btrfs.site import Grounds, Site
from skerry.share.drivers.ledger import Entry, Place, Record
from skerry.share.drivers.protocol import FoundShare


def server(grounds: Grounds, known: Record | None, identifier: str) -> Site:
    """Describe a released server, or a namespace that an administrator built, as it is now."""
    if known is None and not (namespaces.is_valid(identifier) and namespaces.exists(identifier)):
        raise DriverError(
            f"The back end has no share server '{identifier}': it has released none with that "
            "identifier, and this machine has no network namespace of that name."
        )
    namespace = known.namespace if known else identifier
    interface = interfaces.read(namespace)
    record = known or Record(
        identifier=identifier, owner_id=None, namespace=namespace, interface=interface
    )
    site = Site(grounds, record)
    if interface.addresses:
        record.interface = interface
    elif known is None:
        raise DriverError(f"The namespace {identifier} has no address.")
    if Ganesha(site).process:
        refresh(site)
    elif known is None:
        raise DriverError(f"No Ganesha runs in the namespace {identifier}.")
    return site


def refresh(site: Site) -> None:
    """Note where each export that Skerry did not make has its data, to serve it after a reboot."""
    ganesha, record = Ganesha(site), site.record
    if not (process := ganesha.process) or not (config := ganesha.configuration()):
        return
    exports = [each for each in config.candidates() if directory_of(each)]
    uses_kerberos = any("krb5" in kind for e in exports for kind in config.inherited(e, "SecType"))
    record.security_services = ["kerberos"] if uses_kerberos else []
    table, found = mounts.table(process.pid), {}
    for directory in map(directory_of, exports):
        if directory and not directory.is_relative_to(site.home):
            real = processes.resolve(config.root, directory)
            found[str(directory)] = _place(site, process.pid, mounts.holder(table, real), real)
    record.foreign_exports = found


def require_in_place(site: Site, entry: Entry) -> None:
    """Refuse if an administrator has since made an adopted export serve other files."""
    if not entry.served_at:
        return
    try:
        refresh(site)
        config = Ganesha(site).configuration()
        export = config.export(entry.export_id) if config else None
    except DriverError as error:
        raise Refusal(str(error)) from None
    if export and str(directory_of(export)) != entry.served_at:
        raise Refusal(
            f"The export /{entry.name} now serves {directory_of(export)}, and no longer "
            f"{entry.served_at}. Skerry leaves both as they are."
        )


def unknown_exports(site: Site) -> dict[str, Block]:
    """Return by name the exports that the ledger has no entry for."""
    config = Ganesha(site).configuration()
    known = {entry.export_id for entry in site.exports("NFS")}
    exports = config.exports() if config else {}
    return {
        _name(each): each for n, each in exports.items() if n not in known and directory_of(each)
    }


def shares(site: Site) -> Iterator[FoundShare]:
    record = site.record
    seen: set[Place] = set()

    def unlisted(entry: Entry) -> list[str]:
        """The snapshots of a subvolume with several exports go with the first of those."""
        is_first = entry.place not in seen
        seen.add(entry.place)
        return snapshots(site, entry) if is_first else []

    for entry in record.entries:
        if not entry.share:
            found = record.found(entry)
            listed = sorted({*found.snapshots, *unlisted(entry)})
            yield structs.replace(found, snapshots=listed)
    for name in unknown_exports(site):
        path = ledger.export_path_of(record.interface.ips[0], "NFS", name)
        try:
            yield FoundShare(path, "NFS", unlisted(share(site, name)))
        except DriverError as error:
            yield FoundShare(path, "NFS", [], obstacle=str(error))


def share(site: Site, name: str) -> Entry:
    """Make an entry, which nobody owns yet, of an administrator's export."""
    if (export := unknown_exports(site).get(name)) is None:
        raise ledger.no_such("NFS share", f"/{name}")
    place = site.record.foreign_exports.get(str(directory_of(export)))
    if place is None or (subvolume := _subvolumes(site, place.disk).get(place.path)) is None:
        root, directory = _configuration(site).root, directory_of(export) or Path("/")
        if not (root / processes.resolve(root, directory).relative_to("/")).exists():
            raise DriverError(f"The directory of the export /{name}, {directory}, is missing.")
        raise DriverError(f"The export /{name} is not a btrfs subvolume of its own.")
    if subvolume.read_only:
        kind = "a replica that the back end receives" if subvolume.received else "read-only"
        raise DriverError(f"The subvolume of /{name} is {kind}.")
    entry = Entry(name=name, owner_id=None, protocol="NFS", place=place, size_gib=0)
    take_export(site, entry, export)
    return entry


def take_export(site: Site, entry: Entry, export: Block) -> None:
    """Have an entry keep an export's path, id and clients."""
    entry.name, entry.exported = _name(export), True
    entry.export_id, entry.served_at = id_of(export) or 0, str(directory_of(export))
    if not entry.export_id:
        raise DriverError(f"The export /{entry.name} has Export_Id 0, which is the server's root.")
    (config := _configuration(site)).export(entry.export_id)  # It refuses an id that two have.
    nfs_clients.read(config, export, entry)


def export_of(site: Site, place: Place) -> Block | None:
    """Return the administrator's export that serves this subvolume."""
    places = site.record.foreign_exports
    exports = unknown_exports(site).values()
    return next((each for each in exports if places.get(str(directory_of(each))) == place), None)


def snapshots(site: Site, entry: Entry) -> list[str]:
    """Return the read-only snapshots of a share that the ledger does not have."""
    found = _subvolumes(site, entry.place.disk)
    known = {each.place for each in site.record.entries}
    own = found[entry.place.path].uuid if entry.place.path in found else ""
    return [
        path
        for path, each in found.items()
        if each.read_only and each.parent_uuid == own and Place(entry.place.disk, path) not in known
    ]


def size_gib(path: Path, asked: int | None) -> int:
    """A subvolume's size is its limit. Without one it gets a tenth more than it holds."""
    used, limit = btrfs.usage(path)
    if asked is not None and asked * GIB < used:
        raise DriverError(f"The share holds {used / GIB:.1f} GiB, more than the size {asked}.")
    return asked or max(1, -(-max(limit or used * 11 // 10, used) // GIB))


def _configuration(site: Site) -> Configuration:
    config = Ganesha(site).configuration()
    assert config, "an export comes from a configuration"
    return config


def _subvolumes(site: Site, disk: str) -> dict[str, btrfs.Subvolume]:
    return {each.path: each for each in btrfs.subvolumes(site.top(disk))}


def _place(site: Site, pid: int, holder: mounts.Mount, directory: Path) -> Place | None:
    if holder.fstype != "btrfs":
        return None
    disk = btrfs.fsid(Path(f"/proc/{pid}/root{holder.point}"))
    # A loop device's number, and a disk's name, can change at a reboot.
    site.record.foreign_disks[disk] = str(mounts.backing_file(holder.device) or f"UUID={disk}")
    return Place(disk, str(holder.inside(directory).relative_to("/")))


def _name(export: Block) -> str:
    return (export.value("Pseudo") or export.value("Path") or "").strip("/")
