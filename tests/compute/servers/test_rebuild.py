"""Rebuilding a server."""

import json

import pytest

from tests.compute.factories import (
    at,
    at_rest,
    make_server,
    root_volume,
    take,
)
from tests.compute.helpers import (
    COMPUTE,
    DISKS,
    drives_of,
    new_image,
)
from tests.image.factories import make_image
from tests.support.scenarios import id_in
from tests.volume.factories import VOLUMES


def test_a_rebuild_changes_what_it_is_asked_to(cloud):
    server, image = make_server(cloud.demo), id_in(make_image(cloud.demo))
    for hungry in ({"min_ram": 257}, {"min_disk": 2}):
        too_much = {"imageRef": id_in(make_image(cloud.demo, **hungry))}
        assert "needs" in cloud.demo.refused(400, "POST", f"{server}/action", rebuild=too_much)
    take(cloud.demo, server, "os-stop")
    reply = cloud.demo.act(
        server, "rebuild", {"imageRef": image, "name": "new", "metadata": {"a": "b"}}
    )
    assert (reply["status"], len(reply["adminPass"])) == ("REBUILD", 12)
    view = at_rest(cloud.demo, server)
    assert (view["status"], view["name"], view["image"]["id"]) == ("SHUTOFF", "new", image)
    assert view["metadata"] == {"a": "b"}

    on_volume = make_server(cloud.demo, block_device_mapping_v2=[root_volume(cloud.demo)])
    cloud.demo.refused(400, "POST", f"{on_volume}/action", rebuild={"imageRef": image})


@pytest.mark.parametrize(
    ("disk_format", "mapped", "expected"),
    [
        ("raw", {"disk_bus": "sata"}, [(1, "sata", "disk", 0)]),
        ("iso", {"device_type": "disk", "disk_bus": "ide"}, [(1, "ide", "disk", 0)]),
        ("iso", {"device_type": "disk"}, [(1, "virtio", "disk", 0)]),
        ("raw", {"device_type": "cdrom"}, [(1, "virtio", "disk", 0), (19, "ide", "cd", 1)]),
    ],
)
def test_a_rebuild_keeps_what_the_root_was_mapped_as(cloud, started, disk_format, mapped, expected):
    image_id = new_image(cloud, disk_format=disk_format)
    root = {"source_type": "image", "uuid": image_id, "boot_index": 0} | mapped
    take(cloud.demo, make_server(cloud.demo, **{DISKS: [root]}), "rebuild", {"imageRef": image_id})
    assert [drives_of(each) for each in started] == [expected] * 2


def test_a_rebuild_reads_a_root_volumes_metadata_again(cloud, started):
    root = root_volume(cloud.demo, blind := make_image(cloud.demo, hw_video_model="none"))
    server = make_server(cloud.demo, **{DISKS: [root]})
    changed = {"metadata": {"hw_video_model": "vga"}}
    cloud.demo.act(f"{VOLUMES}/{root['uuid']}", "os-set_image_metadata", changed)
    take(cloud.demo, server, "rebuild", {"imageRef": id_in(blind)})
    assert [each.devices.video_model for each in started] == [None, "vga"]


def test_a_rebuild_gives_the_guest_another_key_and_other_user_data(cloud, drives):
    user = at(cloud.demo, "2.90")
    pair = user.post(f"{COMPUTE}/os-keypairs", keypair={"name": "new"})
    server, body = make_server(user, "old"), {"imageRef": new_image(cloud)}
    user.refused(400, "POST", f"{server}/action", rebuild=body | {"key_name": "none"})
    reply = user.act(
        server, "rebuild", body | {"key_name": "new", "user_data": "bmV3", "hostname": "db"}
    )
    assert (reply["key_name"], reply["user_data"]) == ("new", "bmV3")
    at_rest(user, server)
    take(user, server, "rebuild", body | {"key_name": None, "user_data": None})
    told = [json.loads(each["/openstack/latest/meta_data.json"]) for each in drives]
    assert [each.get("public_keys") for each in told] == [None, {"new": pair["public_key"]}, None]
    assert [each["hostname"] for each in told] == ["guest", "db", "db"]
    assert [each.get("/openstack/latest/user_data") for each in drives] == [b"old", b"new", None]


def test_a_rebuild_writes_the_image_to_a_root_volume(cloud, started):
    user, root = at(cloud.demo, "2.93"), root_volume(cloud.demo)
    server, volume = make_server(user, **{DISKS: [root]}), f"{VOLUMES}/{root['uuid']}"
    too_big = {"imageRef": new_image(cloud, min_disk=99)}
    assert "needs 99" in user.refused(400, "POST", f"{server}/action", rebuild=too_big)
    body = {"imageRef": new_image(cloud, hw_video_model="none")}

    cloud.fault("volume.extend", times=1)
    assert take(user, server, "rebuild", body) == "ERROR"
    assert "could not be written" in user.get(server)["fault"]["message"]
    assert (user.get(volume)["status"], len(started)) == ("error", 1)

    assert take(user, server, "rebuild", body) == "ACTIVE"
    view = user.get(volume)
    assert (view["status"], view["volume_image_metadata"]["image_id"]) == (
        "in-use",
        body["imageRef"],
    )
    assert [each.devices.video_model for each in started] == ["vga", None]
