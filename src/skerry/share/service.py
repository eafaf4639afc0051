"""What the share service's requests and operations work with."""

from dataclasses import dataclass
from typing import cast

from skerry.network.service import NetworkService
from skerry.share.backends import ShareBackend
from skerry.share.drivers.protocol import ShareDriver
from skerry.share.settings import ShareSettings
from skerry.storage.service import StorageService


@dataclass(frozen=True)
class ShareService(StorageService[ShareDriver]):
    settings: ShareSettings
    network: NetworkService
    blueprint_replies: bool  # The setting `api.blueprint_replies`.

    @property
    def backends(self) -> list[ShareBackend]:
        return [self.backend(name) for name in self.pools.backends]

    def backend(self, pool: str) -> ShareBackend:
        """Return a pool's back end, or the back end of this name."""
        return cast("ShareBackend", self.pools.backend(pool))
