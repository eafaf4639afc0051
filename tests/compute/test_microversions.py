"""What all of Nova's routes have in common from version to version."""

import pytest
from msgspec import inspect

from skerry.compute import microversions as mv
from skerry.compute.api import API
from skerry.compute.scheduler.hints import Hints
from skerry.http.service_routes import ServiceName
from skerry.reference import handlers, values
from tests.compute.factories import SERVERS, at, make_server
from tests.compute.helpers import COMPUTE


def test_every_object_of_a_body_refuses_unknown_keys():
    kinds = (inspect.type_info(route.body_type) for route in API.routes if route.body_type)
    structs = [each for kind in kinds for each in values.structs_in(kind)]
    lenient = {each.cls for each in structs if not each.forbid_unknown_fields}
    # Nova takes any hint. The rest are of the proxies, which it does not check, and of Cinder too.
    lenient = {each for each in lenient if ".security_groups." not in each.__module__}
    assert {each for each in lenient if not issubclass(each, ServiceName)} == {Hints}


def test_no_route_refuses_a_parameter_that_it_reads():
    for route in API.routes:
        if route.only or (route.method == "GET" and not route.until):
            known = {*route.only.names, *route.only.later} if route.only else set()
            read = handlers.read(route.handler).parameters.keys()
            assert read <= known, route.path


def test_an_unknown_key_is_refused_at_every_version(cloud, server_request):
    for version in ("2.1", "latest"):
        for body in (
            {"server": server_request | {"colour": "red"}},
            {"server": server_request, "colour": "red"},
            {"server": server_request | {"networks": [{"colour": "red"}]}},
        ):
            assert "colour" in cloud.demo.refused(400, "POST", SERVERS, version, **body)
    group = {"server_group": {"name": "a", "policies": ["affinity"]}, "colour": "red"}
    assert "colour" in cloud.demo.refused(400, "POST", f"{COMPUTE}/os-server-groups", **group)
    assert cloud.demo.get(SERVERS) == []


def test_an_unknown_parameter_is_refused_from_the_version_that_does_so(cloud):
    server = make_server(cloud.demo)
    for path, minor in {
        f"{COMPUTE}/os-hypervisors": 53,
        f"{server}/os-instance-actions": 58,
        SERVERS: 75,
        f"{COMPUTE}/flavors/detail": 75,
        f"{COMPUTE}/limits": 75,
        f"{COMPUTE}/os-keypairs": 75,
        f"{COMPUTE}/os-quota-sets/{cloud.demo.project_id}": 75,
        server: 102,
        f"{COMPUTE}/os-availability-zone": 102,
    }.items():
        assert cloud.admin.send("GET", f"{path}?colour=red", f"2.{minor - 1}").status_code == 200
        assert "colour" in cloud.admin.refused(400, "GET", f"{path}?colour=red", f"2.{minor}")


@pytest.mark.parametrize("path", ["images", "images/detail", "os-security-groups"])
def test_the_proxies_end_where_nova_retired_them(cloud, path):
    assert cloud.demo.send("GET", f"{COMPUTE}/{path}", "2.35").status_code == 200
    cloud.demo.refused(404, "GET", f"{COMPUTE}/{path}", "2.36")


def test_each_field_of_a_server_comes_with_its_version(cloud):
    server = make_server(cloud.demo)
    added = {
        9: {"locked"},
        19: {"description"},
        26: {"tags"},
        63: {"trusted_image_certificates"},
        71: {"server_groups"},
        73: {"locked_reason"},
        90: {"OS-EXT-SRV-ATTR:hostname"},
        96: {"pinned_availability_zone"},
        100: {"scheduler_hints"},
    }
    expected = set(cloud.demo.get(server))
    for version in mv.VERSIONS.history:
        expected |= added.get(version.minor, set())
        assert set(at(cloud.demo, str(version)).get(server)) == expected, version
    assert set(at(cloud.admin, "latest").get(server)) - expected == {
        "host_status",
        *(f"OS-EXT-SRV-ATTR:{name}" for name in ("host", "hypervisor_hostname", "instance_name")),
        *(f"OS-EXT-SRV-ATTR:{name}" for name in ("kernel_id", "launch_index", "ramdisk_id")),
        *(f"OS-EXT-SRV-ATTR:{n}" for n in ("reservation_id", "root_device_name", "user_data")),
    }


@pytest.mark.parametrize("version", ["2.1", "2.56", "latest"])
def test_a_shutdown_is_controlled_and_told_at_every_version(cloud, version):
    user, server = at(cloud.demo, version), make_server(cloud.demo)
    reply = user.send("POST", f"{server}/action", **{"os-stop": {"shutdown_type": "HARD"}})
    user.wait(server, "SHUTOFF")
    action = user.get(f"{server}/os-instance-actions/{reply.headers['x-openstack-request-id']}")
    assert "hard shutdown" in action["message"]
    assert action["events"][0]["event"] == "guest_shutdown_forced"
