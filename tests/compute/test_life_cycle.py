"""From each state to the next, and what a failure on the way leaves."""

import pytest

from tests.compute.factories import (
    SERVERS,
    actions,
    at_rest,
    console,
    make_server,
    root_volume,
    take,
)
from tests.image.factories import IMAGES, make_image
from tests.network.factories import PORTS
from tests.support.scenarios import id_in

HOST = "OS-EXT-SRV-ATTR:host"
MIGRATIONS = "/compute/v2.1/os-migrations"
BODIES = {
    "reboot": {"type": "SOFT"},
    "resize": {"flavorRef": "1"},
    "createImage": {"name": "copy"},
    "rebuild": {"imageRef": "any"},
}
ALL = (
    "os-stop os-start reboot pause unpause suspend resume rescue unrescue resize migrate "
    "confirmResize revertResize shelve shelveOffload unshelve createImage rebuild"
)
ALLOWED_AFTER = {
    "os-stop": "os-start rescue resize migrate shelve createImage rebuild",
    "pause": "unpause shelve createImage",
    "suspend": "resume shelve createImage",
    "rescue": "unrescue",
    "resize": "confirmResize revertResize",
    "shelve": "unshelve",
}


def used(cloud):
    limits = cloud.demo.get("/compute/v2.1/limits")["absolute"]
    return limits["totalRAMUsed"]


def images_named(cloud, name):
    return cloud.demo.get(IMAGES, name=name)["images"]


def guests_of(cloud):
    hosts = cloud.node.compute.hosts.values()
    return sorted((h.name, item.kind) for h in hosts for item in h.driver.inventory())


def lose_the_processes(cloud):
    """Do to simulated guests what a reboot of the machine does."""
    for host in cloud.node.compute.hosts.values():
        for item in list(host.driver.inventory()):
            if item.kind == "guest process":
                host.driver.power_off(item.owner_id)


@pytest.mark.parametrize("first", ALLOWED_AFTER)
def test_a_state_refuses_the_actions_that_nova_does(cloud, first):
    take(cloud.demo, server := make_server(cloud.demo), first, BODIES.get(first))
    before = cloud.demo.get(server)
    for action in set(ALL.split()) - set(ALLOWED_AFTER[first].split()):
        text = cloud.admin.refused(409, "POST", f"{server}/action", **{action: BODIES.get(action)})
        assert before["OS-EXT-STS:vm_state"] in text
    assert cloud.demo.get(server) == before


def test_each_state_has_its_status_and_power_and_can_be_listed_by_it(cloud_on_each_database):
    user = cloud_on_each_database.demo
    server = make_server(user)
    steps = (
        "pause PAUSED 3,unpause ACTIVE 1,suspend SUSPENDED 7,resume ACTIVE 1,os-stop SHUTOFF 4,"
        "rescue RESCUE 1,unrescue ACTIVE 1,resize VERIFY_RESIZE 1,confirmResize ACTIVE 1,"
        "shelve SHELVED_OFFLOADED 4,unshelve ACTIVE 1"
    )
    for action, status, power in map(str.split, steps.split(",")):
        assert take(user, server, action, BODIES.get(action)) == status
        (listed,) = user.get(f"{SERVERS}/detail", status=status, name="^gu.st$", ip="10.0")
        assert listed["OS-EXT-STS:power_state"] == int(power)
        assert user.get(SERVERS, status="error") == []


def test_a_lock_keeps_out_all_but_administrators(cloud):
    cloud.demo.act(server := make_server(cloud.demo), "lock")
    for method, path, body in (
        ("POST", "/action", {"os-stop": None}),
        ("DELETE", "", {}),
        ("PUT", "/metadata", {"metadata": {}}),
        ("POST", "/os-volume_attachments", {"volumeAttachment": {"volumeId": "any"}}),
    ):
        assert "locked" in cloud.demo.refused(409, method, server + path, **body)
    assert take(cloud.admin, server, "os-stop") == "SHUTOFF"
    cloud.admin.act(server, "lock")
    cloud.demo.act(server, "lock")
    cloud.demo.refused(403, "POST", f"{server}/action", unlock=None)
    cloud.admin.act(server, "unlock")
    assert take(cloud.demo, server, "os-start") == "ACTIVE"


def test_a_resize_holds_the_larger_quota_and_both_guests_until_it_is_settled(cloud):
    server = make_server(
        cloud.demo, flavorRef="1", block_device_mapping_v2=[root_volume(cloud.demo)]
    )
    take(cloud.demo, server, "resize", {"flavorRef": "42"})
    assert (used(cloud), len(guests_of(cloud))) == (512, 3)
    assert take(cloud.demo, server, "revertResize") == "ACTIVE"
    assert (used(cloud), cloud.demo.get(server)["flavor"]["id"]) == (512, "1")
    take(cloud.demo, server, "os-stop")
    take(cloud.demo, server, "resize", {"flavorRef": "42"})
    assert take(cloud.demo, server, "confirmResize") == "SHUTOFF"
    assert (used(cloud), len(guests_of(cloud))) == (192, 1)
    assert [each["status"] for each in cloud.admin.get(MIGRATIONS)] == ["confirmed", "reverted"]


@pytest.mark.settings(
    "compute.quota.ram=5000", "compute.hosts.host1.ram_mib=1024", "compute.hosts.host2.ram_mib=1024"
)
def test_a_resize_that_cannot_work_is_refused_before_the_guest_is_touched(cloud):
    before = cloud.demo.get(server := make_server(cloud.demo, flavorRef="1"))
    for status, body, cause in (
        (400, {"flavorRef": "84"}, "cannot shrink"),
        (400, {"flavorRef": "1"}, "already has"),
        (400, {"flavorRef": "none"}, "could not be found"),
        (400, {"flavorRef": "2", "flavor_id": "3"}, "one flavor"),
        (400, {}, "one flavor"),
        (400, {"flavorRef": "2"}, "no room for 2048 MiB"),
        (403, {"flavorRef": "4"}, "Quota exceeded for ram"),
    ):
        assert cause in cloud.demo.refused(status, "POST", f"{server}/action", resize=body)
    assert cloud.demo.get(server) == before
    assert "halted" not in console(cloud.demo, server)


def test_a_server_migrates_between_zones_unless_it_asked_for_one(cloud):
    source = cloud.admin.get(free := make_server(cloud.demo))
    cloud.demo.refused(403, "POST", f"{free}/action", migrate=None)
    take(cloud.admin, free, "migrate")
    moved = cloud.admin.get(free)
    assert {source[HOST], moved[HOST]} == {"host1", "host2"}
    assert moved["OS-EXT-AZ:availability_zone"] != source["OS-EXT-AZ:availability_zone"]
    assert moved["addresses"] == source["addresses"]
    (port,) = cloud.demo.get(PORTS, device_id=id_in(free))
    assert port["device_owner"] == f"compute:{moved['OS-EXT-AZ:availability_zone']}"
    (migration,) = cloud.admin.get(MIGRATIONS, host=moved[HOST], status="finished")
    assert migration["source_compute"] == source[HOST]
    take(cloud.demo, free, "revertResize")
    assert cloud.admin.get(free)[HOST] == source[HOST]

    bound = make_server(cloud.demo, availability_zone="az1")
    assert "not in zone az1" in cloud.admin.refused(400, "POST", f"{bound}/action", migrate=None)


@pytest.mark.parametrize("call", ["compute.prepare", "compute.start"])
@pytest.mark.parametrize("action", ["resize", "rebuild", "rescue"])
def test_a_failed_change_leaves_the_server_running_as_it_was(cloud, action, call):
    before = cloud.admin.get(server := make_server(cloud.demo))
    body = (
        {"imageRef": id_in(make_image(cloud.demo))} if action == "rebuild" else BODIES.get(action)
    )
    cloud.fault(call, times=1)
    assert take(cloud.demo, server, action, body) == "ACTIVE"
    after = cloud.admin.get(server)
    assert [after[key] for key in ("flavor", "image", HOST)] == [
        before[key] for key in ("flavor", "image", HOST)
    ]
    assert "injected fault" in actions(cloud.demo, server)[0]["message"]
    assert "injected fault" in cloud.demo.messages(id_in(server))[0]
    assert (used(cloud), len(guests_of(cloud))) == (256, 2)
    assert [each["status"] for each in cloud.admin.get(MIGRATIONS)] == ["error"] * (
        action == "resize"
    )


def test_a_server_that_crashes_in_its_new_flavor_can_still_revert(cloud):
    take(cloud.demo, server := make_server(cloud.demo), "resize", {"flavorRef": "1"})
    lose_the_processes(cloud)
    cloud.run_periodic()
    assert "ended unexpectedly" in cloud.demo.get(server)["fault"]["message"]
    assert take(cloud.demo, server, "revertResize") == "ACTIVE"
    assert cloud.demo.get(server)["flavor"]["id"] == "84"
    cloud.admin.act(server, "os-resetState", {"state": "error"})
    assert "no resize" in cloud.demo.refused(409, "POST", f"{server}/action", revertResize=None)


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


def test_a_rescue_guest_boots_before_the_servers_own_disks(cloud):
    root = root_volume(cloud.demo)
    server = make_server(cloud.demo, block_device_mapping_v2=[root])
    assert cloud.demo.act(server, "rescue", {"adminPass": "secret"}) == "secret"
    at_rest(cloud.demo, server)
    assert f"Disk 0 is rescue.\nDisk 1 is {root['uuid']}." in console(cloud.demo, server)
    take(cloud.demo, server, "unrescue")
    assert "rescue" not in console(cloud.demo, server)
    cloud.demo.refused(400, "POST", f"{server}/action", rescue={"rescue_image_ref": "none"})


@pytest.mark.settings("compute.hosts.host1.ram_mib=256")
def test_shelving_frees_the_host_and_keeps_the_quota_and_the_address(cloud):
    before = cloud.demo.get(server := make_server(cloud.demo, availability_zone="az1"))
    take(cloud.demo, server, "shelve")
    assert (cloud.admin.get(server)[HOST], guests_of(cloud), used(cloud)) == (None, [], 256)
    assert [image["status"] for image in images_named(cloud, "guest-shelved")] == ["active"]
    usurper = make_server(cloud.demo, availability_zone="az1")
    assert "no room" in cloud.demo.refused(400, "POST", f"{server}/action", unshelve=None)
    cloud.demo.remove(usurper)

    cloud.fault("compute.start", times=1)
    assert take(cloud.demo, server, "unshelve") == "SHELVED_OFFLOADED"
    assert take(cloud.demo, server, "unshelve") == "ACTIVE"
    after = cloud.demo.get(server)
    assert (after["addresses"], after["image"]) == (before["addresses"], before["image"])
    assert images_named(cloud, "guest-shelved") == []
    take(cloud.demo, server, "shelve")
    cloud.demo.remove(server)
    assert images_named(cloud, "guest-shelved") == []


@pytest.mark.settings("compute.shelved_offload_time=600")
def test_a_shelved_server_is_offloaded_in_time_unless_its_image_has_gone(cloud):
    kept, bereft = make_server(cloud.demo), make_server(cloud.demo, name="bereft")
    assert {take(cloud.demo, server, "shelve") for server in (kept, bereft)} == {"SHELVED"}
    cloud.demo.remove(f"{IMAGES}/{images_named(cloud, 'bereft-shelved')[0]['id']}")
    cloud.run_periodic()
    assert cloud.demo.get(kept)["status"] == "SHELVED"
    cloud.clock.advance(seconds=601)
    cloud.run_periodic()
    assert cloud.demo.get(kept)["status"] == "SHELVED_OFFLOADED"
    cloud.demo.refused(409, "POST", f"{bereft}/action", shelveOffload=None)
    assert take(cloud.demo, bereft, "unshelve") == "ACTIVE"


@pytest.mark.parametrize("action", ["shelve", "createImage"])
def test_a_failed_capture_leaves_no_image_and_a_running_guest(cloud, action):
    server = make_server(cloud.demo)
    cloud.fault("compute.export")
    assert take(cloud.demo, server, action, BODIES.get(action)) == "ACTIVE"
    assert (
        cloud.node.compute.hypervisor(cloud.admin.get(server)[HOST]).power(id_in(server))
        == "running"
    )
    assert len(cloud.demo.get(IMAGES)["images"]) == 1


def test_a_delete_takes_along_the_snapshot_that_was_never_made(cloud):
    server = make_server(cloud.demo)
    with cloud.paused():
        cloud.demo.act(server, "createImage", {"name": "copy"})
        cloud.demo.request("DELETE", server)
    cloud.settle()
    assert images_named(cloud, "copy") == []


def test_backups_rotate_within_their_type(cloud):
    server, other = make_server(cloud.demo), make_server(cloud.demo)
    take(
        cloud.demo, other, "createBackup", {"name": "other", "backup_type": "daily", "rotation": 1}
    )
    for name, kind in {"1": "daily", "2": "weekly", "3": "daily", "4": "daily"}.items():
        take(cloud.demo, server, "createBackup", {"name": name, "backup_type": kind, "rotation": 2})
    backups = cloud.demo.get(IMAGES, image_type="backup", sort="created_at:asc")["images"]
    assert [image["name"] for image in backups] == ["other", "2", "3", "4"]
    assert (backups[1]["instance_uuid"], backups[1]["min_disk"]) == (id_in(server), 1)
    make_server(cloud.demo, imageRef=backups[1]["id"])


def test_after_a_reboot_of_the_machine_each_server_is_as_near_to_what_it_was_as_can_be(cloud):
    expected = {
        None: "ACTIVE",
        "os-stop": "SHUTOFF",
        "pause": "SHUTOFF",
        "suspend": "SUSPENDED",
        "rescue": "RESCUE",
        "resize": "VERIFY_RESIZE",
    }
    servers = {action: make_server(cloud.demo) for action in expected}
    for action in filter(None, expected):
        take(cloud.demo, servers[action], action, BODIES.get(action))
    busy = make_server(cloud.demo)
    with cloud.paused():
        cloud.demo.act(busy, "createImage", {"name": "copy"})
        lose_the_processes(cloud)
    cloud.settle()
    cloud.run_periodic()
    assert {action: cloud.demo.get(servers[action])["status"] for action in expected} == expected
    assert cloud.demo.get(busy)["status"] == "ACTIVE"
    assert take(cloud.demo, servers["pause"], "os-start") == "ACTIVE"


def test_down_waits_for_no_paused_guest_and_keeps_a_suspended_ones_memory(cloud):
    take(cloud.demo, make_server(cloud.demo, name="still"), "pause")
    take(cloud.demo, asleep := make_server(cloud.demo), "suspend")
    (line,) = cloud.down()
    assert line.startswith("Server 'still' was forced off: it was paused")
    assert cloud.audit().findings == []
    cloud.restart()
    take(cloud.demo, asleep, "resume")
    assert console(cloud.demo, asleep).count("booting") == 1


def test_a_guest_that_was_being_held_still_runs_again_after_a_restart(cloud):
    server_id = id_in(make_server(cloud.demo, availability_zone="az1"))
    cloud.node.compute.hypervisor("host1").pause(server_id)
    cloud.restart()
    assert cloud.node.compute.hypervisor("host1").power(server_id) == "running"


def test_the_end_of_an_earlier_boot_does_not_stop_a_later_one(cloud):
    server = make_server(cloud.demo, availability_zone="az1")
    hypervisor = cloud.node.compute.hypervisor("host1")
    hypervisor.press_power_button(id_in(server))

    def answer_late(guest_id):
        del hypervisor.power
        halted = hypervisor.power(guest_id)
        take(cloud.demo, server, "reboot", {"type": "HARD"})
        return halted

    hypervisor.power = answer_late
    cloud.run_periodic()
    assert [each["action"] for each in actions(cloud.demo, server)] == ["reboot", "create"]
    assert cloud.demo.get(server)["status"] == "ACTIVE"


def test_clearing_an_error_gives_the_state_that_the_guest_is_in(cloud):
    for action, status in (("pause", "PAUSED"), ("os-stop", "SHUTOFF"), ("rescue", "RESCUE")):
        take(cloud.demo, server := make_server(cloud.demo), action)
        assert take(cloud.admin, server, "os-resetState", {"state": "error"}) == "ERROR"
        assert take(cloud.admin, server, "os-resetState", {"state": "active"}) == status
