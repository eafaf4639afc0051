"""Updating a server's details and metadata."""

import pytest

from tests.compute.factories import make_server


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
