"""Which host a server is put on: capacity and server groups."""

import pytest

from tests.compute.factories import (
    SERVERS,
    console,
    make_server,
    request_server,
    take,
)
from tests.compute.helpers import COMPUTE, server_hosts


@pytest.mark.parametrize(
    ("setting", "fits", "unit"),
    [("ram_mib=400", 2, "MiB of RAM"), ("cpu_allocation_ratio=0.02", 2, "vCPUs")],
)
def test_a_host_takes_no_more_than_it_has_room_for(open_cloud, setting, fits, unit):
    with open_cloud(f"compute.hosts.host1.{setting}", simulate=True) as cloud:
        request_server(cloud.demo, flavorRef="42", availability_zone="az1", min_count=fits + 1)
        assert server_hosts(cloud) == [*["host1"] * fits, None]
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


def test_groups_keep_servers_together_or_apart_also_when_they_move(cloud, server_request):
    for policy, expected in (("affinity", 1), ("anti-affinity", 2)):
        body = {"name": policy, "policies": [policy]}
        group = cloud.demo.post(f"{COMPUTE}/os-server-groups", server_group=body)
        hints = {"os:scheduler_hints": {"group": group["id"]}}
        first = cloud.demo.post(
            SERVERS, server=server_request | {"name": f"={policy}", "min_count": 2}, **hints
        )
        assert len(set(server_hosts(cloud, name=f"={policy}"))) == expected
        action = f"{SERVERS}/{first['id']}/action"
        assert "affinity group" in cloud.admin.refused(400, "POST", action, migrate=None)
        path = f"{COMPUTE}/os-server-groups/{group['id']}"
        assert len(cloud.demo.get(path)["members"]) == 2
    cloud.stranger.refused(404, "DELETE", path)
    cloud.demo.remove(path)
    assert take(cloud.admin, f"{SERVERS}/{first['id']}", "migrate") == "VERIFY_RESIZE"
