"""A scenario for each operation, which `tests/test_operations.py` fails at every step."""

from skerry.image import operations
from tests.image.factories import IMAGES, make_image
from tests.support.scenarios import GONE, deleting, removing, scenario


@scenario(operations.delete_image_operation, ends=GONE, discard=deleting(IMAGES))
def delete(cloud):
    return removing(cloud.demo, make_image(cloud.demo))
