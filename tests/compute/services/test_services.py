"""Enabling and disabling a compute service."""

from tests.compute.factories import (
    make_server,
)
from tests.compute.helpers import COMPUTE, server_hosts


def test_a_disabled_host_takes_no_new_server(cloud, server_request):
    service = {"host": "host1", "binary": "nova-compute"}
    cloud.admin.put(f"{COMPUTE}/os-services/disable-log-reason", **service, disabled_reason="dusty")
    (row,) = cloud.admin.get(f"{COMPUTE}/os-services", host="host1")
    assert (row["status"], row["disabled_reason"]) == ("disabled", "dusty")
    zones = cloud.demo.get(f"{COMPUTE}/os-availability-zone")
    assert [zone["zoneState"]["available"] for zone in zones] == [False, True]
    make_server(cloud.demo, **server_request, min_count=2)
    cloud.admin.put(f"{COMPUTE}/os-services/enable", **service)
    make_server(cloud.demo, **server_request)
    assert server_hosts(cloud) == ["host2", "host2", "host1"]
    cloud.admin.refused(
        404, "PUT", f"{COMPUTE}/os-services/disable", host="none", binary="nova-compute"
    )
