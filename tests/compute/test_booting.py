"""Creating servers, and where they are put."""

import base64

import pytest

from skerry.compute import tables
from tests.compute.factories import (
    SERVERS,
    at_rest,
    console,
    make_server,
    request_server,
    root_volume,
    take,
)
from tests.image.factories import make_image
from tests.network.factories import PORTS, make_subnet
from tests.support.scenarios import id_in
from tests.volume.factories import VOLUMES, make_volume

COMPUTE = "/compute/v2.1"
BLANK = {"source_type": "blank", "destination_type": "volume", "volume_size": 1}


@pytest.fixture
def wanted(cloud):
    """A request that is in order."""
    networks = [{"uuid": make_subnet(cloud.demo)["network_id"]}]
    image = id_in(make_image(cloud.demo))
    return {"name": "web", "flavorRef": "42", "imageRef": image, "networks": networks}


def hosts(cloud, **query):
    cloud.settle()
    found = cloud.admin.get(f"{SERVERS}/detail", all_tenants=1, **query)
    return [each["OS-EXT-SRV-ATTR:host"] for each in reversed(found)]


def test_a_bad_request_names_its_cause_and_leaves_nothing(cloud, wanted):
    plain = {"source_type": "volume", "uuid": id_in(make_volume(cloud.demo))}
    disks = "block_device_mapping_v2"
    for change, cause in (
        ({"name": " web"}, "no space"),
        ({"flavorRef": "none"}, "Flavor none"),
        ({"imageRef": "none"}, "Image none"),
        ({"imageRef": None}, "one disk to boot from"),
        ({"accessIPv4": "::1"}, "not an IPv4 address"),
        ({"availability_zone": "moon"}, "az1, az2"),
        ({"key_name": "none"}, "Key pair none"),
        ({"security_groups": [{"name": "none"}]}, "Security group none"),
        ({"user_data": "!"}, "user_data"),
        ({"personality": [{"path": "/a"}]}, "personality"),
        ({"min_count": 3, "max_count": 2}, "max_count"),
        ({"networks": [{}]}, "'uuid' or a 'port'"),
        ({"networks": [{"port": "any"}], "max_count": 2}, "one server only"),
        ({"networks": [{"uuid": "none"}], disks: [BLANK]}, "Network none"),
        ({disks: [plain | {"boot_index": 0}]}, "not bootable"),
        ({disks: [plain], "max_count": 2}, "one server only"),
        ({disks: [plain, plain]}, "must be available"),
        ({disks: [BLANK | {"volume_size": None}]}, "volume_size"),
        ({disks: [BLANK | {"destination_type": "local"}]}, "has 0 GiB of ephemeral space"),
        ({disks: [BLANK] * 16}, "no more than 16 disks"),
    ):
        assert cause in cloud.demo.refused(400, "POST", SERVERS, server=wanted | change)
    assert cloud.demo.get(SERVERS) == cloud.demo.get(PORTS) == []
    assert [volume["status"] for volume in cloud.demo.get(f"{VOLUMES}/detail")] == ["available"]


@pytest.mark.settings("compute.quota.instances=3")
def test_a_multiple_create_makes_as_many_as_the_quota_allows(cloud, wanted):
    cloud.demo.refused(403, "POST", SERVERS, server=wanted | {"min_count": 4})
    counts = {"min_count": 2, "max_count": 5, "return_reservation_id": "True"}
    reservation = cloud.demo.post(SERVERS, server=wanted | counts)
    names = [each["name"] for each in cloud.demo.get(SERVERS, reservation_id=reservation)]
    assert names == ["web-3", "web-2", "web-1"]


def test_mappings_make_volumes_which_go_with_the_server_if_they_say_so(cloud, wanted):
    source = make_volume(cloud.demo, size=2)
    snapshot = cloud.demo.post("/volume/v3/snapshots", snapshot={"volume_id": id_in(source)})
    cloud.settle()
    root = BLANK | {"source_type": "image", "uuid": wanted["imageRef"], "boot_index": "0"}
    disks = [
        BLANK | {"delete_on_termination": "true"},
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
    server = request_server(cloud.demo, block_device_mapping_v2=[root, BLANK])
    assert "could not be made" in at_rest(cloud.demo, server)["fault"]["message"]
    cloud.settle()
    assert [(v["id"], v["status"]) for v in cloud.demo.get(f"{VOLUMES}/detail")] == [
        (root["uuid"], "available")
    ]
    assert cloud.demo.get(PORTS) == []
    assert "on no host" in cloud.demo.refused(
        409, "POST", f"{server}/action", reboot={"type": "HARD"}
    )


def test_a_delete_during_the_build_takes_the_new_volumes_along(cloud, wanted):
    with cloud.paused():
        cloud.demo.request(
            "DELETE", request_server(cloud.demo, **wanted, block_device_mapping_v2=[BLANK])
        )
    cloud.settle()
    assert cloud.demo.get(VOLUMES) == cloud.demo.get(SERVERS) == []


@pytest.mark.parametrize(
    ("setting", "fits", "unit"),
    [("ram_mib=400", 2, "MiB of RAM"), ("cpu_allocation_ratio=0.02", 2, "vCPUs")],
)
def test_a_host_takes_no_more_than_it_has_room_for(open_cloud, setting, fits, unit):
    with open_cloud(f"compute.hosts.host1.{setting}", simulate=True) as cloud:
        request_server(cloud.demo, flavorRef="42", availability_zone="az1", min_count=fits + 1)
        assert hosts(cloud) == [*["host1"] * fits, None]
        (failed,) = cloud.demo.get(f"{SERVERS}/detail", status="ERROR")
        assert unit in failed["fault"]["message"]


def test_a_flavors_disks_count_against_the_host_and_reach_the_guest(cloud):
    def flavor(name, ephemeral):
        fields = {"name": name, "ram": 64, "vcpus": 1, "disk": 0, "swap": 8}
        body = fields | {"OS-FLV-EXT-DATA:ephemeral": ephemeral}
        return cloud.admin.post(f"{COMPUTE}/flavors", flavor=body)["id"]

    huge = request_server(cloud.demo, flavorRef=flavor("huge", 2**31 - 1))
    assert "GiB of disk" in cloud.demo.get(huge)["fault"]["message"]
    server = make_server(cloud.demo, flavorRef=flavor("modest", 1))
    assert "Disk 1 is root.\nDisk 2 is ephemeral.\nDisk 3 is swap." in console(cloud.demo, server)
    assert "ephemeral" in cloud.demo.refused(
        400, "POST", f"{server}/action", resize={"flavorRef": "1"}
    )


def test_groups_keep_servers_together_or_apart_also_when_they_move(cloud, wanted):
    for policy, expected in (("affinity", 1), ("anti-affinity", 2)):
        body = {"name": policy, "policies": [policy]}
        group = cloud.demo.post(f"{COMPUTE}/os-server-groups", server_group=body)
        hints = {"os:scheduler_hints": {"group": group["id"]}}
        first = cloud.demo.post(
            SERVERS, server=wanted | {"name": f"={policy}", "min_count": 2}, **hints
        )
        assert len(set(hosts(cloud, name=f"={policy}"))) == expected
        action = f"{SERVERS}/{first['id']}/action"
        assert "affinity group" in cloud.admin.refused(400, "POST", action, migrate=None)
        path = f"{COMPUTE}/os-server-groups/{group['id']}"
        assert len(cloud.demo.get(path)["members"]) == 2
    cloud.stranger.refused(404, "DELETE", path)
    cloud.demo.remove(path)
    assert take(cloud.admin, f"{SERVERS}/{first['id']}", "migrate") == "VERIFY_RESIZE"


def test_hints_and_an_administrator_can_choose_the_host(cloud, wanted):
    pinned = wanted | {"availability_zone": "az2:host2"}
    cloud.demo.refused(403, "POST", SERVERS, server=pinned)
    anchor = cloud.admin.post(SERVERS, server=pinned)["id"]
    cloud.demo.refused(
        400, "POST", SERVERS, server=wanted, **{"os:scheduler_hints": {"same_host": anchor}}
    )
    for hint in ({"same_host": anchor}, {"different_host": [anchor]}, {"different_host": anchor}):
        cloud.admin.post(SERVERS, server=wanted, **{"OS-SCH-HNT:scheduler_hints": hint})
    assert hosts(cloud) == ["host2", "host2", "host1", "host1"]


def test_a_disabled_host_takes_no_new_server(cloud, wanted):
    service = {"host": "host1", "binary": "nova-compute"}
    cloud.admin.put(f"{COMPUTE}/os-services/disable-log-reason", **service, disabled_reason="dusty")
    (row,) = cloud.admin.get(f"{COMPUTE}/os-services", host="host1")
    assert (row["status"], row["disabled_reason"]) == ("disabled", "dusty")
    zones = cloud.demo.get(f"{COMPUTE}/os-availability-zone")
    assert [zone["zoneState"]["available"] for zone in zones] == [False, True]
    make_server(cloud.demo, **wanted, min_count=2)
    cloud.admin.put(f"{COMPUTE}/os-services/enable", **service)
    make_server(cloud.demo, **wanted)
    assert hosts(cloud) == ["host2", "host2", "host1"]
    cloud.admin.refused(
        404, "PUT", f"{COMPUTE}/os-services/disable", host="none", binary="nova-compute"
    )


def test_a_name_is_searched_as_a_pattern_that_cannot_run_away(cloud, wanted):
    for name in ("a" * 200 + "!", "c++ (old", "x[1]"):
        request_server(cloud.demo, **wanted | {"name": name})
    for pattern, count in (("^(a+)+$", 0), ("^A+!$", 1), ("c++ (old", 1), ("x[1]", 1), (".", 3)):
        assert len(cloud.demo.get(SERVERS, name=pattern)) == count
    assert cloud.stranger.get(SERVERS, name=".", all_tenants=1) == []


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_user_data_may_be_broken_into_lines(cloud, wanted, line_end):
    def sending(data):
        return wanted | {"user_data": base64.encodebytes(data).decode().replace("\n", line_end)}

    most = (bytes(range(256)) * 192)[:-1]
    server_id = cloud.demo.post(SERVERS, server=sending(most))["id"]
    with cloud.node.db.read() as tx:
        assert tables.SERVERS.get(tx, server_id).user_data == base64.b64encode(most).decode()
    assert "49152 bytes" in cloud.demo.refused(400, "POST", SERVERS, server=sending(most + b"x"))
