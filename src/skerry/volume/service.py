"""The volume service's collaborators, which every request and every step is given."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

from skerry.image.service import ImageService
from skerry.placement.enabled_filters import Policy
from skerry.storage.service import StorageService
from skerry.volume.consumers import Consumer, ConsumerNode
from skerry.volume.drivers.nbd_clients import NbdClients
from skerry.volume.drivers.protocol import VolumeDriver
from skerry.volume.settings import VolumeBackendSettings, VolumeSettings


@dataclass(frozen=True)
class VolumeService(StorageService[VolumeDriver]):
    settings: VolumeSettings
    images: ImageService
    policy: Policy
    conversion_dir: Path
    nbd_clients: NbdClients
    blueprint_replies: bool = False  # The setting `api.blueprint_replies`.
    # The compute service is built after this one, and then adds itself.
    consumers: list[Consumer] = field(default_factory=list)
    consumer_nodes: list[ConsumerNode] = field(default_factory=list)

    def driver(self, pool: str) -> VolumeDriver:
        return self.pools.backend(pool).usable()

    def settings_of(self, pool: str) -> VolumeBackendSettings:
        return cast("VolumeBackendSettings", self.pools.backend(pool).settings)
