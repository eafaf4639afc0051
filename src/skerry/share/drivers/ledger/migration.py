"""The record of a share server's copy, which a migration fills."""

from collections.abc import Sequence

from msgspec import json, structs

from skerry.core.errors import DriverError
from skerry.host.interfaces import Interface
from skerry.share.drivers.ledger.records import ServerRecord, key_of, pool_of_disk
from skerry.share.drivers.protocol import Server
from skerry.share.drivers.server_migration import ServerSource


def encode_record(record: ServerRecord) -> str:
    return json.encode(record).decode()


def decode_record(source: ServerSource) -> ServerRecord:
    return json.decode(source.record, type=ServerRecord)


def empty_copy(copy: Server, namespace: str) -> ServerRecord:
    return ServerRecord(
        identifier=copy.identifier,
        owner_id=copy.id,
        namespace=namespace,
        interface=Interface([]),
        is_suspended=True,
    )


def disk_in_copy(copy: ServerRecord, source: ServerSource, disk: str) -> str:
    """Return a disk's name at the destination, where several may come to be in one pool."""
    if (pool := source.pools.get(pool_of_disk(disk))) is None:
        raise DriverError(f"The share server has data in {pool_of_disk(disk)}, which is no pool.")
    if pool == pool_of_disk(disk):
        return disk
    return f"{pool}+{key_of(f'{copy.key} {disk}')[:8]}"


def filled_copy(
    copy: ServerRecord, source: ServerSource, interfaces: Sequence[Interface]
) -> ServerRecord:
    """Return the source's record as the destination must have it."""
    record = decode_record(source)
    for entry in record.entries:
        disk = disk_in_copy(copy, source, entry.subvolume.disk)
        entry.subvolume = structs.replace(entry.subvolume, disk=disk)
    return structs.replace(
        record,
        identifier=copy.identifier,
        owner_id=copy.owner_id,
        namespace=copy.namespace,
        first_key=record.lasting_key,
        interface=interfaces[0],
        further_interfaces=list(interfaces[1:]),
        is_suspended=True,
    )


def require_suspended(record: ServerRecord) -> None:
    if not record.is_suspended:
        raise DriverError("The share server is in use, and is no copy that a migration has left.")
