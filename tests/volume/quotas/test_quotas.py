"""Quotas, overall and for each volume type."""

import pytest

from skerry.cli.client import Refused
from tests.volume.factories import (
    API,
    TYPES,
    make_snapshot,
    make_type,
    make_volume,
    refused_create,
    request_snapshot,
    set_quota,
)


def test_each_quota_is_enforced_and_named(cloud):
    gold = make_type(cloud)
    volume = make_volume(cloud.demo, size=2, volume_type=gold)
    limits = {"volumes": 1, "gigabytes": 4, "per_volume_gigabytes": 2}
    for name, limit in (limits | {f"volumes_{gold}": 1, f"gigabytes_{gold}": 4}).items():
        set_quota(cloud, cloud.demo, **{name: limit})
        assert f"exceeded for {name}:" in refused_create(cloud, 413, size=3, volume_type=gold)
        if "gigabytes" in name:
            growth = {"os-extend": {"new_size": 5}}
            assert f"for {name}:" in cloud.demo.refused(413, "POST", f"{volume}/action", **growth)
        set_quota(cloud, cloud.demo, **{name: -1})
    set_quota(cloud, cloud.demo, **{f"volumes_{gold}": 1, f"snapshots_{gold}": 0})
    make_snapshot(cloud.demo, make_volume(cloud.demo))
    with pytest.raises(Refused, match=f"413: Quota exceeded for snapshots_{gold}"):
        request_snapshot(cloud.demo, volume)


def test_a_types_quota_survives_its_renaming(cloud):
    set_quota(cloud, cloud.demo, **{f"volumes_{(name := make_type(cloud))}": 7})
    cloud.admin.put(f"{TYPES}/{name}", volume_type={"name": "gold"})
    own = f"{API}/os-quota-sets/{cloud.demo.project_id}"
    assert cloud.demo.get(own)["volumes_gold"] == 7
    assert "no quota" in cloud.admin.refused(400, "PUT", own, quota_set={f"volumes_{name}": 1})
    cloud.stranger.refused(403, "GET", own)
