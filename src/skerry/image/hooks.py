"""What the image service does when a node starts, runs, is audited or is lost."""

from collections.abc import Iterator

from skerry.core.database import Transaction
from skerry.core.inventory import Claim, Holding, Item
from skerry.core.periodic import Task
from skerry.core.service_hooks import ServiceHooks
from skerry.image import audit, periodic
from skerry.image.images import recover
from skerry.image.images.upload import abort_interrupted_uploads
from skerry.image.service import ImageService
from skerry.image.tables import IMAGE_LIFECYCLE, IMAGES, NO_DATA


class ImageHooks(ServiceHooks[ImageService]):
    def start_up(self) -> None:
        abort_interrupted_uploads(self.service)

    def tasks(self) -> Iterator[Task]:
        return periodic.tasks(self.service)

    def mark_lost(self, tx: Transaction, node: str) -> None:
        for image in IMAGES.all(tx, status={"saving", "uploading"}, node=node):
            IMAGE_LIFECYCLE.move(tx, image, "queued", **NO_DATA)

    def holdings(self, tx: Transaction) -> Iterator[Holding]:
        for image in IMAGES.all(tx, status=recover.WITH_DATA):
            yield Holding("image", image.id, image.name)

    def begin_recovery(self) -> None:
        recover.begin_recovery(self.service)

    def claims(self, tx: Transaction, *, running: bool) -> Iterator[Claim]:
        return audit.claims(self.service, tx)

    def inventory(self) -> Iterator[Item]:
        return audit.inventory(self.service)
