from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

from skerry.image.service import ImageService
from skerry.placement.policy import Policy
from skerry.storage.service import StorageService
from skerry.volume.consumers import Consumer
from skerry.volume.drivers.protocol import VolumeDriver
from skerry.volume.drivers.relays import Relays
from skerry.volume.settings import VolumeBackendSettings, VolumeSettings


@dataclass(frozen=True)
class VolumeService(StorageService[VolumeDriver]):
    settings: VolumeSettings
    images: ImageService
    policy: Policy
    conversion_dir: Path
    relays: Relays
    consumers: list[Consumer] = field(default_factory=list)  # They are made later, and added.

    def driver(self, pool: str) -> VolumeDriver:
        return self.pools.backend(pool).usable()

    def settings_of(self, pool: str) -> VolumeBackendSettings:
        return cast("VolumeBackendSettings", self.pools.backend(pool).settings)
