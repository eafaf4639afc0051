from dataclasses import dataclass

from skerry.image.service import ImageService
from skerry.storage.service import StorageService
from skerry.volume.drivers.protocol import VolumeDriver
from skerry.volume.settings import VolumeSettings


@dataclass(frozen=True)
class VolumeService(StorageService[VolumeDriver]):
    settings: VolumeSettings
    images: ImageService

    def driver(self, pool: str) -> VolumeDriver:
        return self.pools.backend(pool).usable()
