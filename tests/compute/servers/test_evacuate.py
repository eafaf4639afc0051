"""Evacuation from a host that is forced down. Nodes that are down are in tests/cluster/."""

import pytest

from tests.compute.factories import (
    actions,
    at_rest,
    attach,
    evacuate,
    force_down,
    make_server,
    migrations,
    take,
)
from tests.compute.helpers import COMPUTE, HOST, end_guest_processes, guest_inventory, new_image
from tests.volume.factories import make_volume


def on_a_dead_host(cloud, *earlier, **fields):
    server = make_server(cloud.admin, availability_zone=":host1", **fields)
    attach(cloud.admin, server, make_volume(cloud.admin))
    for action in earlier:
        take(cloud.admin, server, action)
    force_down(cloud.admin, "host1")
    return server


@pytest.mark.parametrize(
    ("earlier", "version", "status"),
    [([], "2.94", "ACTIVE"), (["os-stop"], "2.94", "SHUTOFF"), ([], "2.95", "SHUTOFF")],
)
def test_a_server_is_rebuilt_elsewhere_with_its_ports_and_volumes(cloud, earlier, version, status):
    before = cloud.admin.get(server := on_a_dead_host(cloud, *earlier))
    after = evacuate(cloud.admin, server, version)
    assert (after["status"], after[HOST]) == (status, "host2")
    for kept in ("addresses", "os-extended-volumes:volumes_attached", "image"):
        assert after[kept] == before[kept]
    assert {host for host, _ in guest_inventory(cloud)} == {"host2"}
    (migration,) = migrations(cloud.admin, server)
    assert (migration["migration_type"], migration["status"]) == ("evacuation", "completed")
    assert actions(cloud.admin, server)[0]["action"] == "evacuate"


def test_only_old_versions_return_the_password(cloud):
    server, body = on_a_dead_host(cloud), {"onSharedStorage": False, "adminPass": "sesame"}
    assert cloud.admin.act(server, "evacuate", body) == "sesame"
    at_rest(cloud.admin, server)
    force_down(cloud.admin, "host1", False)
    force_down(cloud.admin, "host2")
    reply = cloud.admin.send("POST", f"{server}/action", "2.14", evacuate={})
    assert (reply.status_code, reply.content) == (200, b"")


@pytest.mark.parametrize(
    ("version", "body", "status", "told"),
    [
        ("2.13", {}, 400, "onSharedStorage"),
        ("2.13", {"onSharedStorage": True}, 400, "must be false"),
        ("2.14", {"onSharedStorage": True}, 400, "removed in API version 2.14"),
        ("2.28", {"host": "host2", "force": True}, 400, "needs API version 2.29"),
        ("2.29", {"force": True}, 400, "needs a 'host'"),
        ("2.68", {"host": "host2", "force": True}, 400, "removed in API version 2.68"),
        ("2.68", {"host": "host1"}, 400, "on the host host1 already"),
        ("2.68", {"host": "nowhere"}, 404, "no compute host"),
    ],
)
def test_a_bad_request_is_refused(cloud, version, body, status, told):
    path = f"{on_a_dead_host(cloud)}/action"
    assert told in cloud.admin.refused(status, "POST", path, version, evacuate=body)


def test_what_cannot_be_evacuated(cloud):
    def refused(status, server):
        return cloud.admin.refused(status, "POST", f"{server}/action", "2.68", evacuate={})

    on_host1 = {"availability_zone": ":host1"}
    take(cloud.admin, paused := make_server(cloud.admin, **on_host1), "pause")
    with_tpm = make_server(cloud.admin, imageRef=new_image(cloud, hw_tpm_version="2.0"), **on_host1)
    assert "is up" in refused(400, with_tpm)
    force_down(cloud.admin, "host1")
    assert "has a TPM" in refused(409, with_tpm)
    assert "is paused" in refused(409, paused)


def test_a_host_that_is_forced_down_gets_and_starts_no_guest(cloud):
    server = on_a_dead_host(cloud)
    (listed,) = cloud.admin.send("GET", f"{COMPUTE}/os-services?host=host1", "2.53").json()[
        "services"
    ]
    assert (listed["state"], listed["forced_down"]) == ("down", True)
    assert cloud.admin.send("GET", server, "2.16").json()["server"]["host_status"] == "DOWN"
    end_guest_processes(cloud)
    cloud.restart()
    cloud.run_periodic()
    assert guest_inventory(cloud) == [("host1", "guest files")]
    assert {cloud.admin.get(make_server(cloud.admin))[HOST] for _ in range(2)} == {"host2"}
    path = f"{COMPUTE}/os-services/{listed['id']}"
    assert (
        cloud.admin.send("PUT", path, "2.53", forced_down=False).json()["service"]["state"] == "up"
    )
    cloud.run_periodic()
    assert ("host1", "guest process") in guest_inventory(cloud)
