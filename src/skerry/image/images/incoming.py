"""The file into which an image's data arrives, from a client or from a web server."""

import hashlib
import shutil

from skerry.core import files
from skerry.core.database import Transaction
from skerry.core.errors import Invalid, TooLarge
from skerry.core.fields import GIB, Json
from skerry.host import disk_images
from skerry.host.machine import nearest_existing
from skerry.image.quotas.enforce import require_quota
from skerry.image.service import ImageService
from skerry.image.tables import Image

_QUOTA_CHECKED_EVERY = 16 << 20  # Bytes. A client need not say how many it will send.


def require_formats(image: Image) -> str:
    if image.disk_format is None or image.container_format is None:
        raise Invalid("An image needs disk_format and container_format before its data.")
    return image.disk_format


class IncomingData:
    def __init__(self, service: ImageService, image: Image, limit: str = "image_size_total"):
        """`limit` is the quota that the data counts against."""
        self._service, self._image, self._limit = service, image, limit
        self._format = require_formats(image)
        self._md5, self._sha512 = hashlib.md5(usedforsecurity=False), hashlib.sha512()
        self._declared_size: int | None = None
        self._size = 0
        self._has_file = False
        self._path = service.path(image.id)
        self._partial = files.partial_of(self._path)

    def admit(self, tx: Transaction, declared_size: int | None) -> None:
        """Check the size. No file is made yet, since the transaction may not commit."""
        self._declared_size = declared_size
        self._require_within_limit(declared_size or 0)
        self._require_free_space(declared_size or 0)
        self._require_quota(tx, declared_size or 0)

    def write(self, chunk: bytes) -> None:
        self._size += len(chunk)
        self._require_within_limit(self._size)
        self._require_free_space(len(chunk))
        if self._size % _QUOTA_CHECKED_EVERY < len(chunk):
            with self._service.db.read() as tx:
                self._require_quota(tx, self._size)
        self._md5.update(chunk)
        self._sha512.update(chunk)
        self._ensure_file()
        with self._partial.open("ab") as file:
            file.write(chunk)

    def inspect(self) -> Json:
        """Check the whole file, and return the image's attributes. This is slow."""
        if self._declared_size not in (None, self._size):
            raise Invalid(f"{self._size} bytes arrived, but {self._declared_size} were declared.")
        self._ensure_file()
        virtual_size = disk_images.inspect(self._partial, self._format)
        self._require_within_limit(virtual_size)
        files.sync(self._partial)
        return {
            "node": self._service.cluster.name,
            "size": self._size,
            "virtual_size": virtual_size,
            "md5": self._md5.hexdigest(),
            "sha512": self._sha512.hexdigest(),
        }

    def publish(self, tx: Transaction) -> None:
        self._require_quota(tx, self._size)
        files.publish(self._partial, self._path)

    def discard(self) -> None:
        self._partial.unlink(missing_ok=True)

    def _ensure_file(self) -> None:
        if not self._has_file:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self.discard()
            self._partial.touch(mode=0o600)
            self._has_file = True

    def _require_quota(self, tx: Transaction, size: int) -> None:
        require_quota(self._service, tx, self._image.project_id, **{self._limit: size})

    def _require_free_space(self, size: int) -> None:
        directory = nearest_existing(self._service.directory)
        is_on_reserve = self._service.cluster.machine.is_on_reserve(directory)
        if is_on_reserve or size > shutil.disk_usage(directory).free:
            raise TooLarge("The disk that holds the images has no room for this one.")

    def _require_within_limit(self, size: int) -> None:
        limit = self._service.settings.max_size_gib
        if size > limit * GIB:
            raise TooLarge(f"The image is larger than the limit of {limit} GiB.")
