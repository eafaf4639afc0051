"""A scenario for each operation, which `tests/test_operations.py` fails at every step."""

from skerry.image import operations
from tests.image import web_server
from tests.image.factories import IMAGES, make_image, queue_image, request_import
from tests.support.scenarios import GONE, deleting, id_in, removing, scenario


@scenario(operations.delete_image_operation, ends=GONE, discard=deleting(IMAGES))
def delete(cloud):
    return removing(cloud.demo, make_image(cloud.demo))


@scenario(operations.import_image_operation, ends="active", discard=deleting(IMAGES))
def web_download(cloud):
    url, image = web_server.allowed_for(cloud), queue_image(cloud.demo)

    def act():
        request_import(cloud.demo, image, f"{url}/disk").raise_for_status()
        return id_in(image)

    return act
