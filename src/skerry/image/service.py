"""The image service's collaborators, which every request and every step is given."""

from dataclasses import dataclass
from pathlib import Path

from skerry.cluster.cluster import Cluster
from skerry.core.service import Service
from skerry.image.settings import ImageSettings


@dataclass(frozen=True)
class ImageService(Service):
    cluster: Cluster
    settings: ImageSettings
    directory: Path

    def path(self, image_id: str) -> Path:
        return self.directory / image_id
