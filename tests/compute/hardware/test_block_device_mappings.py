"""The volumes that a create request maps."""

from tests.compute.factories import (
    SERVERS,
    at_rest,
    console,
    make_server,
    request_server,
    root_volume,
)
from tests.compute.helpers import NEW_VOLUME
from tests.image.factories import make_image
from tests.network.factories import PORTS
from tests.support.scenarios import id_in
from tests.volume.factories import VOLUMES, make_volume


def test_mappings_make_volumes_which_go_with_the_server_if_they_say_so(cloud, server_request):
    source = make_volume(cloud.demo, size=2)
    snapshot = cloud.demo.post("/volume/v3/snapshots", snapshot={"volume_id": id_in(source)})
    cloud.settle()
    root = NEW_VOLUME | {
        "source_type": "image",
        "uuid": server_request["imageRef"],
        "boot_index": "0",
    }
    disks = [
        NEW_VOLUME | {"delete_on_termination": "true"},
        root | {"delete_on_termination": True},
        {"source_type": "snapshot", "uuid": snapshot["id"], "boot_index": -1},
    ]
    server = make_server(cloud.demo, block_device_mapping_v2=disks)
    assert cloud.demo.get(server)["image"] == ""
    blank, booted, copy = cloud.demo.get(f"{server}/os-volume_attachments")
    assert [each["device"] for each in (booted, blank, copy)] == [
        "/dev/vda",
        "/dev/vdb",
        "/dev/vdc",
    ]
    assert f"Disk 1 is {booted['id']}" in console(cloud.demo, server)
    cloud.demo.remove(server)
    cloud.settle()
    left = {
        each["id"]: (each["status"], each["size"]) for each in cloud.demo.get(f"{VOLUMES}/detail")
    }
    assert left == dict.fromkeys([id_in(source), copy["id"]], ("available", 2))


def test_a_volume_that_cannot_be_made_fails_the_server_and_frees_the_rest(cloud):
    root = root_volume(cloud.demo)
    cloud.fault("volume.create")
    server = request_server(cloud.demo, block_device_mapping_v2=[root, NEW_VOLUME])
    assert "could not be made" in at_rest(cloud.demo, server)["fault"]["message"]
    cloud.settle()
    assert [(v["id"], v["status"]) for v in cloud.demo.get(f"{VOLUMES}/detail")] == [
        (root["uuid"], "available")
    ]
    assert cloud.demo.get(PORTS) == []
    assert "on no host" in cloud.demo.refused(
        409, "POST", f"{server}/action", reboot={"type": "HARD"}
    )


def test_a_delete_during_the_build_takes_the_new_volumes_along(cloud, server_request):
    with cloud.paused():
        cloud.demo.request(
            "DELETE",
            request_server(cloud.demo, **server_request, block_device_mapping_v2=[NEW_VOLUME]),
        )
    cloud.settle()
    assert cloud.demo.get(VOLUMES) == cloud.demo.get(SERVERS) == []


def test_a_legacy_mapping_boots_only_as_the_first_disk_or_without_an_image(cloud):
    user, image = cloud.demo, id_in(make_image(cloud.demo))
    for named, image_ref, device in [
        ({}, image, "/dev/vdb"),
        ({"device_name": "vda"}, image, "/dev/vda"),
        ({}, None, "/dev/vda"),
    ]:
        volume = make_volume(user, imageRef=image)
        mapping = {"volume_id": id_in(volume), "delete_on_termination": "0"} | named
        server = make_server(user, imageRef=image_ref, block_device_mapping=[mapping])
        assert user.get(volume)["attachments"][0]["device"] == device
        user.remove(server)
        user.wait(volume, "available")


def test_a_mapping_may_have_the_older_keys_that_nova_takes(cloud, server_request):
    root = root_volume(cloud.demo) | {"snapshot_id": None, "virtual_name": None}
    other = [root | {"volume_id": id_in(make_volume(cloud.demo))}]
    request = server_request | {"imageRef": "", "block_device_mapping_v2": other}
    assert "repeat the 'uuid'" in cloud.demo.refused(400, "POST", SERVERS, server=request)
    make_server(cloud.demo, block_device_mapping_v2=[root | {"volume_id": root["uuid"]}])
