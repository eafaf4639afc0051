"""Updating a server's details and metadata."""

import pytest

from skerry.compute.metadata.host_names import host_names_by_server_id
from tests.compute.factories import at, make_server, take
from tests.support.scenarios import id_in


@pytest.mark.settings("compute.quota.metadata_items=2")
def test_details_and_metadata_change_within_the_quota(cloud):
    server = make_server(cloud.demo, metadata={"a": "1"})
    changed = cloud.demo.put(server, server={"name": "Íñ", "accessIPv6": "0::BABE"})["server"]
    assert (changed["name"], changed["accessIPv6"], changed["accessIPv4"]) == ("Íñ", "::babe", "")
    assert cloud.demo.post(f"{server}/metadata", metadata={"b": "2"}) == {"a": "1", "b": "2"}
    assert "metadata_items" in cloud.demo.refused(
        403, "PUT", f"{server}/metadata/c", meta={"c": "3"}
    )
    assert cloud.demo.request("DELETE", f"{server}/metadata/a").status_code == 204
    assert cloud.demo.get(server)["metadata"] == {"b": "2"}


def test_a_host_name_follows_the_name_unless_it_was_chosen(cloud):
    user = at(cloud.demo, "2.94")
    server = make_server(user, name="My Web", description="old")

    def host_name_after(**changes):
        return user.put(server, server=changes)["server"]["OS-EXT-SRV-ATTR:hostname"]

    assert host_name_after(description=None) == "my-web"
    assert host_name_after(hostname="db.example.org") == "db.example.org"
    assert host_name_after(name="other") == "db.example.org"
    assert user.get(server)["description"] is None
    with cloud.node.db.read() as tx:
        assert host_names_by_server_id(tx, {id_in(server)}) == {id_in(server): "db"}
    for version, name in (("2.89", "db"), ("2.93", "db.example.org"), ("2.94", "d b")):
        assert "hostname" in user.refused(400, "PUT", server, version, server={"hostname": name})


def test_a_server_is_pinned_only_to_the_zone_that_it_is_in(cloud):
    user = at(cloud.demo, "2.104")
    server = make_server(user, availability_zone="az1")
    user.refused(409, "PUT", server, server={"pinned_availability_zone": "az2"})
    cloud.admin.refused(400, "POST", f"{server}/action", migrate=None)
    user.put(server, server={"pinned_availability_zone": None})
    take(cloud.admin, server, "migrate")
    take(user, server, "confirmResize")
    user.refused(409, "PUT", server, server={"pinned_availability_zone": "az1"})
    view = user.put(server, server={"pinned_availability_zone": "az2"})["server"]
    assert (view["OS-EXT-AZ:availability_zone"], view["pinned_availability_zone"]) == ("az2", "az2")
