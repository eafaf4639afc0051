"""A server's daemons are confined, and come back after a crash or a reboot."""

from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from skerry.host import btrfs, daemons
from tests.share.drivers.btrfs.helpers import fits
from tests.share.factories import allow, export_of, isolated, make_share
from tests.share.file_clients import client_on_network, server_processes, subvolume_of
from tests.support.machine import sweep


def test_a_servers_daemons_see_only_its_own_data(real_cloud):
    shares = [make_share(user) for user in (real_cloud.demo, real_cloud.stranger)]
    places = [subvolume_of(real_cloud, share) for share in shares]
    assert btrfs.fsid(places[0]) != btrfs.fsid(places[1])
    for ganesha in server_processes(real_cloud, "ganesha.nfsd"):
        seen = Path(f"/proc/{ganesha.pid}/root{real_cloud.state.path}")
        assert [path.name for path in seen.iterdir()] == ["shares"]
        assert len(list(seen.glob("shares/*/servers/*/exports/*"))) == 1
        assert not list(seen.glob("shares/*/pools"))
    assert len(server_processes(real_cloud, "ganesha.nfsd")) == 2


@pytest.mark.parametrize(("protocol", "program"), [("NFS", "ganesha.nfsd"), ("CIFS", "smbd")])
def test_a_daemon_that_dies_is_restarted(real_cloud, add_client, protocol, program):
    user, host = real_cloud.demo, add_client()
    allow(user, share := make_share(user, share_proto=protocol), host.ip)
    host.write(export := export_of(user, share), "note", "kept")
    for process in (killed := server_processes(real_cloud, program)):
        with suppress(psutil.NoSuchProcess):  # The process for the client's connection ends.
            process.kill()
    daemons.terminate(killed)
    assert host.access(export) is None
    real_cloud.run_periodic()
    assert host.read(export, "note") == "kept"


def test_after_a_reboot_every_export_is_back(real_cloud):

    user = real_cloud.demo
    network = isolated(user)
    nfs, cifs = (make_share(user, share_proto=each, **network) for each in ("NFS", "CIFS"))
    allow(user, nfs, "10.0.0.0/24")
    login = ("alice", allow(user, cifs, "alice", kind="user")["access_key"])
    for share in (nfs, cifs):
        (subvolume_of(real_cloud, share) / "note").write_text("kept")
    real_cloud.stop()
    sweep(real_cloud.state.path)
    real_cloud.start()
    with client_on_network(real_cloud, "net") as host:
        assert host.read(export_of(user, nfs), "note") == "kept"
        assert host.read(export_of(user, cifs), "note", login) == "kept"
    assert not fits(subvolume_of(real_cloud, nfs) / "big", 1.1)
