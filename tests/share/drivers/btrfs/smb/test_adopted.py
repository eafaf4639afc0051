"""A Samba that Skerry did not start, alone or beside a Ganesha."""

import subprocess
from contextlib import suppress

import psutil
import pytest

from skerry.cli.client import Refused, until
from skerry.core import files
from skerry.core.errors import DriverError
from skerry.host import daemons, mounts, namespaces, programs
from skerry.share.drivers.btrfs.smb.foreign_process import EXPORTS
from skerry.share.drivers.ledger.records import key_of
from tests.share import factories as make
from tests.share.adoption import plug_in, users
from tests.share.drivers.btrfs.test_other_exports import refusal
from tests.share.filer import ADDRESS, export
from tests.share.office_samba import ALICE, BERTHA, CAROL, GLOBAL, OfficeSamba, connected
from tests.support.machine import sweep
from tests.support.scenarios import id_in

SHARES = """
[homes]
   read only = no
# Ask the projects office before you change this.
[Projects]
   path = /srv/projects
   valid users = @staff, carol
   write list = alice carol
[scans]
   path = /srv/scans/
   guest ok = yes
   hosts allow = 10.0.0.0/25 copier.office.example
"""


def unc(name):
    return f"\\\\{ADDRESS}\\{name}"


@pytest.fixture
def samba(filer):
    made = OfficeSamba(filer.home, filer.name)
    made.config.write_text(GLOBAL + SHARES)
    for name in ("projects", "scans"):
        made.directory(name)
    yield made
    for point in EXPORTS.glob(f"{key_of(filer.name)}-*"):
        mounts.unmount_below(point)
        files.remove_tree(point)


def rules_of(user, share):
    found = user.get(make.RULES, share_id=id_in(share))
    return {rule["access_to"]: rule for rule in found}


def levels_of(user, share):
    return {to: rule["access_level"] for to, rule in rules_of(user, share).items()}


def test_a_client_notices_no_adoption_change_or_release(filer, samba, adopt, real_cloud):
    user, admin = real_cloud.demo, real_cloud.admin
    adopted = adopt(samba=samba, ganesha=False)
    client, pid = adopted.client, samba.pid
    with connected(client.enter, unc("projects"), ALICE) as alice:
        survey = admin.get("/skerry/v1/survey", identifier=filer.name)
        homes, projects, scans = survey["shares"]
        assert "different directory to each user" in homes["obstacle"]
        assert (projects["snapshots"], projects["lacks"]) == (["monday"], [])
        assert scans["other_clients"] == ["copier.office.example (ro)"]
        assert "snapshot_support" in scans["lacks"]

        share = adopted.manage("projects", "CIFS")
        assert make.export_of(user, share) == unc("Projects")
        assert levels_of(user, share) == {"carol": "rw"}
        assert user.get(share)["other_clients"] == ["@staff (ro)", "write list = alice"]
        assert samba.config.read_text() == GLOBAL + SHARES
        assert make.allow(user, share, "bertha", kind="user")["access_key"] is None
        make.deny(user, share, rules_of(user, share)["carol"])
        with pytest.raises(Refused, match="no account 'nobody-here'"):
            make.allow(user, share, "nobody-here", kind="user")
        assert [client.access(unc("projects"), each) for each in (BERTHA, CAROL)] == ["rw", None]
        edited = SHARES.replace("@staff, carol", "@staff bertha").replace("e carol", "e bertha")
        assert samba.config.read_text() == GLOBAL + edited
        assert (alice.writes(), real_cloud.audit().findings) == (True, [])

        samba.config.write_text(GLOBAL + edited.replace("@staff bertha", "@staff bertha doris"))
        (finding,) = real_cloud.audit().findings
        assert finding.problem == "drifted"
        assert "Projects, where valid users was changed" in str(finding)

        body = make.release_share(admin, share)
        server_body = make.release_server(admin, adopted.server)
        real_cloud.restart()
        assert alice.writes()
        server = make.manage(admin, make.SHARE_SERVERS, server_body)
        share = make.manage(admin, make.SHARES, body | {"share_server_id": id_in(server)})
        assert levels_of(admin, share) == {"bertha": "rw", "doris": "ro"}
        assert (alice.writes(), samba.pid, real_cloud.audit().findings) == (True, pid, [])


@pytest.mark.slow
def test_shares_are_made_reverted_and_deleted_on_it(filer, samba, adopt, real_cloud):
    user, adopted = real_cloud.demo, adopt(samba=samba, ganesha=False)
    client, pid = adopted.client, samba.pid
    fields = {"share_type": "isolated", "share_network_id": adopted.share_network_id}
    new = make.make_share(user, share_proto="CIFS", availability_zone="az1", **fields)
    path = make.export_of(user, new)
    assert client.access(path, ALICE) is None
    make.allow(user, new, "alice", kind="user")
    projects = adopted.manage("Projects", "CIFS")
    for share, at in [(new, path), (projects, unc("Projects"))]:
        client.write(at, "plan", "first", ALICE)
        snapshot = make.make_snapshot(user, share)
        client.write(at, "plan", "second", ALICE)
        user.act(share, "revert", {"snapshot_id": id_in(snapshot)})
        user.wait(share, "available")
        assert client.read(at, "plan", ALICE) == "first"
        user.remove(snapshot)
    assert (samba.pid, real_cloud.audit().findings) == (pid, [])

    adopted.restart()
    assert [client.read(at, "plan", ALICE) for at in (path, unc("Projects"))] == ["first"] * 2
    assert client.read(unc("scans"), "note") == "scans"
    for share in (new, projects):
        user.remove(share)
    assert not (filer.disk / "projects").exists()
    kept = SHARES[: SHARES.index("[Projects]")] + SHARES[SHARES.index("[scans]") :]
    assert samba.config.read_text() == GLOBAL + kept
    assert real_cloud.audit().findings == []
    real_cloud.admin.request("DELETE", adopted.server)
    real_cloud.settle()
    assert "not managed: homes, scans" in real_cloud.admin.messages(id_in(adopted.server))[0]


def test_files_with_an_nfs_export_and_an_smb_share_go_with_the_last(
    filer, samba, adopt, real_cloud
):
    user = real_cloud.demo
    filer.exports.write_text(export(1, filer.home / "srv/projects", "/Projects"))
    adopted = adopt("Projects", samba=samba)
    nfs = adopted.shares["Projects"]
    assert "also served by the SMB share Projects" in refusal(real_cloud, nfs, "delete")
    smb = adopted.manage("Projects", "CIFS")
    snapshot = make.make_snapshot(user, smb)
    user.remove(nfs)
    assert adopted.client.read(unc("Projects"), "note", ALICE) == "projects"
    user.remove(snapshot)

    samba.config.write_text(GLOBAL + SHARES + "[each]\n path = /srv/projects/%U\n")
    assert "also served by the SMB share each" in refusal(real_cloud, smb, "delete")
    samba.config.write_text(GLOBAL + SHARES.replace("/srv/projects", "/srv/scans"))
    assert "now serves /srv/scans" in refusal(real_cloud, smb, "delete")
    samba.config.write_text(GLOBAL + SHARES)
    user.remove(smb)
    assert not (filer.disk / "projects").exists()


@pytest.mark.extended
def test_a_plain_directory_is_read_only_while_it_is_migrated(filer, samba, adopt, real_cloud):
    user, admin = real_cloud.demo, real_cloud.admin
    mounts.mount(filer.add_disk("ext4"), filer.home / "srv/disk", "--bind")
    data = samba.directory("disk/data")
    text = f"{GLOBAL}[data]\npath = /srv/disk/data\nvalid users = alice\nread only = no\n"
    samba.config.write_text(text)
    adopted = adopt(samba=samba, ganesha=False)
    share = adopted.manage("data", "CIFS")
    with pytest.raises(Refused, match="snapshot_support"):
        make.make_snapshot(user, share)
    move = make.migration_to("beta#pool1", force_host_assisted_migration=True)
    for end in ("cancel", "complete"):
        assert adopted.client.access(unc("data"), ALICE) == "rw"
        admin.act(share, "migration_start", move)
        real_cloud.settle()
        assert adopted.client.access(unc("data"), ALICE) == "ro"
        admin.act(share, f"migration_{end}")
        real_cloud.settle()
        assert real_cloud.audit().findings == []
    assert (samba.config.read_text(), data.exists()) == (GLOBAL, False)
    key = rules_of(user, share)["alice"]["access_key"]
    assert adopted.client.read(make.export_of(user, share), "note", ("alice", key)) == "disk/data"


@pytest.mark.extended
def test_a_replica_on_it_takes_rules_while_it_is_read_only(filer, samba, adopt, real_cloud):
    user, adopted = real_cloud.demo, adopt(samba=samba, ganesha=False)
    fields = {"share_network_id": adopted.share_network_id, "availability_zone": "az2"}
    share = make.make_replicated(real_cloud, share_proto="CIFS", **fields)
    make.allow(user, share, "alice", kind="user")
    replica = make.make_replica(user, share, availability_zone="az1")
    make.allow(user, share, "bertha", "ro", kind="user")
    make.deny(user, share, make.allow(user, share, "carol", kind="user"))
    path = unc(f"share-{id_in(replica)}")

    def levels():
        return [adopted.client.access(path, each) for each in (ALICE, BERTHA, CAROL)]

    assert levels() == ["ro", "ro", None]
    user.act(replica, "promote")
    real_cloud.settle()
    assert (levels(), real_cloud.audit().findings) == (["rw", "ro", None], [])


@pytest.mark.extended
def test_one_command_adopts_it_and_it_outlives_a_reboot(filer, samba, real_skerry):
    user, _ = users(real_skerry)
    mounts.mount(filer.add_disk("ext4"), filer.home / "srv/disk", "--bind")
    samba.directory("disk")
    samba.config.write_text(f"{GLOBAL}{SHARES}[disk]\npath = /srv/disk\nguest ok = yes\n")
    plug_in(filer, real_skerry, samba=samba)

    def note(name, login=CAROL):
        client = ("smbclient", "-s", "/dev/null", unc(name), "-U", "%".join(login))
        inside = ("net", "exec", "net", "--ip", "10.0.0.50", "--")
        with suppress(DriverError):
            return real_skerry.run(*inside, *client, "-E", "-c", "get note -")

    shown = real_skerry.run("adopt", filer.name)
    assert f"CIFS share {unc('Projects')}: not managed\n    rule: user carol (rw)" in shown
    assert f"Left {unc('homes')} as it is" in real_skerry.run("adopt", filer.name, "--apply")
    names = sorted(share["name"] for share in user.get(make.SHARES))
    assert names == ["Projects", "disk", "projects", "scans", "scans"]
    assert "SMB share homes" in real_skerry.run("check")

    real_skerry.stop(kill=True)
    filer.lose_power()
    sweep(real_skerry.state.path)
    samba.directory("disk").joinpath("note").write_text("under the mount point")
    (ledger,) = real_skerry.state.path.glob("shares/*/ledger/ledger.db")
    ledger.write_bytes(b"")
    real_skerry.start()
    assert [note(name) for name in ("Projects", "scans")] == ["projects", "scans"]
    assert note("disk") is None
    filer.mount_disk("ext4")
    until(lambda: note("disk") == "disk", "the disk to be served")
    share = f"{make.SHARES}/{user.get(make.SHARES, name='Projects')[0]['id']}"
    make.deny(user, share, rules_of(user, share)["carol"])
    assert note("Projects") is None


class SambaAmongTheMachinesMounts:
    """It has no mounts of its own, and so needs `-s`. It runs with an nmbd."""

    def __init__(self, samba, *options):
        self._samba, self._options = samba, options
        state = samba.config.with_name("state.conf")
        samba.config.write_text(f"[global]\ninclude = {state}\nmap to guest = bad user\n")

    def serve(self):
        enter, home = namespaces.enter(self._samba.namespace), self._samba.home / "samba"
        for name in ("nmbd", "smbd"):
            command = [name, "-D", "-l", home, "-s", self._samba.config, *self._options]
            subprocess.run([*enter, *command], timeout=60, check=True)
        until(lambda: programs.run(*enter, "ss", "-Hltn", "sport = 445"), "smbd")


@pytest.mark.slow
def test_it_is_started_again_and_leaves_no_mount(filer, samba, adopt, real_cloud):
    user, adopted = real_cloud.demo, adopt(samba=SambaAmongTheMachinesMounts(samba), ganesha=False)
    fields = {"share_type": "isolated", "share_network_id": adopted.share_network_id}
    share = make.make_share(user, share_proto="CIFS", availability_zone="az1", **fields)
    make.allow(user, share, adopted.client.ip)
    path = make.export_of(user, share)
    (point,) = EXPORTS.glob("*" + path.rpartition("\\")[2])
    assert point.is_mount()

    (first := psutil.Process(samba.pid)).kill()
    until(lambda: not daemons.is_alive(first), "smbd to end")
    real_cloud.run_periodic()
    with connected(adopted.client.enter, path, None) as guest:
        assert guest.writes()
        make.deny(user, share, rules_of(user, share)[adopted.client.ip])
        assert not guest.reads()
    adopted.restart()
    assert not point.is_mount()
    assert "nmbd" in [each.name() for each in namespaces.processes(filer.name)]
    user.remove(share)
    real_cloud.admin.remove(adopted.server)
    assert (point.exists(), namespaces.exists(filer.name)) == (False, False)


@pytest.mark.slow
def test_one_that_cannot_be_managed_says_why_beside_ganesha(filer, samba, adopt, real_cloud):
    adopted = adopt("scans", samba=SambaAmongTheMachinesMounts(samba, "--option=guest ok=yes"))
    survey = real_cloud.admin.get("/skerry/v1/survey", identifier=filer.name)
    assert "started with --option" in survey["shares"][-1]["obstacle"]
    fields = {"share_type": "isolated", "share_network_id": adopted.share_network_id}
    with pytest.raises(Refused, match="started with --option"):
        make.make_share(real_cloud.demo, share_proto="CIFS", availability_zone="az1", **fields)


@pytest.mark.extended
def test_its_domain_is_found(filer, samba, real_skerry):
    plug_in(filer, real_skerry, samba=samba, ganesha=False)
    samba.config.write_text(f"{GLOBAL}security = ads\nrealm = OFFICE.EXAMPLE\n{SHARES}")
    assert "active_directory office.example" in real_skerry.run("adopt", filer.name)
    with pytest.raises(DriverError, match="active_directory"):
        real_skerry.run("adopt", filer.name, "--apply")
