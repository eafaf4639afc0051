from collections.abc import Iterator

from skerry.core import files
from skerry.core.caretaker import Caretaker
from skerry.core.database import Transaction
from skerry.core.inventory import Claim, Item
from skerry.image import uploads
from skerry.image.service import ImageService
from skerry.image.tables import IMAGES

_DATA = "image data"


class ImageCaretaker(Caretaker[ImageService]):
    def restore(self) -> None:
        uploads.abort_all(self.service)

    def claims(self, tx: Transaction, *, running: bool) -> Iterator[Claim]:
        for image in IMAGES.all(tx, IMAGES.c.status != "queued"):
            yield image.id, {_DATA} if image.status in ("active", "deactivated") else None

    def inventory(self) -> Iterator[Item]:
        for path in files.children(self.service.directory):
            yield Item(files.id_of(path), "partial upload" if path.suffix else _DATA)
