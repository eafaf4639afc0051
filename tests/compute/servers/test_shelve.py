"""Shelving, offloading and unshelving a server."""

import pytest

from tests.compute.factories import at, make_server, take
from tests.compute.helpers import HOST, guest_inventory, images_named, ram_used
from tests.image.factories import IMAGES


@pytest.mark.settings("compute.hosts.host1.ram_mib=256")
def test_shelving_frees_the_host_and_keeps_the_quota_and_the_address(cloud):
    before = cloud.demo.get(server := make_server(cloud.demo, availability_zone="az1"))
    take(cloud.demo, server, "shelve")
    assert (cloud.admin.get(server)[HOST], guest_inventory(cloud), ram_used(cloud)) == (
        None,
        [],
        256,
    )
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
    cloud.admin.refused(409, "POST", f"{bereft}/action", shelveOffload=None)
    assert take(cloud.demo, bereft, "unshelve") == "ACTIVE"


def test_an_unshelve_goes_to_the_zone_or_the_host_that_it_names(cloud):
    user, admin = at(cloud.demo, "latest"), at(cloud.admin, "latest")
    server = make_server(user, availability_zone="az1")

    def unshelved(caller, **body):
        assert take(caller, server, "unshelve", body) == "ACTIVE"
        view = admin.get(server)
        take(user, server, "shelve")
        return view[HOST], view["pinned_availability_zone"]

    take(user, server, "shelve")
    for caller, status, body in (
        (user, 403, {"host": "host1"}),
        (admin, 409, {"host": "host2"}),
        (admin, 400, {"host": "host9"}),
        (user, 400, {"availability_zone": "az9"}),
        (at(user, "2.90"), 400, {"availability_zone": None}),
    ):
        caller.refused(status, "POST", f"{server}/action", unshelve=body)
    assert unshelved(at(user, "2.77"), availability_zone="az2") == ("host2", "az2")
    assert unshelved(admin, availability_zone=None, host="host1") == ("host1", None)
    assert unshelved(admin, host="host2") == ("host2", None)
