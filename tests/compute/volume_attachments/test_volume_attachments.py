"""Attaching and detaching volumes."""

import pytest

from skerry.compute.volume_attachments.detach import detach_volume_operation
from tests.compute.factories import actions, at, attach, console, make_server, root_volume, take
from tests.compute.helpers import attachments_path
from tests.support.scenarios import id_in
from tests.support.steps import held_before
from tests.volume.factories import make_type, make_volume


def test_several_volumes_attach_at_once_and_each_keeps_its_slot(cloud):
    server, volumes = make_server(cloud.demo), [make_volume(cloud.demo) for _ in range(3)]
    with cloud.paused():
        for volume in volumes:
            cloud.demo.post(attachments_path(server), volumeAttachment={"volumeId": id_in(volume)})
        assert "attaching" in cloud.demo.refused(409, "POST", f"{server}/action", suspend=None)
    cloud.settle()
    cloud.demo.request("DELETE", f"{attachments_path(server)}/{id_in(volumes[0])}")
    cloud.demo.wait(volumes[0], "available")
    assert "Disk 4 is gone." in console(cloud.demo, server)
    take(cloud.demo, server, "reboot", {"type": "SOFT"})
    second_boot = console(cloud.demo, server).rpartition("booting")[2]
    assert f"root.\nDisk 5 is {id_in(volumes[1])}.\nDisk 6 is {id_in(volumes[2])}." in second_boot
    assert attach(cloud.demo, server, volumes[0])["device"] == "/dev/vdb"


def test_a_volume_that_others_keep_is_detaching_until_the_detach_has_ended(cloud):
    volume = make_volume(cloud.demo, volume_type=make_type(cloud, multiattach="<is> True"))
    for server in (make_server(cloud.demo), make_server(cloud.demo)):
        attach(cloud.demo, server, volume)
    with cloud.paused():
        cloud.demo.request("DELETE", f"{attachments_path(server)}/{id_in(volume)}")
        assert cloud.demo.get(volume)["status"] == "detaching"
    assert len(cloud.demo.wait(volume, "in-use")["attachments"]) == 1


def test_a_stopped_server_gets_its_volume_when_it_starts_and_keeps_it_when_shelved(cloud):
    take(cloud.demo, server := make_server(cloud.demo), "os-stop")
    attach(cloud.demo, server, volume := make_volume(cloud.demo))
    assert id_in(volume) not in console(cloud.demo, server)
    take(cloud.demo, server, "shelve")
    assert cloud.demo.get(volume)["status"] == "in-use"
    take(cloud.demo, server, "unshelve")
    assert id_in(volume) in console(cloud.demo, server)


def test_what_cannot_be_attached_or_detached_says_why(cloud):
    root = root_volume(cloud.demo)
    server = make_server(cloud.demo, block_device_mapping_v2=[root])
    attach(cloud.demo, server, volume := make_volume(cloud.demo))
    free = id_in(make_volume(cloud.demo))
    for status, body in (
        (400, {"volumeId": id_in(volume)}),
        (404, {"volumeId": id_in(make_volume(cloud.stranger))}),
        (409, {"volumeId": free, "device": "/dev/vdb"}),
        (400, {"volumeId": free, "device": "vdc"}),
    ):
        cloud.demo.refused(status, "POST", attachments_path(server), volumeAttachment=body)
    assert "root disk" in cloud.demo.refused(
        400, "DELETE", f"{attachments_path(server)}/{root['uuid']}"
    )
    cloud.demo.refused(404, "DELETE", f"{attachments_path(server)}/{free}")
    take(cloud.demo, server, "pause")
    assert "paused" in cloud.demo.refused(
        409, "DELETE", f"{attachments_path(server)}/{id_in(volume)}"
    )


def test_a_failed_attach_frees_the_volume_and_says_why(cloud):
    server, volume = make_server(cloud.demo), make_volume(cloud.demo)
    cloud.fault("compute.plug")
    cloud.demo.post(attachments_path(server), volumeAttachment={"volumeId": id_in(volume)})
    cloud.settle()
    assert (cloud.demo.get(volume)["status"], cloud.demo.get(attachments_path(server))) == (
        "available",
        [],
    )
    assert "injected fault" in actions(cloud.demo, server)[0]["message"]
    (message,) = cloud.demo.get("/skerry/v1/messages", outstanding_for=id_in(server))
    assert (message["resource_id"], message["action_id"]) == (id_in(volume), "volume.attach")


@pytest.mark.settings("compute.detach_timeout=0.2")
def test_a_volume_that_the_guest_will_not_let_go_of_stays_in_use(cloud):
    server = make_server(cloud.demo, availability_zone="az1")
    attach(cloud.demo, server, volume := make_volume(cloud.demo))
    cloud.node.compute.hypervisor("host1").pause(id_in(server))  # As if it had hung.
    cloud.demo.request("DELETE", f"{attachments_path(server)}/{id_in(volume)}")
    cloud.settle()
    assert cloud.demo.get(volume)["status"] == "in-use"
    assert "did not let go" in actions(cloud.demo, server)[0]["message"]


@pytest.mark.parametrize("offload_time", [0, -1])
def test_a_shelved_server_wakes_with_the_volumes_that_it_has_then(cloud, started, offload_time):
    cloud.restart(f"compute.shelved_offload_time={offload_time}")
    user, old, new = at(cloud.demo, "2.20"), make_volume(cloud.demo), make_volume(cloud.demo)
    attach(user, server := make_server(user), old)
    take(user, server, "shelve")
    user.refused(409, "DELETE", f"{attachments_path(server)}/{id_in(old)}", "2.19")
    attach(user, server, new)
    user.request("DELETE", f"{attachments_path(server)}/{id_in(old)}")
    user.wait(old, "available")
    assert take(user, server, "unshelve") == "ACTIVE"
    assert [disk.serial for disk in started[-1].disks] == ["root", id_in(new)]


def test_an_attachment_has_the_form_of_its_version(cloud):
    server, volume = make_server(cloud.demo), make_volume(cloud.demo)
    wanted = {"volumeId": id_in(volume), "tag": "data", "delete_on_termination": True}
    cloud.demo.refused(400, "POST", attachments_path(server), "2.78", volumeAttachment=wanted)
    reply = cloud.demo.send("POST", attachments_path(server), "2.101", volumeAttachment=wanted)
    assert (reply.status_code, reply.content) == (202, b"")
    (held,) = cloud.demo.wait(volume, "in-use")["attachments"]
    view = at(cloud.demo, "2.89").get(path := f"{attachments_path(server)}/{id_in(volume)}")
    assert view.items() >= (wanted | {"attachment_id": held["attachment_id"]}).items()
    assert "id" not in view

    user, swap = at(cloud.demo, "2.85"), {"volumeId": id_in(make_volume(cloud.demo))}
    user.refused(403, "PUT", path, volumeAttachment=swap)
    cloud.admin.refused(409, "PUT", path, volumeAttachment=swap)
    user.refused(400, "PUT", path, volumeAttachment=wanted | {"tag": "other"})
    user.request("PUT", path, json={"volumeAttachment": wanted | {"delete_on_termination": False}})
    user.remove(server)
    user.wait(volume, "available")


def test_a_volume_that_is_being_detached_is_not_deleted_with_its_server(cloud):
    user, server, volume = at(cloud.demo, "2.79"), make_server(cloud.demo), make_volume(cloud.demo)
    wanted = {"volumeId": id_in(volume), "delete_on_termination": True}
    user.post(attachments_path(server), volumeAttachment=wanted)
    user.wait(volume, "in-use")
    with held_before(cloud, detach_volume_operation, "unplug"):
        user.request("DELETE", f"{attachments_path(server)}/{id_in(volume)}")
        user.remove(server)
    cloud.settle()
    assert user.get(volume)["status"] == "available"
