"""The image service's periodic task."""

from collections.abc import Iterator

from skerry.core.periodic import Task
from skerry.image.images.store import ImageStore
from skerry.image.service import ImageService


def tasks(service: ImageService) -> Iterator[Task]:
    if (cluster := service.cluster).is_joined:
        yield Task("prune the copies of images", cluster.reach(cluster.name, ImageStore).prune)
