"""The service project's volumes: entries of the image cache, and volumes that hold an image."""

from collections import Counter
from collections.abc import Iterator

from skerry.core.database import Transaction
from skerry.core.errors import NoValidHost
from skerry.core.table import Condition
from skerry.image.tables import IMAGES
from skerry.storage.pools import backend_name
from skerry.volume import placing
from skerry.volume.operations.delete import delete
from skerry.volume.operations.image_copy import copy_for_image
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    CACHED_IMAGE,
    HELD_IMAGE,
    SERVICE_PROJECT_ID,
    VOLUME_TYPES,
    VOLUMES,
    Volume,
)

_ROLES = VOLUMES.c.role.in_([CACHED_IMAGE, HELD_IMAGE])


def copies(tx: Transaction, volume: Volume) -> list[Volume]:
    """Return the copies of a volume's image that are whole, or soon will be."""
    found = VOLUMES.all(tx, _ROLES, image_id=volume.image_id)
    return [copy for copy in found if copy.status in ("creating", "available")]


def near(volume: Volume, among: list[Volume], role: str) -> Volume | None:
    """Return the copy that is on a volume's back end."""
    return next((each for each in among if (each.role, _home(each)) == (role, _home(volume))), None)


def entry_for(tx: Transaction, volume: Volume) -> Volume | None:
    return near(volume, copies(tx, volume), CACHED_IMAGE)


def mark_used(tx: Transaction, copy_id: str) -> None:
    """An entry's `updated_at` is when it was last used."""
    if copy := VOLUMES.find(tx, copy_id):
        VOLUMES.update(tx, copy)


def being_copied(volume_id: str) -> tuple[Condition, ...]:
    """Select the service project's volumes that are still being cloned from this one."""
    making = VOLUMES.c.status == "creating"
    return making, VOLUMES.c.role.is_not(None), VOLUMES.c.source_volid == volume_id


def add(service: VolumeService, tx: Transaction, volume: Volume, size_gib: int) -> Volume | None:
    """Begin an entry from a volume that an image has just been converted into, if one may be."""
    limits = service.settings.image_cache
    too_large = 0 < limits.max_size_gib < size_gib
    if not limits.enabled or too_large or entry_for(tx, volume):
        return None
    assert volume.image_id
    return keep_copy(service, tx, volume, CACHED_IMAGE, size_gib, volume.image_id)


def keep_copy(
    service: VolumeService, tx: Transaction, source: Volume, role: str, size_gib: int, image_id: str
) -> Volume | None:
    """Begin a clone for the service project, if the source's pool has room for one."""
    try:
        placing.require_room(service, tx, source.pool, size_gib)
    except NoValidHost:
        return None
    copy = Volume(
        project_id=SERVICE_PROJECT_ID,
        user_id=SERVICE_PROJECT_ID,
        status="creating",
        name=f"image-{image_id}",
        description=f"The {role} {image_id}.",
        metadata={},
        size=size_gib,
        type_id=VOLUME_TYPES.default(tx).id,
        zone=source.zone,
        pool=source.pool,
        role=role,
        source_volid=source.id,
        image_id=image_id,
    )
    return service.engine.create(tx, copy_for_image, copy)


def evict(service: VolumeService, entry_id: str) -> None:
    with service.db.write() as tx:
        if entry := VOLUMES.first(tx, id=entry_id, status="available"):
            service.engine.start(tx, delete, entry)


def trim(service: VolumeService) -> None:
    """Delete the copies that failed, that have lost their image, or that pass a limit."""
    with service.db.read() as tx:
        if not any(_surplus(service, tx)):
            return
    with service.db.write() as tx:
        for copy in list(_surplus(service, tx)):
            service.engine.start(tx, delete, copy)


def _surplus(service: VolumeService, tx: Transaction) -> Iterator[Volume]:
    limits = service.settings.image_cache
    count: Counter[str] = Counter()
    size: Counter[str] = Counter()
    settled = (each for each in VOLUMES.all(tx, _ROLES) if each.status in ("available", "error"))
    for copy in sorted(settled, key=lambda each: each.updated_at, reverse=True):
        if copy.status == "error" or not IMAGES.find(tx, copy.image_id or ""):
            yield copy
        elif copy.role == CACHED_IMAGE:
            count[home := _home(copy)] += 1
            size[home] += copy.size
            too_many = 0 < limits.max_count < count[home]
            if not limits.enabled or too_many or 0 < limits.max_size_gib < size[home]:
                yield copy


def _home(volume: Volume) -> str:
    return backend_name(volume.pool or "")
