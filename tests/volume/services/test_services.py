"""Disabling and freezing a back end."""

import pytest

from tests.volume.factories import API, UNEQUAL_BACKENDS, make_volume, pool_of


@pytest.mark.settings(*UNEQUAL_BACKENDS)
def test_a_disabled_back_end_takes_nothing_new_and_a_frozen_one_keeps_all(cloud):
    def put(verb):
        cloud.admin.request("PUT", f"{API}/os-services/{verb}", json={"host": "skerry@alpha"})

    old = make_volume(cloud.demo)
    put("disable")
    assert pool_of(cloud, make_volume(cloud.demo)) == "beta#pool1"
    (service,) = cloud.admin.get(f"{API}/os-services", host="skerry@alpha")
    assert service["status"] == "disabled"
    put("enable")
    put("freeze")
    assert "frozen" in cloud.demo.refused(400, "DELETE", old)
    put("thaw")
    assert pool_of(cloud, make_volume(cloud.demo)) == "alpha#pool1"
    cloud.demo.remove(old)
