"""What a back end's share servers really have on this machine, for `skerry check`."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from skerry.core import files
from skerry.core.errors import DriverError
from skerry.core.inventory import Item
from skerry.host import btrfs, mounts, namespaces
from skerry.host.shell import printable
from skerry.share.drivers.backing_up import WORKING_COPY
from skerry.share.drivers.btrfs import discovery, full_disk, places, sizing, working_copies
from skerry.share.drivers.btrfs.local_server import LocalBackend, LocalServer
from skerry.share.drivers.btrfs.nfs.ganesha import Ganesha
from skerry.share.drivers.btrfs.security import lookup_daemons
from skerry.share.drivers.btrfs.smb.adopted import AdoptedSamba, samba_for
from skerry.share.drivers.ledger.records import LINKS, SHARES, SNAPSHOTS, SubvolumePath
from skerry.share.drivers.protocol import RUNNING_SERVER, SERVER


def is_serving(local: LocalServer) -> bool:
    """Return whether a server's daemons run, and its file systems are writable and have quotas."""
    tops = map(local.mount_point, full_disk.needing_quota(local))
    return (
        namespaces.exists(local.record.namespace)
        and all(daemon.process for daemon in (Ganesha(local), samba_for(local)) if daemon.is_needed)
        and lookup_daemons.are_running(local)
        and sizing.is_running(local)
        and not Ganesha(local).has_lost_supervisor()
        and not Ganesha(local).late_directories()
        and not AdoptedSamba(local).late_directories()
        and not full_disk.recoverable(local)
        and all(btrfs.is_rescanning(t) or btrfs.quota_is_sound(t) for t in tops if t.is_mount())
    )


def server_items(local: LocalServer) -> Iterator[Item]:
    """Yield the server, its data and its rules, and whatever it has that the ledger lacks."""
    record, owner_id = local.record, local.record.owner_id
    exists = namespaces.exists(record.namespace)
    if not (owner_id or exists or local.own_disks()):
        return  # It is not managed, and its administrator has since removed it.
    yield Item(owner_id or record.identifier, SERVER, foreign=not owner_id)
    if record.is_suspended:
        return  # The other end of its migration has the data.
    if owner_id and is_serving(local):
        yield Item(owner_id, RUNNING_SERVER)
    elif owner_id and (exists or mounts.below(local.directory)):
        yield Item(owner_id, "partly running share server")
    disks = {*record.foreign_disks, *local.own_disks()}
    # An image that has turned read-only may fail to be read as well.
    readable = {
        disk
        for disk in disks
        if local.mount_point(disk).is_mount() and not full_disk.is_read_only(local, disk)
    }
    for entry in (each for each in record.entries if each.subvolume.disk in disks):
        top = local.mount_point(entry.subvolume.disk)
        if (
            entry.subvolume.disk not in readable
            or (top / entry.subvolume.path).exists()
            or entry.exported_checkpoint == ""
        ):
            yield from record.items(entry)
    for entry in (each for each in record.entries if each.subvolume.mounted_at):
        if places.is_mounted(entry.subvolume) and local.path(entry.subvolume).exists():
            yield from record.items(entry)
    for entry in record.entries:
        if entry.owner_id and working_copies.exists(local, entry):
            yield Item(entry.owner_id, WORKING_COPY)
    try:
        unknown = [f"share {name}" for name in discovery.unknown_exports(local)]
    except DriverError as error:
        unknown = [f"exports that cannot be listed ({error})"]
    yield from (Item(record.identifier, each, foreign=True) for each in unknown)
    yield from _samba_items(local)
    # This holds no lock, so it must mount nothing: the server may be being deleted.
    tops = {disk: local.mount_point(disk) for disk in local.own_disks() if disk in readable}
    for subvolume in unknown_subvolumes(local, tops):
        is_own = subvolume.path.startswith((f"{SHARES}/share-", f"{SNAPSHOTS}/snapshot-"))
        yield Item(owner_id or record.identifier, f"subvolume {subvolume.path}", foreign=not is_own)


def _samba_items(local: LocalServer) -> Iterator[Item]:
    """Yield what an administrator's Samba serves besides, and the edits to managed shares."""
    identifier = local.record.identifier
    try:
        for name in discovery.unknown_sections(local):
            yield Item(identifier, printable(f"SMB share {name}"), foreign=True)
        for entry, difference in AdoptedSamba(local).drift():
            text = printable(f"the {entry.label}, where {difference}")
            yield Item(entry.owner_id or identifier, text, problem="drifted")
    except DriverError as error:
        yield Item(identifier, f"SMB shares that cannot be listed ({error})", foreign=True)


def unknown_subvolumes(local: LocalServer, tops: Mapping[str, Path]) -> list[SubvolumePath]:
    """Return the subvolumes on Skerry's own file systems that the ledger does not have."""
    known = {entry.subvolume for entry in local.record.entries}
    found = (
        SubvolumePath(disk, each.path) for disk in tops for each in btrfs.subvolumes(tops[disk])
    )
    links = tuple(f"{LINKS}/{link}/" for entry in local.record.entries for link in entry.links)
    own = (*links, *(f"{working_copies.DIRECTORY}/{e.owner_id}/" for e in local.record.entries))
    return [each for each in found if each not in known and not each.path.startswith(own)]


def leftover_items(backend: LocalBackend, recorded: set[str]) -> Iterator[Item]:
    """Yield what is left on this machine of servers whose keys the ledger does not have."""
    keys_by_kind = {
        "directory": [each.name for each in files.children(backend.servers)],
        "file system": [files.id_of(image) for image in backend.pools.glob("*/*.img*")],
        "namespace": [n.rpartition("@")[2] for n in namespaces.names(backend.namespace_prefix)],
        "daemon": [key.partition("/")[0] for key in backend.daemons.running()],
    }
    for kind, keys in keys_by_kind.items():
        yield from (Item(key, f"share server's {kind}") for key in set(keys) - recorded)
