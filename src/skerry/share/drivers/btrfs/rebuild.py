"""Correcting a rebuilt ledger by the back end's subvolumes and Ganesha's configuration."""

import logging
from collections.abc import Container
from pathlib import PurePath

from skerry.core import files
from skerry.core.errors import DriverError
from skerry.core.fields import whole_gib
from skerry.host import btrfs, interfaces, namespaces
from skerry.share.drivers.btrfs import discovery, sizing
from skerry.share.drivers.btrfs.local_server import LocalBackend, LocalServer
from skerry.share.drivers.btrfs.nfs.configuration import id_of
from skerry.share.drivers.btrfs.nfs.ganesha import Ganesha
from skerry.share.drivers.btrfs.nfs.syntax import Block
from skerry.share.drivers.btrfs.security.workspace import stored_memberships
from skerry.share.drivers.btrfs.smb.adopted import samba_for
from skerry.share.drivers.ledger.records import (
    SHARES,
    SNAPSHOTS,
    Entry,
    ServerRecord,
    SubvolumePath,
    pool_of_disk,
)

log = logging.getLogger(__name__)


def reconcile(
    backend: LocalBackend, records: dict[str, ServerRecord], intact: Container[str]
) -> None:
    """Add the servers and the data that are not managed, and drop the entries that have no data."""
    for each in files.children(backend.servers):
        namespace = backend.namespace_prefix + each.name
        if each.name not in records and namespaces.exists(namespace):  # It is an unmanaged server.
            interface = interfaces.read(namespace)
            records[each.name] = ServerRecord(
                identifier=each.name, owner_id=None, namespace=namespace, interface=interface
            )
    for record in (each for key, each in records.items() if key not in intact):
        if record.is_suspended:  # It is a migration's copy, which serves nothing.
            continue
        local = LocalServer(backend, record)
        record.memberships = dict(stored_memberships(local).items())
        if record.windows_domain:
            record.passwords = {}
        with local.mounting_temporarily():
            _find_disks(local)
            _read_exports(local)
            _drop_absent(local)
            _add_unmanaged(local)


def _find_disks(local: LocalServer) -> None:
    """Find the shares that are on a disk which a migration has brought to their pool."""
    for disk in (each for each in local.own_disks() if each != pool_of_disk(each)):
        for entry in local.record.entries:
            place = SubvolumePath(disk, entry.subvolume.path)
            if entry.subvolume.disk == pool_of_disk(disk) and local.path(place).exists():
                entry.subvolume = place


def _read_exports(local: LocalServer) -> None:
    """Restore each export's id, which clients' handles hold and only the configuration has."""
    record, ganesha = local.record, Ganesha(local)
    discovery.refresh_foreign_exports(local)
    exports = discovery.unknown_exports(local)
    ids = (id_of(export) or 0 for export in exports.values())
    record.last_export_id = max([record.last_export_id, *ids])
    for entry in (each for each in record.entries if each.protocol == "NFS"):
        if export := exports.get(entry.name):
            rules = entry.rules
            _restore_export(local, entry, export)
            entry.rules = rules
    for entry in local.exports("CIFS"):
        _restore_section(local, entry)
    for share in record.entries:
        for snapshot in (each for each in record.snapshots_of(share) if not each.foreign_directory):
            snapshot.subvolume = SubvolumePath(share.subvolume.disk, snapshot.subvolume.path)
    for entry in local.exports("NFS"):
        ganesha.assign_id(entry)


def _restore_section(local: LocalServer, entry: Entry) -> None:
    samba = local.record.foreign_samba
    directory = samba.directories.get(entry.name) if samba else None
    if directory and (place := local.record.foreign_places("CIFS").get(directory)):
        entry.foreign_directory, entry.subvolume = directory, place
        entry.is_directory = not discovery.is_subvolume(local, place)


def _restore_export(local: LocalServer, entry: Entry, export: Block) -> None:
    try:
        discovery.copy_export_to_entry(local, entry, export)
    except DriverError as error:  # The entry has its id and its directory by now.
        log.error("The clients of the export /%s could not be read: %s", entry.name, error)
    if PurePath(entry.foreign_directory or local.directory).is_relative_to(local.directory):
        entry.foreign_directory, entry.client_options = None, {}
    elif subvolume := local.record.foreign_exports.get(entry.foreign_directory or ""):
        entry.subvolume = subvolume
        entry.is_directory = not discovery.is_subvolume(local, subvolume)


def _drop_absent(local: LocalServer) -> None:
    """Drop the entries without a subvolume, but for a secondary that has had no checkpoint yet."""
    record = local.record
    disks = {*record.foreign_disks, *local.own_disks()}
    for entry in [each for each in record.entries if not each.subvolume.mounted_at]:
        if entry.subvolume.disk in disks and (
            entry.exported_checkpoint == "" or local.path(entry.subvolume).exists()
        ):
            if entry.exported_checkpoint is None:
                entry.links = [link for link in entry.links if local.link(entry, link).exists()]
        else:
            record.entries.remove(entry)
            if entry.exported:
                log.error("The data of %s was not found, so the ledger leaves it out.", entry.name)


def _add_unmanaged(local: LocalServer) -> None:
    """Add the subvolumes that Skerry made and that have no row, so that they can be managed."""
    record = local.record
    for disk in local.own_disks():
        found = btrfs.subvolumes(local.top(disk))
        for directory in (SHARES, SNAPSHOTS):
            paths = {each.uuid: SubvolumePath(disk, each.path) for each in found}
            entries = {entry.subvolume: entry for entry in record.entries}
            for each in found:
                subvolume, path = paths[each.uuid], PurePath(each.path)
                if subvolume in entries or str(path.parent) != directory or path.suffix:
                    continue
                if directory == SHARES:
                    _add_unmanaged_entry(local, subvolume, None)
                elif each.parent_uuid in paths and paths[each.parent_uuid] in entries:
                    _add_unmanaged_entry(local, subvolume, entries[paths[each.parent_uuid]])


def _add_unmanaged_entry(local: LocalServer, subvolume: SubvolumePath, share: Entry | None) -> None:
    names = {path: name for name, path in local.record.named_shares.items()}
    name = names.get(subvolume.path, PurePath(subvolume.path).name)
    export = discovery.unknown_exports(local).get(name)
    is_cifs = samba_for(local).has_share(name)
    if not (export or is_cifs or share):
        return
    size_gib = share.size_gib if share else _limit_in_gib(local, subvolume)
    entry = Entry(
        name=name,
        owner_id=None,
        protocol=share.protocol if share else "CIFS" if is_cifs else "NFS",
        subvolume=subvolume,
        size_gib=size_gib,
        parent_name=share.name if share else None,
        exported=bool(export or is_cifs),
    )
    if export:
        _restore_export(local, entry, export)
    local.record.entries.append(entry)


def _limit_in_gib(local: LocalServer, subvolume: SubvolumePath) -> int:
    return whole_gib(sizing.usage(local, subvolume).limit or 1)
