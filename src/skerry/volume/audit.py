"""What `skerry check` compares: the items that rows claim, and the items that exist.

A claim of `None` means that its row is changing or has failed, so any of its items may exist.
"""

from collections.abc import Container, Iterator

from skerry.core import files
from skerry.core.database import Transaction
from skerry.core.inventory import Claim, Item, on_backend
from skerry.storage.pools import backend_name
from skerry.volume.disks import disk_of
from skerry.volume.drivers.nbd_clients import NBD_CLIENT
from skerry.volume.drivers.protocol import CONNECTION
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    ATTACHMENTS,
    BACKUPS,
    REPLICAS,
    SNAPSHOTS,
    USABLE_STATUSES,
    VOLUMES,
    Replica,
    Snapshot,
    Volume,
)
from skerry.volume.volumes.steps import STAGED_SUFFIX

ATTACHMENT_ITEM = "volume attachment"  # The compute service claims those of its servers.


def claims(service: VolumeService, tx: Transaction, *, running: bool) -> Iterator[Claim]:
    volumes = {each.id: each for each in VOLUMES.all(tx)}
    own_pools = set(service.pools.own())
    for volume in volumes.values():
        if volume.other_pool or volume.status == "backing-up":
            yield volume.id, None
        yield from _disk_claim(volume, own_pools, is_changing=False)
        if volume.status in USABLE_STATUSES and volume.status != "available":
            yield volume.id, {ATTACHMENT_ITEM}
    for snapshot in SNAPSHOTS.all(tx):
        if volumes[snapshot.volume_id].other_pool:
            yield snapshot.id, None
        # A member of a group snapshot has no operation of its own while it is created.
        yield from _disk_claim(snapshot, own_pools, is_changing=snapshot.status == "creating")
    for replica in REPLICAS.all(tx):
        is_changing = bool(replica.fault) or volumes[replica.volume_id].in_doubt
        yield from _disk_claim(replica, own_pools, is_changing=is_changing)
    for backup in BACKUPS.all(tx, BACKUPS.c.pool.is_not(None)):  # It may have a snapshot there.
        yield backup.id, None
    for attachment in ATTACHMENTS.all(tx):
        volume = volumes[attachment.volume_id]
        if volume.pool is None:  # It was being created for a server, and that failed.
            yield volume.id, {ATTACHMENT_ITEM}
        kinds = {ATTACHMENT_ITEM} if attachment.external else set()
        if running and attachment.port and volume.pool in own_pools:
            kinds.add(on_backend(CONNECTION, backend_name(volume.pool)))
        if attachment.link_node == service.cluster.name:
            kinds.add(NBD_CLIENT)
        if attachment.external or attachment.link_node:
            yield attachment.id, None if attachment.in_doubt or volume.operation_id else kinds


def inventory(service: VolumeService) -> Iterator[Item]:
    yield from service.pools.inventory()
    yield from service.nbd_clients.inventory()
    for path in files.children(service.conversion_dir):
        if path.suffix == STAGED_SUFFIX:
            yield Item(files.id_of(path), "image being converted")
    with service.db.read() as tx:
        for attachment in ATTACHMENTS.all(tx):  # Its volume must claim it, and its consumer too.
            yield Item(attachment.volume_id, ATTACHMENT_ITEM)
            yield Item(attachment.id, ATTACHMENT_ITEM)


def _disk_claim(
    record: Volume | Snapshot | Replica, own_pools: Container[str], *, is_changing: bool
) -> Iterator[Claim]:
    if record.pool and (record.in_doubt or is_changing):
        yield record.id, None
    elif record.pool and record.pool in own_pools:
        yield record.id, {on_backend(disk_of(record).inventory_kind, backend_name(record.pool))}
