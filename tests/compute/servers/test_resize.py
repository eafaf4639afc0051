"""Resizing a server, and confirming or reverting that."""

import pytest

from tests.compute.factories import console, make_server, root_volume, take
from tests.compute.helpers import MIGRATIONS, end_guest_processes, guest_inventory, ram_used


def test_a_resize_holds_the_larger_quota_and_both_guests_until_it_is_settled(cloud):
    server = make_server(
        cloud.demo, flavorRef="1", block_device_mapping_v2=[root_volume(cloud.demo)]
    )
    take(cloud.demo, server, "resize", {"flavorRef": "42"})
    assert (ram_used(cloud), len(guest_inventory(cloud))) == (512, 3)
    assert take(cloud.demo, server, "revertResize") == "ACTIVE"
    assert (ram_used(cloud), cloud.demo.get(server)["flavor"]["id"]) == (512, "1")
    take(cloud.demo, server, "os-stop")
    take(cloud.demo, server, "resize", {"flavorRef": "42"})
    assert take(cloud.demo, server, "confirmResize") == "SHUTOFF"
    assert (ram_used(cloud), len(guest_inventory(cloud))) == (192, 1)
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


def test_a_server_that_crashes_in_its_new_flavor_can_still_revert(cloud):
    take(cloud.demo, server := make_server(cloud.demo), "resize", {"flavorRef": "1"})
    end_guest_processes(cloud)
    cloud.run_periodic()
    assert "ended unexpectedly" in cloud.demo.get(server)["fault"]["message"]
    assert take(cloud.demo, server, "revertResize") == "ACTIVE"
    assert cloud.demo.get(server)["flavor"]["id"] == "84"
    cloud.admin.act(server, "os-resetState", {"state": "error"})
    assert "no resize" in cloud.demo.refused(409, "POST", f"{server}/action", revertResize=None)
