from dataclasses import dataclass, field

from skerry.image.service import ImageService
from skerry.storage.service import StorageService
from skerry.volume.consumers import Consumer
from skerry.volume.drivers.protocol import VolumeDriver
from skerry.volume.settings import VolumeSettings


@dataclass(frozen=True)
class VolumeService(StorageService[VolumeDriver]):
    settings: VolumeSettings
    images: ImageService
    consumers: list[Consumer] = field(default_factory=list)  # They are made later, and added.

    def driver(self, pool: str) -> VolumeDriver:
        return self.pools.backend(pool).usable()
