"""Managing and unmanaging shares and their snapshots."""

import dataclasses

import pytest

from skerry.cli.client import Refused
from skerry.share.drivers.protocol import ShareDriver
from tests.share import factories as make
from tests.share.factories import SHARE_SERVERS, SHARES, SNAPSHOTS
from tests.support.scenarios import id_in

UNMANAGE = {"unmanage": None}


@pytest.mark.parametrize("protocol", ["NFS", "CIFS"])
def test_a_plain_share_comes_back_with_its_size_rules_and_snapshot(any_cloud, protocol):
    admin = any_cloud.admin
    share = make.make_share(admin, size=3, share_proto=protocol)
    make.allow(admin, share, "10.1.0.0/24", "ro")
    snapshot_body = make.release_snapshot(admin, make.make_snapshot(admin, share))
    body = make.release_share(admin, share)
    assert admin.get("/share/v2/share_instances") == []
    any_cloud.run_periodic()
    share = make.manage(admin, SHARES, body)
    assert (admin.get(share)["size"], make.export_of(admin, share)) == (3, body["export_path"])
    (rule,) = admin.get(make.RULES, share_id=id_in(share))
    assert (rule["access_to"], rule["access_level"]) == ("10.1.0.0/24", "ro")
    snapshot = make.manage(admin, SNAPSHOTS, snapshot_body | {"share_id": id_in(share)})
    assert admin.get(f"{snapshot}/export-locations")
    admin.refused(409, "POST", f"{SHARES}/manage", share=body)


def test_what_does_not_fit_is_refused_and_can_be_managed_afterwards(any_cloud):
    admin = any_cloud.admin
    body = make.release_share(admin, make.make_hosted_share(any_cloud)[0])
    specs = {"driver_handles_share_servers": True, "colour": "red"}
    admin.post(make.TYPES, share_type={"name": "red", "extra_specs": specs})
    other_pool = {"1": "2", "2": "1"}[body["service_host"][-1]]
    for change, cause in [
        ({"share_type": "red"}, "does not offer colour=red"),
        ({"export_path": body["export_path"] + "x"}, "has no NFS share"),
        ({"service_host": body["service_host"][:-1] + other_pool}, "and not in pool"),
        ({"driver_options": {"size": "big"}}, "must be a number of GiB"),
    ]:
        assert cause in make.why_manage_fails(admin, SHARES, body | change)
    for change in ({"share_server_id": None}, {"share_type": "default"}):
        assert "share_server_id" in admin.refused(
            400, "POST", f"{SHARES}/manage", share=body | change
        )
    make.manage(admin, SHARES, body)


def test_what_is_in_use_cannot_be_released(cloud):
    admin = cloud.admin
    share, server = make.make_hosted_share(cloud)
    snapshot = make.make_snapshot(cloud.demo, share)
    admin.refused(400, "POST", f"{server}/action", **UNMANAGE)
    admin.refused(403, "POST", f"{share}/action", **UNMANAGE)
    admin.refused(403, "POST", f"{snapshot}/action", "2.48", **UNMANAGE)
    cloud.demo.refused(403, "POST", f"{snapshot}/action", **UNMANAGE)
    with cloud.paused():
        admin.refused(403, "POST", f"{make.request_share(admin)}/action", **UNMANAGE)


@pytest.mark.settings("api.blueprint_replies=true")
def test_blueprint_replies(cloud):
    admin = cloud.admin
    share, server = make.make_hosted_share(cloud)
    admin.refused(409, "POST", f"{server}/action", **UNMANAGE)
    body = make.release_share(admin, share)
    server = make.request_manage(admin, SHARE_SERVERS, make.release_server(admin, server))
    admin.wait(server, "available")
    reply = admin.send("POST", f"{SHARES}/manage", share=body | {"share_server_id": id_in(server)})
    assert reply.status_code == 202
    assert admin.get(f"{make.TYPES}/default/extra_specs")["availability_zones"] == "*"


def test_a_driver_without_manage_support_says_so(cloud, monkeypatch):
    share = make.make_share(cloud.admin, availability_zone="az1")

    class Plain:
        """It has what every driver must have, and no more."""

        def __getattr__(self, name):
            if not hasattr(ShareDriver, name):
                raise AttributeError(name)
            return getattr(simulated, name)

    backends = cloud.node.shares.pools.backends
    simulated = backends["gamma"].driver
    monkeypatch.setitem(
        backends.known, "gamma", dataclasses.replace(backends["gamma"], driver=Plain())
    )
    with pytest.raises(Refused, match="does not support manage and unmanage"):
        make.unmanage(cloud.admin, share)
