"""Enabling and disabling a compute service."""

from tests.compute.factories import (
    at,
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


def test_a_service_is_updated_by_its_uuid(cloud):
    admin, server = at(cloud.admin, "2.53"), make_server(cloud.demo, availability_zone="az1")
    (service,) = admin.get(f"{COMPUTE}/os-services", host="host1")
    path = f"{COMPUTE}/os-services/{service['id']}"
    for body in ({"status": "enabled", "disabled_reason": "x"}, {"status": None}):
        admin.refused(400, "PUT", path, **body)
    assert (
        admin.put(path, status="disabled", disabled_reason="x")["service"]["status"] == "disabled"
    )
    assert admin.get(server)["host_status"] == "MAINTENANCE"
    admin.put(path, status="enabled")
    assert admin.get(server)["host_status"] == "UP"
    admin.refused(404, "PUT", f"{COMPUTE}/os-services/disable", host="host1", binary="nova-compute")
    assert "settings" in admin.refused(409, "DELETE", path)
