"""Bringing rebuilt records into line with a back end's subvolumes and Ganesha's configuration."""

import logging
from collections.abc import Container
from pathlib import PurePath

from skerry.core import files
from skerry.core.errors import DriverError
from skerry.core.fields import whole_gib
from skerry.host import btrfs, interfaces, mounts, namespaces
from skerry.share.drivers.btrfs import survey
from skerry.share.drivers.btrfs.ganesha import Ganesha
from skerry.share.drivers.btrfs.ganesha_config import id_of
from skerry.share.drivers.btrfs.ganesha_syntax import Block
from skerry.share.drivers.btrfs.samba import Samba
from skerry.share.drivers.btrfs.site import Grounds, Site
from skerry.share.drivers.ledger import SHARES, SNAPSHOTS, Entry, Place, Record

log = logging.getLogger(__name__)


def correct(grounds: Grounds, records: dict[str, Record], whole: Container[str]) -> None:
    for home in files.children(grounds.homes):
        namespace = grounds.namespace_prefix + home.name
        if home.name not in records and namespaces.exists(namespace):  # It has been released.
            interface = interfaces.read(namespace)
            records[home.name] = Record(
                identifier=home.name, owner_id=None, namespace=namespace, interface=interface
            )
    for record in (each for key, each in records.items() if key not in whole):
        site = Site(grounds, record)
        was_mounted = set(mounts.below(site.home))
        try:
            _read_exports(site)
            _drop_absent(site)
            _add_released(site)
        finally:
            for point in set(mounts.below(site.home)) - was_mounted:
                mounts.unmount_below(point)


def _read_exports(site: Site) -> None:
    """Clients' handles hold an export's id, which only the configuration still has."""
    record, ganesha = site.record, Ganesha(site)
    survey.refresh(site)
    exports = survey.unknown_exports(site)
    ids = (id_of(export) or 0 for export in exports.values())
    record.last_export_id = max([record.last_export_id, *ids])
    for entry in (each for each in record.entries if each.protocol == "NFS"):
        if export := exports.get(entry.name):
            rules = entry.rules
            _take_export(site, entry, export)
            entry.rules = rules
    for share in record.entries:
        for snapshot in (each for each in record.snapshots_of(share) if not each.served_at):
            snapshot.place = Place(share.place.disk, snapshot.place.path)
    for entry in site.exports("NFS"):
        ganesha.assign_id(entry)


def _take_export(site: Site, entry: Entry, export: Block) -> None:
    try:
        survey.take_export(site, entry, export)
    except DriverError as error:  # The entry has its id and its directory by now.
        log.error("The clients of the export /%s could not be read: %s", entry.name, error)
    if PurePath(entry.served_at or site.home).is_relative_to(site.home):
        entry.served_at, entry.client_options = None, {}
    elif place := site.record.foreign_exports.get(entry.served_at or ""):
        entry.place = place


def _drop_absent(site: Site) -> None:
    """A secondary has no subvolume until its first checkpoint has arrived."""
    record = site.record
    disks = {*record.foreign_disks, *site.own_disks()}
    for entry in list(record.entries):
        if entry.place.disk in disks and (entry.shown == "" or site.path(entry.place).exists()):
            if entry.shown is None:
                entry.links = [link for link in entry.links if site.link(entry, link).exists()]
        else:
            record.entries.remove(entry)
            if entry.exported:
                log.error("The data of %s was not found, so the ledger leaves it out.", entry.name)


def _add_released(site: Site) -> None:
    """Skerry's own subvolumes that have no row are the administrator's, who can manage them."""
    record = site.record
    for disk in site.own_disks():
        found = btrfs.subvolumes(site.top(disk))
        for directory in (SHARES, SNAPSHOTS):
            paths = {each.uuid: Place(disk, each.path) for each in found}
            entries = {entry.place: entry for entry in record.entries}
            for each in found:
                place, path = paths[each.uuid], PurePath(each.path)
                if place in entries or str(path.parent) != directory or path.suffix:
                    continue
                if directory == SHARES:
                    _release(site, place, None)
                elif each.parent_uuid in paths and paths[each.parent_uuid] in entries:
                    _release(site, place, entries[paths[each.parent_uuid]])


def _release(site: Site, place: Place, share: Entry | None) -> None:
    name = PurePath(place.path).name
    export = survey.unknown_exports(site).get(name)
    is_cifs = Samba(site).has_share(name)
    if not (export or is_cifs or share):
        return
    entry = Entry(
        name=name,
        owner_id=None,
        protocol=share.protocol if share else "CIFS" if is_cifs else "NFS",
        place=place,
        size_gib=share.size_gib if share else whole_gib(btrfs.usage(site.path(place)).limit or 1),
        share=share.name if share else None,
        exported=bool(export or is_cifs),
    )
    if export:
        _take_export(site, entry, export)
    site.record.entries.append(entry)
