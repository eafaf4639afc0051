"""An image's data on the nodes that did not receive it. Each fetches a copy at its first use."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from skerry.core import files
from skerry.core.database import Transaction
from skerry.core.errors import DriverError, Invalid, Unavailable
from skerry.core.locks import KeyedLock
from skerry.host.disk_images import DiskImage
from skerry.image.service import ImageService
from skerry.image.tables import IMAGES, SPENT_IDS, Image


class Copies:
    """Those of one node."""

    def __init__(self, service: ImageService) -> None:
        self._service = service
        self._locks = KeyedLock()

    def find(self, image_id: str) -> Path | None:
        return path if (path := self._service.path(image_id)).exists() else None

    def provide(self, image_id: str) -> Path:
        service, path = self._service, self._service.path(image_id)
        with self._locks.hold(image_id):
            if service.cluster.is_joined and not path.exists():
                with service.db.read() as tx:
                    image = IMAGES.get(tx, image_id)
                with files.building(path) as partial:
                    if _store(read(service, image), partial) != image.sha512:
                        raise DriverError(f"Another node's copy of image {image_id} is damaged.")
        return path

    def prune(self) -> None:
        """Remove the data of deleted images. An id that was never used proves nothing."""
        held = {path.name: path for path in files.children(self._service.directory)}
        with self._service.db.read() as tx:
            spent = SPENT_IDS.all(tx, SPENT_IDS.c.id.in_(held))
            kept = IMAGES.all(tx, IMAGES.c.id.in_(held), IMAGES.c.status != "pending_delete")
        for image_id in {each.id for each in spent} - {each.id for each in kept}:
            held[image_id].unlink(missing_ok=True)


def usable(tx: Transaction, image_id: str) -> Image:
    """Return an image that was accepted as a source, if it is still there."""
    if (image := IMAGES.first(tx, id=image_id, status="active")) is None:
        raise Invalid(f"Image {image_id} was deleted or deactivated before it could be copied.")
    return image


def on(service: ImageService, node: str, image_id: str) -> DiskImage:
    """Return an image's file on a node. Call it outside any transaction."""
    with service.db.read() as tx:
        disk_format = usable(tx, image_id).disk_format
    assert disk_format, "an image gets data only once it has a format"
    return DiskImage(service.cluster.reach(node, Copies).provide(image_id), disk_format)


def read(service: ImageService, image: Image) -> Iterator[bytes]:
    """Stream an image's data from any node that has it, this one by choice."""
    cluster = service.cluster
    for node in (cluster.name, *cluster.peers_up):
        with suppress(Unavailable):
            if path := cluster.reach(node, Copies).find(image.id):
                return cluster.machine.sender(cluster.address_for(cluster.name, node)).file(path)
    raise Unavailable(f"No node that is up has the data of image {image.id}.")


def prune_everywhere(service: ImageService) -> None:
    for node in service.cluster.peers_up:
        with suppress(Unavailable):  # It prunes by itself too.
            service.cluster.reach(node, Copies).prune()


def _store(chunks: Iterable[bytes], path: Path) -> str:
    """Write a file with holes for its zeros, and return its hash."""
    sha512 = hashlib.sha512()
    with path.open("wb") as file:
        for chunk in chunks:
            sha512.update(chunk)
            if chunk.count(0) == len(chunk):
                file.seek(len(chunk), os.SEEK_CUR)
            else:
                file.write(chunk)
        file.truncate()
    return sha512.hexdigest()
