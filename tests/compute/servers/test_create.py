"""Creating servers."""

import base64

import pytest

from skerry.compute import tables
from tests.compute.factories import SERVERS, at, make_server, root_volume, take
from tests.compute.helpers import DISKS, FLAVORS, NEW_VOLUME, new_flavor, new_image
from tests.network.factories import PORTS, make_subnet
from tests.support.scenarios import id_in
from tests.volume.factories import VOLUMES, make_volume


def test_a_bad_request_names_its_cause_and_leaves_nothing(cloud, server_request):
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
        ({"networks": [{"uuid": "none"}], disks: [NEW_VOLUME]}, "Network none"),
        ({disks: [plain | {"boot_index": 0}]}, "not bootable"),
        ({disks: [plain], "max_count": 2}, "one server only"),
        ({disks: [plain, plain]}, "must be available"),
        ({disks: [NEW_VOLUME | {"volume_size": None}]}, "volume_size"),
        ({disks: [NEW_VOLUME | {"destination_type": "local"}]}, "has 0 GiB of ephemeral space"),
        ({disks: [NEW_VOLUME] * 26}, "no more than 26 disks"),
    ):
        assert cause in cloud.demo.refused(400, "POST", SERVERS, server=server_request | change)
    assert cloud.demo.get(SERVERS) == cloud.demo.get(PORTS) == []
    assert [volume["status"] for volume in cloud.demo.get(f"{VOLUMES}/detail")] == ["available"]


@pytest.mark.settings("compute.quota.instances=3")
def test_a_multiple_create_makes_as_many_as_the_quota_allows(cloud, server_request):
    cloud.demo.refused(403, "POST", SERVERS, server=server_request | {"min_count": 4})
    counts = {"min_count": 2, "max_count": 5, "return_reservation_id": "True"}
    reservation = cloud.demo.post(SERVERS, server=server_request | counts)
    names = [each["name"] for each in cloud.demo.get(SERVERS, reservation_id=reservation)]
    assert names == ["web-3", "web-2", "web-1"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_user_data_may_be_broken_into_lines(cloud, server_request, line_end):
    def sending(data):
        return server_request | {
            "user_data": base64.encodebytes(data).decode().replace("\n", line_end)
        }

    most = (bytes(range(256)) * 192)[:-1]
    server_id = cloud.demo.post(SERVERS, server=sending(most))["id"]
    with cloud.node.db.read() as tx:
        assert tables.SERVERS.get(tx, server_id).user_data == base64.b64encode(most).decode()
    assert "49152 bytes" in cloud.demo.refused(400, "POST", SERVERS, server=sending(most + b"x"))


def test_networks_may_be_none_or_chosen_for_the_project(cloud):
    user, image = at(cloud.demo, "2.37"), new_image(cloud)

    def networks_of(networks):
        return list(user.get(make_server(user, imageRef=image, networks=networks))["addresses"])

    request = {"name": "web", "flavorRef": "42", "imageRef": image}
    assert "networks" in user.refused(400, "POST", SERVERS, server=request)
    user.refused(400, "POST", SERVERS, "2.36", server=request | {"networks": "auto"})
    assert (networks_of("none"), networks_of("auto")) == ([], ["public"])
    for server in user.get(SERVERS):
        user.remove(f"{SERVERS}/{server['id']}")
    (public,) = user.get("/network/v2.0/networks")
    cloud.admin.put(f"/network/v2.0/networks/{public['id']}", network={"shared": False})
    assert networks_of("auto") == networks_of("auto") == ["auto_allocated_network"]
    (router,) = user.get("/network/v2.0/routers")
    assert router["external_gateway_info"]["network_id"] == public["id"]
    make_subnet(user)
    user.refused(409, "POST", SERVERS, server=request | {"networks": "auto"})


def test_an_administrator_may_ask_for_a_host(cloud, server_request):
    admin, request = at(cloud.admin, "2.74"), server_request | {"networks": "none"}
    for field, host in (("host", "host2"), ("hypervisor_hostname", "host2"), ("host", "host1")):
        view = admin.get(make_server(admin, **request | {field: host}))
        assert view["OS-EXT-SRV-ATTR:host"] == host
    cloud.demo.refused(403, "POST", SERVERS, "2.74", server=request | {"host": "host1"})
    for bad in (
        {"host": "host9"},
        {"host": "host1", "hypervisor_hostname": "host2"},
        {"host": "host1", "availability_zone": "az1:host1"},
    ):
        admin.refused(400, "POST", SERVERS, server=request | bad)


def test_a_server_keeps_what_it_was_created_from(cloud):
    user, flavor = at(cloud.demo, "latest"), new_flavor(cloud, {"hw:numa_nodes": "1"}, name="big")
    first = make_server(user, imageRef=new_image(cloud, os_distro="debian", mine="x"))
    request = {"name": "b", "flavorRef": flavor, "networks": "none", DISKS: [root_volume(user)]}
    hints = {"os:scheduler_hints": {"same_host": id_in(first)}}
    user.wait(second := f"{SERVERS}/{user.post(SERVERS, server=request, **hints)['id']}", "ACTIVE")
    cloud.admin.request("DELETE", f"{FLAVORS}/{flavor}")
    assert user.get(first)["image"]["properties"] == {"os_distro": "debian"}
    assert user.get(second)["scheduler_hints"] == {"same_host": [id_in(first)]}
    sizes = {"vcpus": 4, "ram": 256, "disk": 2, "ephemeral": 0, "swap": 0}
    copy = {"original_name": "big", "extra_specs": {"hw:numa_nodes": "1"}, **sizes}
    assert user.get(second)["flavor"] == copy
    assert user.get(f"{first}/topology")["nodes"] == []
    assert user.get(f"{second}/topology")["nodes"][0]["vcpu_set"] == [0, 1, 2, 3]
    take(user, second, "resize", {"flavorRef": "1"})
    assert user.get(second)["flavor"]["original_name"] == "m1.tiny"
    take(user, second, "revertResize")
    assert user.get(second)["flavor"] == copy


def test_a_flavor_with_no_disk_needs_a_volume_or_an_administrator(cloud, server_request):
    request = server_request | {"flavorRef": new_flavor(cloud, disk=0)}
    assert "disk is 0" in cloud.demo.refused(403, "POST", SERVERS, "2.2", server=request)
    make_server(cloud.demo, **request)
