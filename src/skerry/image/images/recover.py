"""Making recovered rows of images agree with the files that the repository had."""

from skerry.core import files, messages
from skerry.image.service import ImageService
from skerry.image.tables import IMAGE_LIFECYCLE, IMAGES, NO_DATA

WITH_DATA = {"active", "deactivated", "uploading"}
_LOST = "Its data was lost with the machine, and it had no backup. Upload it again."


def begin_recovery(service: ImageService) -> None:
    """Queue the images that have no file, so that they can be uploaded under the same id."""
    whole = set()
    with service.db.write() as tx:
        for image in IMAGES.all(tx, status=WITH_DATA | {"saving", "importing"}):
            if image.status in WITH_DATA and service.path(image.id).exists():
                whole.add(service.path(image.id))
                IMAGES.update(tx, image, node=service.cluster.name)
            else:
                IMAGE_LIFECYCLE.take_back(tx, image, "queued", last_import=None, **NO_DATA)
                messages.create(tx, "image.recover", "image", image, _LOST)
    for path in set(files.children(service.directory)) - whole:
        path.unlink()  # It was deleted, or still being uploaded.
