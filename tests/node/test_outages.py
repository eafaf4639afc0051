"""A machine that lacks something, and drivers that fail on demand."""

import os
import time

import pytest

from skerry.cli.client import Refused
from skerry.host import programs
from tests.share.factories import SHARES, make_share, request_share
from tests.volume.factories import make_volume

_SHARE = {"share_proto": "NFS", "size": 1}
_FAULTS = "/skerry/v1/faults"


def test_without_root_each_back_end_says_why_it_cannot_run(open_cloud, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os, "geteuid", lambda: 1000)
        with open_cloud(simulate=False) as cloud:
            reason = cloud.demo.refused(503, "POST", SHARES, share=_SHARE)
            assert "it needs root (run Skerry with sudo)" in reason
            assert {row["state"] for row in cloud.admin.get("/share/v2/services")} == {"down"}
            assert cloud.demo.get(SHARES) == []
            for_admin, for_tenant = (u.get("/skerry/v1/status") for u in (cloud.admin, cloud.demo))
            assert "it needs root" in for_admin["backends"][0]["outage"]
            assert for_tenant["zones"][0]["services"]["share"] == "down"
            assert for_tenant["backends"] == for_tenant["nodes"] == []


@pytest.mark.root
def test_a_missing_program_stops_only_what_needs_it(open_cloud, monkeypatch):
    find = programs.find
    monkeypatch.setattr(programs, "find", lambda name: None if name == "smbd" else find(name))
    with open_cloud(simulate=False) as cloud:
        reason = cloud.demo.refused(503, "POST", SHARES, share=_SHARE)
        assert "smbd is not installed (sudo apt-get install samba)" in reason
        make_volume(cloud.demo)


def test_a_fault_fails_a_call_as_often_as_asked(cloud):
    cloud.fault("share.create_share", backend="delta", times=1)
    make_share(cloud.demo, availability_zone="az1")
    with pytest.raises(Refused, match=r"An injected fault failed share\.create_share"):
        make_share(cloud.demo, availability_zone="az2")
    make_share(cloud.demo, availability_zone="az2")
    assert cloud.admin.get(_FAULTS) == []


def test_a_fault_delays_a_call_until_it_is_cleared(cloud):
    cloud.fault("share.create_share", delay=0.3, fail=False)
    began = time.monotonic()
    cloud.demo.wait(request_share(cloud.demo), "available")
    assert time.monotonic() - began >= 0.3
    assert len(cloud.admin.get(_FAULTS)) == 1
    cloud.admin.request("DELETE", _FAULTS)
    assert cloud.admin.get(_FAULTS) == []


def test_a_wrong_fault_is_refused(cloud):
    assert "volume.create" in cloud.admin.refused(400, "POST", _FAULTS, call="volume.make")
    assert "alpha" in cloud.admin.refused(400, "POST", _FAULTS, call="volume.create", backend="x")


def test_real_drivers_take_no_faults(real_cloud):
    assert "--simulate" in real_cloud.admin.refused(400, "POST", _FAULTS, call="volume.create")
