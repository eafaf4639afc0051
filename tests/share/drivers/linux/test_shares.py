"""Creating and deleting directories on a machine, and what keeps a delete from others' files."""

import pytest

from skerry.core.errors import DriverError, Refusal
from skerry.core.table import new_id
from skerry.share.drivers.protocol import SIZE_ENFORCED, Snapshot, Source, WouldLoseData
from tests.share.drivers.linux.helpers import export_path
from tests.share.machine import ADDRESS, VARIED_FILES

EXPORT = "/data/a 10.1.0.1(rw)\n"


def test_a_new_smb_share_admits_those_whom_its_rules_name(machine, driven):
    alice, bob = machine.add_user("alice"), machine.add_user("bob")
    share, directory = driven.create("CIFS", mount_point_name="Accounts")
    export, client = export_path("Accounts"), machine.client
    assert [client.access(export, each) for each in (None, alice, bob)] == [None, None, None]
    driven.allow(share, "alice", kind="user")
    driven.allow(share, "bob", "ro", "user")
    assert [client.access(export, each) for each in (None, alice, bob)] == [None, "rw", "ro"]
    client.write(export, "note", "text", alice)
    assert machine.path(f"{directory}/note").stat().st_uid == 1001
    driven.deny(share, "alice", kind="user")
    assert client.access(export, alice) is None
    with pytest.raises(Refusal, match="has no account 'carol'"):
        driven.allow(share, "carol", kind="user")


@pytest.mark.parametrize("protocol", ["NFS", "CIFS"])
def test_a_share_that_comes_and_goes_leaves_the_machine_as_it_was(machine, driven, protocol):
    files = "cat /etc/exports /etc/exports.d/* /etc/samba/smb.conf 2>/dev/null; exportfs -s"
    before = machine.run(f"set +e; {files}")
    share, directory = driven.create(protocol)
    driven.allow(share, ADDRESS)
    machine.run(f"cd {directory}{VARIED_FILES}")
    driven.driver.delete_share(share, None)
    assert not machine.path(directory).exists()
    assert machine.run(f"set +e; {files}").strip() == before.strip()
    assert list(driven.driver.inventory()) == []


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("echo '/data/a/in *(ro)' >>/etc/exports", "the NFS export /data/a/in serves the same"),
        ("exportfs *:/data", "the NFS export /data serves the same"),
        ("printf '[s]\\npath=/data/link\\n' >>/etc/samba/smb.conf", "the CIFS export s serves"),
        ("printf '[s]\\npath=/data/a/%%U\\n' >>/etc/samba/smb.conf", r"\[s\] serves the same"),
        ("mount --bind /data/a/in /data/b; exportfs *:/data/b", "the NFS export /data/b serves"),
        ("mount -t tmpfs none /data/a/in", "/data/a/in is mounted inside it"),
        ("sed -i s,/home/bob,/data/a/in, /etc/passwd", "it holds the home of bob"),
        ("mv /data/a /data/c; ln -s b /data/a", "now leads to /data/b"),
        ("mv /data/a /data/c; mv /data/b /data/a", "is not the directory that Skerry managed"),
    ],
)
def test_a_delete_is_refused_if_the_files_are_not_the_shares_alone(machine, driven, script, said):
    machine.serve("/data/a/in", "/data/b", exports=EXPORT)
    machine.run("ln -s a /data/link; touch /data/a/kept")
    share = driven.manage("/data/a")
    machine.run(f"set -f; {script}")
    before = machine.run("find /data; cat /etc/exports; exportfs -s")
    with pytest.raises(Refusal, match=said):
        driven.driver.delete_share(share, None)
    assert machine.run("find /data; cat /etc/exports; exportfs -s") == before


@pytest.mark.parametrize("directory", ["/", "/etc/ssh", "/home", "/var"])
def test_no_part_of_the_system_is_deleted(machine, driven, directory):
    machine.serve(samba=f"[all]\npath = {directory}\n")
    with pytest.raises(Refusal, match="was not deleted"):
        driven.driver.delete_share(driven.manage("all"), None)


def test_of_two_shares_of_one_directory_the_last_takes_the_files(machine, driven):
    machine.serve("/data/a", "/data/ab", exports=EXPORT, samba="[a]\npath = /data/a/\n")
    machine.run("touch /data/a/file /data/ab/file; ln -s ../ab /data/a/link")
    nfs, smb = driven.manage("/data/a"), driven.manage("a")
    driven.driver.delete_share(nfs, None)
    assert (machine.exported(), machine.path("/data/a/file").exists()) == ({}, True)
    driven.driver.delete_share(smb, None)
    assert machine.run("find /data -mindepth 1").split() == ["/data/ab", "/data/ab/file"]


def test_another_machine_behind_the_same_name_is_left_alone(machine, driven):
    machine.serve("/data/a", exports=EXPORT)
    share = driven.manage("/data/a")
    machine.run("echo fedcba9876543210fedcba9876543210 >/etc/machine-id")
    for change in (
        lambda: driven.allow(share, "10.1.0.2"),
        lambda: driven.deny(share, "10.1.0.1"),
        lambda: driven.driver.delete_share(share, None),
    ):
        with pytest.raises(DriverError, match="is not the machine that Skerry managed"):
            change()
    driven.driver.unmanage(share, None)
    assert machine.exported() == {"/data/a": {"10.1.0.1": "rw"}}
    driven.allow(driven.manage("/data/a"), "10.1.0.2")


def test_an_export_is_managed_by_one_back_end_only(machine, driven, open_driver):
    machine.serve("/data/a", exports=EXPORT)
    share, second = driven.manage("/data/a"), open_driver(backend="second")
    with pytest.raises(Refusal, match="The back end office manages it"):
        second.manage("/data/a")
    driven.driver.unmanage(share, None)
    second.manage("/data/a")


def test_a_denial_is_no_success_if_the_record_is_lost(machine, driven, state_dir):
    machine.serve("/data/a", exports=EXPORT)
    share = driven.manage("/data/a")
    next(state_dir.rglob("filer.json")).unlink()
    with pytest.raises(DriverError, match="is lost"):
        driven.deny(share, "10.1.0.1")


def test_a_mount_point_is_only_emptied(machine, driven):
    machine.run("mkdir /data/a; mount -t tmpfs none /data/a; touch /data/a/file")
    machine.serve(exports=EXPORT)
    driven.driver.delete_share(driven.manage("/data/a"), None)
    assert machine.run("mountpoint -q /data/a; ls -A /data/a") == ""


@pytest.mark.parametrize("name", ["$(touch pwned) `id`; 'x' \"y\" \\ #z *", "-rf", "Büro"])
def test_a_directorys_name_stays_text(machine, driven, name):
    spelled = "".join(f"\\{byte:03o}" for byte in name.encode())
    machine.serve(directory := f"/data/{name}", "/data/b", exports=f"/data/{spelled} *(ro)\n")
    driven.allow(share := driven.manage(directory), "10.1.0.1")
    assert machine.exported() == {directory: {"10.1.0.1": "rw", "*": "ro"}}
    driven.driver.delete_share(share, None)
    assert machine.run("ls -A /data /root").split() == ["/data:", "b", "/root:", ".ssh"]


def test_a_size_is_enforced_and_a_shrink_loses_nothing(machine, driven):
    share, directory = driven.create()
    take = f"cd {directory}; fallocate -l"
    with pytest.raises(DriverError, match="quota exceeded"):
        machine.run(f"{take} 1100M file")
    driven.driver.resize_share(share._replace(size_gib=2), None)
    machine.run(f"{take} 1100M file; sync -f file")
    with pytest.raises(WouldLoseData, match=r"holds 1\.07 GiB"):
        driven.driver.resize_share(share, None)


def test_use_is_read_from_a_quota_or_else_counted(machine, driven):
    limited, directory = driven.create()
    machine.serve("/data/a", "/data/b", exports="/data/a *(ro)\n/data/b *(ro)\n")
    plain, missing = (driven.manage(name) for name in ("/data/a", "/data/b"))
    machine.run(f"fallocate -l 30M {directory}/f; fallocate -l 9M /data/a/f; rmdir /data/b; sync")
    used = driven.driver.used_bytes([limited, plain, missing], None)
    assert used == pytest.approx({limited.id: 30 << 20, plain.id: 9 << 20}, abs=1 << 20)


def test_what_an_adopted_share_lacks_is_told(machine, driven):
    machine.run(
        "cd /srv; btrfs subvolume create a; btrfs subvolume create b; btrfs qgroup limit 3G b"
    )
    names = ("/data/a", "/srv/a", "/srv/b")
    machine.serve(*names, exports="".join(f"{name} *(ro)\n" for name in names))
    plain, unlimited, limited = (driven.found()[export_path(name)].lacks for name in names)
    assert {"snapshot_support", SIZE_ENFORCED} <= set(plain)
    assert (list(unlimited), list(limited)) == ([SIZE_ENFORCED], [])
    assert [driven.manage(name).size_gib for name in names] == [1, 1, 3]


@pytest.mark.parametrize(("directory", "has_both"), [("/srv", True), ("/data", False)])
def test_a_pool_says_what_its_file_system_has(machine, open_driver, directory, has_both):
    driver = open_driver(f"pool1_directory={directory}").driver
    assert 0 < driver.space("pool1").free <= driver.space("pool1").total
    found = driver.pool_capabilities("pool1")
    assert (found["snapshot_support"], found[SIZE_ENFORCED]) == (has_both, has_both)


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("rmdir /data/pool", "The pool's directory /data/pool is missing"),
        ("exportfs 10.1.0.1:/data", "The clients of the NFS export /data would reach"),
        ("exportfs -o ro,fsid=0 10.1.0.1:/data", "The clients of the NFS export /data would reach"),
        ("echo 0 >/proc/fs/nfsd/threads", "The kernel's NFS server does not run"),
    ],
)
def test_a_create_says_what_is_in_its_way(machine, open_driver, script, said):
    machine.run(f"mkdir /data/pool; {script}")
    driven = open_driver("pool1_directory=/data/pool")
    with pytest.raises(Refusal, match=said):
        driven.create()
    assert machine.run("find /data -name 'share-*'") == ""


def test_a_clone_and_a_revert_give_the_snapshots_files(machine, driven):
    driver, (share, directory) = driven.driver, driven.create()
    machine.run(f"cd {directory}{VARIED_FILES}")
    frozen = driver.create_snapshot(snapshot := Snapshot(new_id(), share, False), None)
    machine.run(f"cd {directory}; rm hard; echo new >new; echo more >>holes")
    source = Source(driver.snapshot_source(snapshot, None))
    clone = driver.create_share(share._replace(id=new_id()), source, None)
    driver.revert(snapshot, None)
    for copy in (clone.location, directory):
        assert machine.differences(frozen.location, copy) == ""


def test_an_administrators_snapshots_are_found_managed_and_kept(machine, driven):
    machine.run("cd /srv; btrfs subvolume create a; btrfs subvolume snapshot -r a 'last monday'")
    machine.serve(exports="/srv/a *(ro)\n")
    assert list(driven.found()[export_path("/srv/a")].snapshots) == ["/srv/last monday"]
    driver, share = driven.driver, driven.manage("/srv/a")
    with pytest.raises(Refusal, match="still has snapshots on the back end: /srv/last monday"):
        driver.delete_share(share, None)
    snapshot = Snapshot(new_id(), share, False)
    driver.manage_existing_snapshot(snapshot, "last monday", {}, None)
    driver.delete_snapshot(snapshot, None)
    driver.delete_share(share, None)
    assert machine.run("ls -A /srv") == ""
