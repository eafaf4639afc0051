"""The hours that a project's servers have existed."""

from datetime import timedelta

import pytest

from tests.compute.factories import at, make_server
from tests.compute.helpers import COMPUTE

USAGE = f"{COMPUTE}/os-simple-tenant-usage"


def test_usage_counts_the_part_of_each_life_that_is_in_the_period(cloud):
    began = cloud.clock.now()
    gone, _ = make_server(cloud.demo, flavorRef="3"), make_server(cloud.demo, flavorRef="1")
    make_server(cloud.stranger)
    cloud.clock.advance(minutes=12)
    cloud.demo.remove(gone)
    cloud.clock.advance(minutes=18)
    own = f"{USAGE}/{cloud.demo.project_id}"

    def usage(start, end):
        times = ((began + timedelta(minutes=each)).isoformat() for each in (start, end))
        return cloud.demo.get(own, **dict(zip(("start", "end"), times, strict=True)))

    whole = usage(-60, 600)
    assert whole["total_hours"] == pytest.approx(0.2 + 0.5, abs=0.05)
    assert whole["total_vcpus_usage"] == pytest.approx(2 * 0.2 + 0.5, abs=0.05)
    assert {(each["flavor"], each["state"]) for each in whole["server_usages"]} == {
        ("m1.medium", "terminated"),
        ("m1.tiny", "active"),
    }
    assert usage(18, 24)["total_memory_mb_usage"] == pytest.approx(512 * 0.1)
    assert usage(-60, -30) == {}
    cloud.stranger.refused(403, "GET", own)
    cloud.demo.refused(400, "GET", f"{own}?start=2001-01-01T00:00:00&end=2000-01-01T00:00:00")

    admin = at(cloud.admin, "2.40")
    first = admin.get(USAGE, start=began.isoformat(), detailed=1, limit=2)
    pages = [first["tenant_usages"], admin.get(first["tenant_usages_links"][0]["href"])]
    assert [sum(len(each["server_usages"]) for each in page) for page in pages] == [2, 1]
