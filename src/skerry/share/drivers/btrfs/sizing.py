"""The driver's side of sizes: setting a share's limit, and running the daemon that moves it."""

from skerry.core.fields import GIB
from skerry.host import btrfs, daemons
from skerry.share.drivers.btrfs import other_exports
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.sizes import limits, records
from skerry.share.drivers.btrfs.sizes.records import MAX_OVERHEAD, Record, Sized
from skerry.share.drivers.ledger.records import Entry, SubvolumePath

_DAEMON = "limits"
_FIRST_ROOM = 16 << 20


def set_size(local: LocalServer, entry: Entry, overhead: int | None = None) -> None:
    """Enforce the size that an entry has. By default, the overhead is as it was last counted."""
    record, sized = _record_of(local, entry)
    with record.locked():
        if overhead is None:
            overhead = record.overhead(sized.disk) or _first_overhead(sized)
        overhead = min(overhead, sized.size * MAX_OVERHEAD)
        btrfs.limit(sized.path, sized.size + overhead)
        record.set_overhead(sized.disk, overhead)
        record.write(sized)


def lift_limit(local: LocalServer, entry: Entry) -> None:
    record, sized = _record_of(local, entry)
    with record.locked():
        btrfs.limit(sized.path, None)
        record.set_overhead(sized.disk, 0)


def show_size(local: LocalServer, entry: Entry) -> None:
    """Let `df` show an entry's size, and leave its limit as it is."""
    record, sized = _record_of(local, entry)
    with record.locked():
        record.write(sized)
    start(local)


def release(local: LocalServer, entry: Entry) -> None:
    """Leave a subvolume's limit to its administrator from now on."""
    if _has_subvolume(local, entry) and not other_exports.co_owners(local, entry):
        with (record := Record.of(local.directory, local.path(entry.subvolume))).locked():
            record.remove()


def forget(local: LocalServer, entry: Entry) -> None:
    """Remove what is on file of a subvolume that is about to be deleted or replaced."""
    if _has_subvolume(local, entry):
        with (record := Record.of(local.directory, local.path(entry.subvolume))).locked():
            record.remove()
            record.set_overhead(entry.subvolume.disk, 0)


def usage(local: LocalServer, subvolume: SubvolumePath) -> btrfs.Usage:
    """Return a subvolume's use and limit without the overhead that the limit allows for."""
    used, limit = found = btrfs.usage(path := local.path(subvolume))
    overhead = Record.of(local.directory, path).overhead(subvolume.disk)
    if limit and limit > overhead > 0 and (size := limit - overhead) % GIB == 0:
        return btrfs.Usage(min(used, size), size)
    return found  # Its administrator may have set another limit since it was released.


def used_now(local: LocalServer, entry: Entry) -> int:
    """Return the bytes that `df` shows a client as used. It waits for no commit."""
    quota = btrfs.quota_group(btrfs.quota_directory(path := local.path(entry.subvolume)))
    return max(0, quota.charge - Record.of(local.directory, path).overhead(entry.subvolume.disk))


def overhead_for_shrink(local: LocalServer, entry: Entry, size: int) -> int | None:
    """Count a subvolume's overhead, if it would not fit into a size otherwise. Hold no lock."""
    if (charge := btrfs.usage(path := local.path(entry.subvolume)).used) <= size:
        return None
    return min(max(0, charge - btrfs.file_bytes(path)), size * MAX_OVERHEAD)


def is_running(local: LocalServer) -> bool:
    return local.runs(_DAEMON) or not any(map(_is_sized, local.record.entries))


def start(local: LocalServer) -> None:
    """Start the daemon that moves the limits, with records that agree with the ledger."""
    if is_running(local):
        return
    disks = {*local.record.foreign_disks, *local.own_disks()}
    entries = [e for e in local.record.entries if _is_sized(e) and e.subvolume.disk in disks]
    current = [_record_of(local, each) for each in entries if _has_subvolume(local, each)]
    keys = {record.key for record, _ in current}
    for record in (each for each in records.all_of(local.directory) if each.key not in keys):
        record.remove()
    (local.directory / records.SIZES).mkdir(parents=True, exist_ok=True)
    for record, sized in current:
        record.write(sized)
    local.launch_unconfined(_DAEMON, [*daemons.own_program(limits.__name__), local.directory])


def stop(local: LocalServer) -> None:
    local.stop_daemon(_DAEMON)


def _first_overhead(sized: Sized) -> int:
    """Guess the overhead that a copy has brought along, so that it can be written to at once."""
    excess = btrfs.quota_group(btrfs.quota_directory(sized.path)).charge - sized.size
    return excess + _FIRST_ROOM if excess > 0 else 0


def _is_sized(entry: Entry) -> bool:
    return bool(entry.owner_id) and entry.exported and not entry.is_directory


def _has_subvolume(local: LocalServer, entry: Entry) -> bool:
    return not entry.is_directory and btrfs.is_subvolume(local.path(entry.subvolume))


def _record_of(local: LocalServer, entry: Entry) -> tuple[Record, Sized]:
    sized = Sized(
        other_exports.limit_of(local, entry), entry.subvolume.disk, local.path(entry.subvolume)
    )
    return Record.of(local.directory, sized.path), sized
