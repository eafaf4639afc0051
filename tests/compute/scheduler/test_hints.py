"""Choosing a host by scheduler hints, or by naming it."""

from tests.compute.factories import (
    SERVERS,
)
from tests.compute.helpers import server_hosts


def test_hints_and_an_administrator_can_choose_the_host(cloud, server_request):
    pinned = server_request | {"availability_zone": "az2:host2"}
    cloud.demo.refused(403, "POST", SERVERS, server=pinned)
    anchor = cloud.admin.post(SERVERS, server=pinned)["id"]
    cloud.demo.refused(
        400, "POST", SERVERS, server=server_request, **{"os:scheduler_hints": {"same_host": anchor}}
    )
    for hint in ({"same_host": anchor}, {"different_host": [anchor]}, {"different_host": anchor}):
        cloud.admin.post(SERVERS, server=server_request, **{"OS-SCH-HNT:scheduler_hints": hint})
    assert server_hosts(cloud) == ["host2", "host2", "host1", "host1"]
