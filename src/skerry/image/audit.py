"""What `skerry check` compares: the files that images claim, and the files that exist."""

from collections.abc import Iterator

from skerry.core import files
from skerry.core.database import Transaction
from skerry.core.inventory import Claim, Item
from skerry.image.images.recover import WITH_DATA
from skerry.image.service import ImageService
from skerry.image.tables import IMAGES

_DATA = "image data"


def claims(service: ImageService, tx: Transaction) -> Iterator[Claim]:
    """Require a complete image's file on the node that received it. Any other node may have one."""
    for image in IMAGES.all(tx, IMAGES.c.status != "queued"):
        is_complete = image.status in WITH_DATA
        yield image.id, {_DATA} if is_complete and image.node == service.cluster.name else None


def inventory(service: ImageService) -> Iterator[Item]:
    for path in files.children(service.directory):
        yield Item(files.id_of(path), "partial upload" if path.suffix else _DATA)
