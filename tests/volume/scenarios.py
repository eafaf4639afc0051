from skerry.volume import operations
from tests.image.factories import make_image
from tests.support.scenarios import GONE, deleting, id_in, removing, scenario
from tests.volume.factories import VOLUMES, make_volume, request_volume


@scenario(operations.create, ends="available", discard=deleting(VOLUMES))
def create(cloud):
    image = make_image(cloud.demo)
    return lambda: id_in(request_volume(cloud.demo, imageRef=id_in(image)))


@scenario(operations.delete, ends=GONE, discard=deleting(VOLUMES))
def delete(cloud):
    return removing(cloud.demo, make_volume(cloud.demo))
