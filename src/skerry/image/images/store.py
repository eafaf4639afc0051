"""Where images' data is kept: in a file on the node that received it, and in copies on others.

Another node fetches its copy when it first needs the image.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from skerry.core import files
from skerry.core.errors import DriverError, Unavailable
from skerry.core.locks import KeyedLock
from skerry.host.disk_images import DiskImage
from skerry.image.images.lookup import get_active_image
from skerry.image.service import ImageService
from skerry.image.tables import IMAGES, USED_IDS, Image


class ImageStore:
    """The image files of one node. Other nodes call it too."""

    def __init__(self, service: ImageService) -> None:
        self._service = service
        self._locks = KeyedLock()

    def find(self, image_id: str) -> Path | None:
        return path if (path := self._service.path(image_id)).exists() else None

    def fetch(self, image_id: str) -> Path:
        """Return an image's file, which is first copied from another node if it is not here."""
        service, path = self._service, self._service.path(image_id)
        with self._locks.hold(image_id):
            if service.cluster.is_joined and not path.exists():
                with service.db.read() as tx:
                    image = IMAGES.get(tx, image_id)
                with files.building(path) as partial:
                    sha512 = hashlib.sha512()
                    files.write_sparse(
                        _hashed(stream_image(service, image), sha512.update), partial
                    )
                    if sha512.hexdigest() != image.sha512:
                        raise DriverError(f"Another node's copy of image {image_id} is damaged.")
        return path

    def prune(self) -> None:
        """Remove the files of deleted images. A file whose name no image ever had is kept."""
        paths = {path.name: path for path in files.children(self._service.directory)}
        with self._service.db.read() as tx:
            used = USED_IDS.all(tx, USED_IDS.c.id.in_(paths))
            kept = IMAGES.all(tx, IMAGES.c.id.in_(paths), IMAGES.c.status != "pending_delete")
        for image_id in {each.id for each in used} - {each.id for each in kept}:
            paths[image_id].unlink(missing_ok=True)


def fetch_image(service: ImageService, node: str, image_id: str) -> DiskImage:
    """Make sure that a node has an image's file, and return it. Call it outside any transaction."""
    with service.db.read() as tx:
        disk_format = get_active_image(tx, image_id).disk_format
    assert disk_format, "an image gets data only once it has a format"
    return DiskImage(service.cluster.reach(node, ImageStore).fetch(image_id), disk_format)


def stream_image(service: ImageService, image: Image) -> Iterator[bytes]:
    """Read an image's data from this node, or else from any other that has it."""
    cluster = service.cluster
    for node in (cluster.name, *cluster.peers_up):
        with suppress(Unavailable):
            if path := cluster.reach(node, ImageStore).find(image.id):
                return cluster.machine.sender(cluster.address_for(cluster.name, node)).file(path)
    raise Unavailable(f"No node that is up has the data of image {image.id}.")


def prune_other_nodes(service: ImageService) -> None:
    for node in service.cluster.peers_up:
        with suppress(Unavailable):  # That node's periodic task will prune instead.
            service.cluster.reach(node, ImageStore).prune()


def _hashed(chunks: Iterable[bytes], add: Callable[[bytes], None]) -> Iterator[bytes]:
    for chunk in chunks:
        add(chunk)
        yield chunk
