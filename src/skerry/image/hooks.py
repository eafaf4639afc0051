from collections.abc import Iterator

from skerry.core import files
from skerry.core.database import Transaction
from skerry.core.inventory import Claim, Item
from skerry.core.periodic import Task
from skerry.core.service_hooks import ServiceHooks
from skerry.image import uploads
from skerry.image.copies import Copies
from skerry.image.service import ImageService
from skerry.image.tables import IMAGES, LIFECYCLE

_DATA = "image data"


class ImageHooks(ServiceHooks[ImageService]):
    def start_up(self) -> None:
        uploads.abort_all(self.service)

    def tasks(self) -> Iterator[Task]:
        if (cluster := self.service.cluster).is_joined:
            yield Task("prune the copies of images", cluster.reach(cluster.name, Copies).prune)

    def mark_lost(self, tx: Transaction, node: str) -> None:
        for image in IMAGES.all(tx, status="saving", node=node):
            LIFECYCLE.move(tx, image, "queued")

    def claims(self, tx: Transaction, *, running: bool) -> Iterator[Claim]:
        for image in IMAGES.all(tx, IMAGES.c.status != "queued"):
            is_whole = image.status in ("active", "deactivated")
            yield (
                image.id,
                {_DATA} if is_whole and image.node == self.service.cluster.name else None,
            )

    def inventory(self) -> Iterator[Item]:
        for path in files.children(self.service.directory):
            yield Item(files.id_of(path), "partial upload" if path.suffix else _DATA)
