"""The image cache, which keeps a converted image as a volume so that the next one is a clone.

Each back end has its own entries, and the least recently used are deleted to keep to the limits.
"""

from collections import Counter
from collections.abc import Iterator

from skerry.core.database import Transaction
from skerry.image.tables import IMAGES
from skerry.storage.pools import backend_name
from skerry.volume.service import VolumeService
from skerry.volume.tables import CACHED_IMAGE, VOLUMES, Volume
from skerry.volume.volumes.delete import delete_volume_operation
from skerry.volume.volumes.image_volumes import (
    IS_IMAGE_VOLUME,
    create_image_volume,
    find_on_same_backend,
    list_image_volumes,
)


def find_cache_entry(tx: Transaction, volume: Volume) -> Volume | None:
    """Return the entry for this volume's image on its back end."""
    return find_on_same_backend(volume, list_image_volumes(tx, volume), CACHED_IMAGE)


def add_cache_entry(service: VolumeService, tx: Transaction, volume: Volume, size_gib: int) -> None:
    """Start an entry from a volume that an image has just been converted into, if limits allow."""
    settings = service.settings.image_cache
    too_large = 0 < settings.max_size_gib < size_gib
    if settings.enabled and not too_large and find_cache_entry(tx, volume) is None:
        assert volume.image_id
        create_image_volume(service, tx, volume, CACHED_IMAGE, size_gib, volume.image_id)


def mark_recently_used(tx: Transaction, entry_id: str) -> None:
    """Touch an entry's `updated_at`, which decides the order of eviction."""
    if entry := VOLUMES.find(tx, entry_id):
        VOLUMES.update(tx, entry)


def evict_cache_entry(service: VolumeService, entry_id: str) -> None:
    with service.db.write() as tx:
        if entry := VOLUMES.first(tx, id=entry_id, status="available"):
            service.engine.start(tx, delete_volume_operation, entry)


def trim_image_cache(service: VolumeService) -> None:
    """Delete the image volumes that failed or whose image is gone, and entries over a limit."""
    with service.db.read() as tx:  # Usually there are none, and then no write lock is needed.
        if not any(_evictable(service, tx)):
            return
    with service.db.write() as tx:
        for volume in list(_evictable(service, tx)):
            service.engine.start(tx, delete_volume_operation, volume)


def _evictable(service: VolumeService, tx: Transaction) -> Iterator[Volume]:
    settings = service.settings.image_cache
    count: Counter[str] = Counter()
    size: Counter[str] = Counter()
    idle = (v for v in VOLUMES.all(tx, IS_IMAGE_VOLUME) if v.status in ("available", "error"))
    for volume in sorted(idle, key=lambda each: each.updated_at, reverse=True):
        if volume.status == "error" or not IMAGES.find(tx, volume.image_id or ""):
            yield volume
        elif volume.role == CACHED_IMAGE:
            backend = backend_name(volume.pool or "")
            count[backend] += 1
            size[backend] += volume.size
            too_many = 0 < settings.max_count < count[backend]
            too_large = 0 < settings.max_size_gib < size[backend]
            if not settings.enabled or too_many or too_large:
                yield volume
