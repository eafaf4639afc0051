from skerry.compute import operations
from tests.compute.factories import SERVERS, make_server, request_server
from tests.image.factories import make_image
from tests.support.scenarios import GONE, acting, deleting, id_in, removing, scenario
from tests.volume.factories import make_volume

_DISCARD = deleting(SERVERS)


def _root_volume(user):
    volume = make_volume(user, imageRef=id_in(make_image(user)))
    root = {"source_type": "volume", "boot_index": 0, "delete_on_termination": True}
    return {"block_device_mapping_v2": [root | {"uuid": id_in(volume)}]}


@scenario(operations.create, ends="active", discard=_DISCARD)
def create(cloud):
    disks = _root_volume(cloud.demo)
    return lambda: id_in(request_server(cloud.demo, **disks))


@scenario(operations.delete, ends=GONE, discard=_DISCARD)
def delete(cloud):
    return removing(cloud.demo, make_server(cloud.demo, **_root_volume(cloud.demo)))


@scenario(operations.stop, ends="stopped", discard=_DISCARD)
def stop(cloud):
    return acting(cloud.demo, make_server(cloud.demo), "os-stop")


@scenario(operations.start, ends="active", discard=_DISCARD)
def start(cloud):
    cloud.demo.act(server := make_server(cloud.demo), "os-stop")
    return acting(cloud.demo, server, "os-start")


@scenario(operations.clear_up, ends="stopped", discard=_DISCARD)
def guest_halts_itself(cloud):
    server_id = id_in(make_server(cloud.demo, availability_zone="az1"))

    def act():
        cloud.node.compute.hypervisor("host1").press_power_button(server_id)
        cloud.node.caretakers[-1].tend()
        return server_id

    return act
