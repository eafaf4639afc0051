"""The image service's collaborators, which every request and every step is given."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from skerry.cluster.cluster import Cluster
from skerry.core.quota import Quota
from skerry.core.service import Service
from skerry.image.settings import ImageSettings


@dataclass(frozen=True)
class ImageService(Service):
    cluster: Cluster
    settings: ImageSettings
    directory: Path

    @cached_property
    def quota(self) -> Quota:
        return Quota("image", self.settings.quota)

    def path(self, image_id: str) -> Path:
        return self.directory / image_id
