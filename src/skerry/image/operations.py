"""Every operation of the image service, for the engine to register."""

from skerry.image.images.delete import delete_image_operation
from skerry.image.images.import_data import import_image_operation

__all__ = ["delete_image_operation", "import_image_operation"]
