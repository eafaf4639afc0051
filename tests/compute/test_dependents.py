"""What a server needs is not destroyed, and a server takes with it only what is its own."""

import pytest

from skerry.compute import operations, tables
from skerry.network.drivers.protocol import LINK
from skerry.volume import operations as volume_operations
from skerry.volume.tables import ATTACHMENTS
from tests.compute.factories import at, at_rest, console, make_server, request_server, take
from tests.image.factories import IMAGES, make_image, upload
from tests.share.factories import make_share
from tests.support.scenarios import id_in
from tests.support.steps import failing, held_after_call, held_before
from tests.volume.disks import assert_holds, noise, write
from tests.volume.factories import (
    VOLUMES,
    latest,
    make_type,
    refused_action,
    request_volume,
)

pytestmark = pytest.mark.settings("compute.shutdown_timeout=0")

DATA = noise("data")
HARD = {"type": "HARD"}


def image_named(cloud, name):
    (image,) = cloud.demo.get(IMAGES, name=name)["images"]
    return f"{IMAGES}/{image['id']}"


def from_new_volume(cloud, **mapping):
    source = {"source_type": "image", "uuid": id_in(make_image(cloud.demo)), "boot_index": 0}
    mapping = source | {"destination_type": "volume", "volume_size": 1} | mapping
    server = request_server(cloud.demo, block_device_mapping_v2=[mapping])
    (volume,) = cloud.demo.get(VOLUMES)
    return server, f"{VOLUMES}/{volume['id']}"


def reset(cloud, server):
    cloud.admin.act(server, "os-resetState", {"state": "error"})


def test_the_image_of_a_shelved_server_cannot_be_deleted(any_cloud):
    cloud, server = any_cloud, make_server(any_cloud.demo)
    assert take(cloud.demo, server, "shelve") == "SHELVED_OFFLOADED"
    image = image_named(cloud, "guest-shelved")
    for user in (cloud.demo, cloud.admin):
        assert f"holds the disk of server {id_in(server)}" in user.refused(409, "DELETE", image)
    reset(cloud, server)
    cloud.demo.refused(409, "DELETE", image)
    cloud.admin.act(server, "os-resetState", {"state": "active"})
    assert take(cloud.demo, server, "unshelve") == "ACTIVE"
    cloud.demo.wait_until_gone(image)


@pytest.mark.parametrize("step", ["capture", "record_shelving", "finish"])
def test_nor_can_it_be_deleted_or_written_to_while_the_server_is_shelved(cloud, step):
    server = make_server(cloud.demo)
    with held_before(cloud, operations.shelve_server_operation, step) as arrival:
        cloud.demo.act(server, "shelve")
        arrival()
        cloud.demo.refused(409, "DELETE", image := image_named(cloud, "guest-shelved"))
        assert not upload(cloud.demo, image, DATA).is_success
    assert at_rest(cloud.demo, server)["status"] == "SHELVED_OFFLOADED"


def test_an_image_stays_while_a_server_or_a_volume_is_made_from_it(cloud):
    first, second = (make_image(cloud.admin, visibility="public") for _ in range(2))
    with cloud.paused():
        server = request_server(cloud.demo, imageRef=id_in(first))
        volume = request_volume(cloud.demo, imageRef=id_in(second))
        assert "a server of another project" in cloud.admin.refused(409, "DELETE", first)
        assert "a volume of another project" in cloud.admin.refused(409, "DELETE", second)
    cloud.demo.wait(server, "ACTIVE")
    cloud.demo.wait(volume, "available")
    for image in (first, second):
        cloud.admin.remove(image)


def test_an_unshelve_keeps_the_image_that_a_volume_is_being_made_from(cloud):
    take(cloud.demo, server := make_server(cloud.demo), "shelve")
    image = image_named(cloud, "guest-shelved")
    with held_before(cloud, volume_operations.create_volume_operation, "provision"):
        volume = request_volume(cloud.demo, imageRef=id_in(image))
        assert take(cloud.demo, server, "unshelve") == "ACTIVE"
    cloud.demo.wait(volume, "available")
    assert "The image was kept" in cloud.demo.messages(id_in(image))[0]


@pytest.mark.parametrize("step", ["prepare", "finish"])
def test_a_boot_volume_outlives_a_server_whose_build_was_reset(any_cloud, drivers, step):
    cloud = any_cloud
    with held_before(cloud, operations.create_server_operation, step) as arrival:
        server, volume = from_new_volume(cloud, delete_on_termination=False)
        arrival()
        reset(cloud, server)
    assert take(cloud.demo, server, "reboot", HARD) == "ACTIVE"
    assert cloud.demo.get(volume)["status"] == "in-use"
    if drivers == "real":
        write(cloud, volume, DATA)
    cloud.demo.remove(server)
    cloud.settle()
    assert cloud.demo.get(volume)["status"] == "available"
    if drivers == "real":
        assert_holds(cloud, volume, DATA)


def test_a_server_that_was_reset_boots_once_its_volume_is_whole(cloud):
    with held_before(cloud, volume_operations.create_volume_operation, "provision"):
        with held_before(cloud, operations.create_server_operation, "await_new_volumes") as arrival:
            server, volume = from_new_volume(cloud)
            arrival()
            reset(cloud, server)
        cloud.demo.act(server, "reboot", HARD)
    assert at_rest(cloud.demo, server)["status"] == "ACTIVE"
    assert f"Disk 1 is {id_in(volume)}" in console(cloud.demo, server)
    image_id = cloud.demo.get(volume)["volume_image_metadata"]["image_id"]
    assert take(cloud.demo, server, "rebuild", {"imageRef": image_id}) == "ACTIVE"


def test_a_server_that_was_reset_before_it_had_a_disk_stays_in_error_without_its_image(cloud):
    image = make_image(cloud.demo)
    with cloud.paused():
        reset(cloud, server := request_server(cloud.demo, imageRef=id_in(image)))
    cloud.demo.remove(image)
    assert take(cloud.demo, server, "os-stop") == "ERROR"
    assert "before it could be copied" in cloud.demo.messages(id_in(server))[0]
    assert (
        take(cloud.demo, server, "rebuild", {"imageRef": id_in(make_image(cloud.demo))}) == "ACTIVE"
    )


def test_a_resize_can_be_reverted_to_a_guest_whose_build_was_reset(cloud):
    with cloud.paused():
        reset(cloud, server := from_new_volume(cloud)[0])
    cloud.admin.act(server, "os-resetState", {"state": "active"})
    assert take(cloud.admin, server, "migrate") == "VERIFY_RESIZE"
    assert take(cloud.demo, server, "revertResize") == "SHUTOFF"
    assert cloud.audit().findings == []


def test_a_rebuild_says_so_if_format_1_left_the_server_no_root_volume(cloud):
    server, volume = from_new_volume(cloud)
    cloud.demo.wait(server, "ACTIVE")
    with cloud.node.db.write() as tx:
        ATTACHMENTS.delete_all(tx, server_id=id_in(server))
    cloud.admin.act(volume, "os-reset_status", {"status": "available"})
    same = {"imageRef": cloud.demo.get(volume)["volume_image_metadata"]["image_id"]}
    assert "has no root disk" in refused_action(cloud.demo, 409, server, "rebuild", same)


def test_a_boot_volume_outlives_a_server_whose_build_format_1_reset(cloud):
    server, volume = from_new_volume(cloud)
    cloud.demo.wait(server, "ACTIVE")
    with cloud.node.db.write() as tx:
        row = tables.SERVERS.get(tx, id_in(server))
        tables.SERVERS.update(tx, row, new_volumes=[{"volume_id": id_in(volume)}])
    cloud.demo.remove(server)
    cloud.settle()
    assert cloud.demo.get(volume)["status"] == "available"


def test_a_failed_build_takes_only_a_volume_that_nobody_else_could_have(cloud):
    with failing(cloud, operations.create_server_operation, "finish"):
        with held_before(
            cloud, operations.create_server_operation, "reserve_new_volumes"
        ) as arrival:
            _, volume = from_new_volume(cloud)
            arrival()
            wanted = {"volume_uuid": id_in(volume)}
            latest(cloud.demo).refused(400, "POST", "/volume/v3/attachments", attachment=wanted)
        cloud.settle()
        assert cloud.demo.get(VOLUMES) == []

        _, volume = from_new_volume(cloud, volume_type=make_type(cloud, multiattach="<is> True"))
        cloud.settle()
    assert "It was kept" in cloud.demo.messages(id_in(volume))[0]


def test_a_rotation_deletes_only_the_servers_own_backups(cloud):
    server, backup = make_server(cloud.demo), {"backup_type": "daily", "rotation": 1}
    take(cloud.demo, server, "createBackup", backup | {"name": "first"})
    made = cloud.demo.get(first := image_named(cloud, "first"))
    alike = make_image(
        cloud.demo, **{key: made[key] for key in ("image_type", "backup_type", "instance_uuid")}
    )
    take(cloud.demo, server, "createBackup", backup | {"name": "second"})
    cloud.demo.wait_until_gone(first)
    assert cloud.demo.get(alike)["status"] == "active"


def test_the_image_of_a_multiattach_root_volume_is_of_one_moment(cloud, monkeypatch):
    server, volume = from_new_volume(cloud, volume_type=make_type(cloud, multiattach="<is> True"))
    cloud.demo.wait(server, "ACTIVE")
    other = make_server(cloud.demo, availability_zone="az1")
    cloud.demo.post(f"{other}/os-volume_attachments", volumeAttachment={"volumeId": id_in(volume)})
    cloud.settle()
    own = cloud.node.compute.hypervisor(cloud.admin.get(server)["OS-EXT-SRV-ATTR:host"])
    with held_after_call(monkeypatch, own, "export_live") as arrival:
        cloud.demo.act(server, "createImage", {"name": "copy"})
        arrival()
        assert cloud.node.compute.hypervisor("host1").power(id_in(other)) == "paused"
        assert own.power(id_in(server)) == "running"


def test_a_guest_that_fails_to_start_leaves_no_port_plugged(cloud):
    server = make_server(cloud.demo)
    cloud.fault("compute.start", times=1)
    assert take(cloud.demo, server, "reboot", {"type": "HARD"}) == "ERROR"
    assert LINK not in {item.kind for item in cloud.node.network.backend.driver.inventory()}


def test_a_server_whose_delete_took_its_shelved_image_cannot_be_unshelved(cloud):
    user, server = cloud.demo, make_server(cloud.demo)
    assert take(user, server, "shelve") == "SHELVED_OFFLOADED"
    with failing(cloud, operations.delete_server_operation, "remove"):
        user.request("DELETE", server)
        cloud.settle()
    cloud.admin.act(server, "os-resetState", {"state": "active"})
    assert "has been deleted" in refused_action(user, 409, server, "unshelve")


def test_nothing_takes_an_attached_share_away_even_without_its_lock(cloud):
    admin, server, share = cloud.admin, make_server(cloud.demo), make_share(cloud.demo)
    take(admin, server, "os-stop")
    at(cloud.demo, "2.97").post(f"{server}/shares", share={"share_id": id_in(share)})
    locks = "/share/v2/resource-locks"
    (lock,) = cloud.demo.get(locks)
    admin.request("DELETE", f"{locks}/{lock['id']}")
    for method, path, body in [
        ("DELETE", share, {}),
        ("POST", f"{share}/action", {"force_delete": None}),
        ("POST", f"{share}/action", {"soft_delete": None}),
        ("POST", f"{share}/action", {"unmanage": None}),
        ("POST", "/share/v2/share-transfers", {"transfer": {"share_id": id_in(share)}}),
    ]:
        reply = admin.send(method, path, **body)
        assert (reply.is_client_error, "is attached to server" in reply.text) == (True, True), body
