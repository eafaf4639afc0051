"""Who gets in, as real NFS and SMB clients find."""

import shutil
import subprocess
import threading
from pathlib import Path

import pytest

from skerry.cli.client import Refused, until
from skerry.host import mounts
from tests.network.factories import make_subnet
from tests.share.factories import (
    allow,
    deny,
    export_of,
    isolated,
    make_share,
    make_snapshot,
    request_rule,
)
from tests.share.file_clients import server_processes, smbclient, subvolume_of
from tests.support.cloud import is_idle
from tests.support.scenarios import id_in

PROTOCOLS = pytest.mark.parametrize("protocol", ["NFS", "CIFS"])


@PROTOCOLS
def test_rules_by_address_hold_from_the_moment_they_are_active(real_cloud, add_client, protocol):
    user = real_cloud.demo
    export = export_of(user, share := make_share(user, share_proto=protocol))
    host = add_client()
    assert host.access(export) is None
    allow(user, share, "172.24.4.200")
    assert host.access(export) is None
    wide = allow(user, share, "172.24.4.0/24")
    assert host.access(export) == "rw"
    narrow = allow(user, share, host.ip, "ro")
    assert host.access(export) == "ro"
    deny(user, share, wide)
    assert host.access(export) == "ro"
    deny(user, share, narrow)
    assert host.access(export) is None
    allow(user, share, "0.0.0.0")
    assert host.access(export) is None
    allow(user, share, "0.0.0.0/0")
    assert host.access(export) == "rw"


def test_cifs_users_sign_in_with_their_access_key(real_cloud, add_client):
    user, host = real_cloud.demo, add_client()
    export = export_of(user, share := make_share(user, share_proto="CIFS"))
    other = export_of(user, make_share(user, share_proto="CIFS"))
    rules = [
        allow(user, share, *who, kind="user") for who in [("root", "rw"), ("Zoë o'B #1", "ro")]
    ]
    writer, reader = ((rule["access_to"], rule["access_key"]) for rule in rules)
    assert (host.access(export, writer), host.access(export, reader)) == ("rw", "ro")
    assert host.access(export, ("root", "wrong")) is None
    assert host.access(export) is None
    assert host.access(other, writer) is None
    deny(user, share, rules[0])
    assert (host.access(export, writer), host.access(export, reader)) == (None, "ro")


def test_a_revoked_cifs_user_who_is_connected_stops_writing(real_cloud, add_client):
    user, host = real_cloud.demo, add_client()
    rule = allow(user, share := make_share(user, share_proto="CIFS"), "alice", kind="user")
    command = [*host.enter, *smbclient(export_of(user, share), ("alice", rule["access_key"]))]
    files = subvolume_of(real_cloud, share)
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True, bufsize=1) as session:
        session.stdin.write("mkdir before\n")
        until((files / "before").exists, "the session to write")
        deny(user, share, rule)
        session.communicate("mkdir after\n", timeout=60)
    assert [path.name for path in files.iterdir()] == ["before"]


def test_ipv6_rules_hold(real_cloud, add_client):
    user = real_cloud.demo
    subnet = make_subnet(user, "fd00:1::/64", ip_version=6, enable_dhcp=False)
    share = make_share(user, share_proto="CIFS", **(network := isolated(user, subnet)))
    host = add_client(subnet["network_id"])
    for each in (share, make_share(user, **network)):
        allow(user, each, "fd00:2::/64", "ro")
        assert host.access(export := export_of(user, each)) is None
        allow(user, each, "fd00:1::/64", "ro")
        assert host.access(export) == "ro"
        allow(user, each, f"{host.ip}/128")
        assert host.access(export) == "rw"


@PROTOCOLS
def test_a_snapshot_is_read_only_under_rules_of_its_own(real_cloud, add_client, protocol):
    user, host = real_cloud.demo, add_client()
    allow(user, share := make_share(user, share_proto=protocol), host.ip)
    host.write(export_of(user, share), "note", "then")
    snapshot = make_snapshot(user, share)
    (subvolume_of(real_cloud, share) / "note").write_text("now")
    export = user.get(f"{snapshot}/export-locations")[0]["path"]

    assert host.access(export) is None
    user.act(snapshot, "allow_access", {"access_type": "ip", "access_to": host.ip})
    real_cloud.settle()
    assert (host.access(export), host.read(export, "note")) == ("ro", "then")
    user.remove(snapshot)
    assert host.access(export) is None


def test_a_rule_that_the_protocol_cannot_have_fails_alone(any_cloud):
    user = any_cloud.demo
    with pytest.raises(Refused, match="NFS admits by ip, not user"):
        allow(user, share := make_share(user), "alice", kind="user")
    assert user.get(share)["access_rules_status"] == "error"
    allow(user, share, "10.0.0.1")


def test_cifs_refuses_wide_rules_that_samba_could_not_tell_apart(real_cloud, add_client):
    user, host = real_cloud.demo, add_client()
    allow(user, share := make_share(user, share_proto="CIFS"), "172.24.0.0/16", "ro")
    with pytest.raises(Refused, match="more than 1024 addresses"):
        allow(user, share, "172.24.0.0/20")
    assert host.access(export_of(user, share)) == "ro"


def test_networks_with_the_same_addresses_stay_apart(real_cloud, add_client):
    sides = []
    for user in (real_cloud.demo, real_cloud.stranger):
        share = make_share(user, **isolated(user, subnet := make_subnet(user)))
        allow(user, share, "10.0.0.0/24")
        sides.append((subnet["network_id"], export_of(user, share)))
    (network, own), (_, foreign) = sides
    assert own.partition(":")[0] == foreign.partition(":")[0]
    host = add_client(network)
    assert (host.access(own), host.access(foreign)) == ("rw", None)


def test_a_rule_that_a_deletion_overtakes_has_not_failed(cloud):
    user, discarded, refused = cloud.demo, threading.Event(), threading.Event()

    def interleave(operation, step, work):
        if turn := {"grant": discarded, "forget_share": refused}.get(step):
            assert turn.wait(60)
        if step == "await_departure":
            refused.set()
        result = work()
        if reached := {"discard_share": discarded, "fail": refused}.get(step):
            reached.set()
        return result

    share = make_share(user)
    cloud.wrap_step = interleave
    rule = request_rule(user, share, "10.0.0.1")
    user.remove(share)
    until(lambda: is_idle(cloud.node), "the operations to end")
    assert refused.is_set()
    assert user.messages(id_in(rule)) == []


def test_a_revocation_that_samba_does_not_take_ends_in_error(real_cloud, add_client, tmp_path):
    user, host = real_cloud.demo, add_client()
    share = make_share(user, share_proto="CIFS")
    rule = allow(user, share, host.ip)
    (hosts,) = real_cloud.state.path.glob("shares/*/servers/*/smb/hosts")
    smbd = min(server_processes(real_cloud, "smbd"), key=lambda each: each.create_time())
    stale = shutil.copytree(hosts, tmp_path / "hosts", symlinks=True)
    mounts.inject(smbd.pid, stale, inside := Path("/state/hosts"))
    with pytest.raises(Refused, match=f"gives {host.ip} read-write access, and should give no"):
        deny(user, share, rule)
    mounts.remove_injected(smbd.pid, inside)
    deny(user, share, rule)
    assert host.access(export_of(user, share)) is None
