"""Moving shares between a machine and the built-in driver."""

import re
from pathlib import Path

import pytest

from skerry.core.errors import Refusal
from skerry.host import programs
from skerry.node import repair
from tests.share import factories as make
from tests.share.drivers.linux.helpers import export_path
from tests.share.file_clients import subvolume_of
from tests.share.machine import ADDRESS, COMPARE, VARIED_FILES
from tests.support.scenarios import id_in

# The first keeps its size and its time.
LATE_CHANGES = """
cp -p ./-rf /tmp/time; echo DASH >./-rf; touch -r /tmp/time ./-rf
rm link; mkdir link; mv sticky moved; ln holes moved/second; setfacl -b 'two words'
mv current old; mv next current
"""
# Files that differ in neither size nor time, and a name that is Skerry's only on a machine.
MORE_FILES = """
mkdir -p current/in next/in .skerry-snapshots; echo mine >.skerry-snapshots/file
echo 1 >current/in/version; echo 2 >next/in/version; touch -d @5 */in/version; sleep 2
"""


def start(office, share, host, share_type, **options):
    kind = office.admin.get(f"{make.TYPES}/{share_type}")["share_type"]["id"]
    body = make.migration_to(host, new_share_type_id=kind, **options)
    office.admin.act(share, "migration_start", body)
    office.cloud.settle()
    return office.admin.get(share)["task_state"]


def finish(office, share, action="migration_complete"):
    office.admin.act(share, action)
    office.cloud.settle()
    return office.admin.get(share)["task_state"]


def kept_copy(office, share):
    (copy,) = [x for x in office.admin.get(f"{share}/instances") if x["status"] == "error_deleting"]
    assert "The migration's copy is kept" in office.admin.messages(copy["id"])[0]
    return f"/share/v2/share_instances/{copy['id']}"


def test_a_share_moves_in_and_out_again_with_all_that_its_files_have(machine, office):
    machine.serve("/data/a b", exports='"/data/a b" 10.1.0.1(rw) @lab(ro)\n')
    machine.run(f"cd '/data/a b'{VARIED_FILES}{MORE_FILES}")
    admin, share = office.admin, office.manage("/data/a b")
    promises = {"writable": True, "preserve_metadata": True}
    assert start(office, share, "delta", "default", **promises) == "data_copying_completed"
    assert "and not: @lab (ro)." in admin.messages(id_in(share))[0]
    assert machine.exported()["/data/a b"]["10.1.0.1"] == "rw"
    machine.run(f"cd '/data/a b'{LATE_CHANGES}cp -a . /data/expected")
    assert finish(office, share) == "migration_success", admin.messages(id_in(share))
    inside, expected = subvolume_of(office.cloud, share), machine.path("/data/expected")
    assert programs.run(*COMPARE, f"{expected}/", f"{inside}/") == ""
    assert (inside / "holes").stat().st_blocks < 1000
    assert (machine.exported(), machine.path("/data/a b").exists()) == ({}, False)
    assert list(office.rules(share)) == ["10.1.0.1"]
    assert "other_clients" not in admin.get(share)

    promises["new_share_network_id"] = office.network_id
    assert start(office, share, "office#pool1", "isolated", **promises) == "data_copying_completed"
    for each in (inside, expected):
        programs.run(
            "sh", "-ec", 'cd "$1"; rm pipe; echo late >>hard; touch -d @5 hard .', "sh", each
        )
    assert finish(office, share) == "migration_success", admin.messages(id_in(share))
    directory = make.export_of(admin, share).partition(":")[2]
    assert machine.differences("/data/expected", directory) == ""
    assert machine.path(f"{directory}/holes").stat().st_blocks < 1000
    assert machine.exported() == {directory: {"10.1.0.1": "rw"}}


def test_an_smb_share_that_fails_to_move_stays_whole_and_writable(machine, office):
    machine.serve("/data/a", samba="[a]\npath = /data/a\nwritable = yes\nguest ok = yes\n")
    admin, share = office.admin, office.manage("a")
    configuration = machine.run("testparm -s")
    assert start(office, share, "delta", "default") == "data_copying_completed"
    assert machine.client.access(export_path("a")) == "rw"
    machine.run("mkdir /data/a/disk; mount -t tmpfs none /data/a/disk; touch /data/a/disk/file")
    assert finish(office, share) == "migration_error"
    assert "/data/a/disk is mounted inside it" in admin.messages(id_in(share))[0]
    assert machine.client.access(export_path("a")) == "rw"
    assert machine.run("testparm -s") == configuration


def test_a_share_whose_disk_is_not_mounted_is_not_moved_as_an_empty_one(machine, driven, tmp_path):
    machine.run("mkdir /data/a /srv/disk; touch /srv/disk/file; mount --bind /srv/disk /data/a")
    machine.serve(exports="/data/a *(rw)\n")
    share, copy = driven.manage("/data/a"), tmp_path / "copy"
    driven.driver.copy_to(share, copy, None, is_last=False)
    machine.run("umount /data/a")
    with pytest.raises(Refusal, match="If its disk is not mounted"):
        driven.driver.copy_to(share, copy, None, is_last=True)
    assert (copy / "file").exists()
    assert "its disk is not mounted" in driven.problems()[0]
    machine.run("mount --bind /srv/disk /data/a")
    driven.driver.copy_to(share, copy, None, is_last=True)


def test_a_share_with_an_administrators_snapshot_is_not_moved(machine, driven, tmp_path):
    machine.run("cd /srv; btrfs subvolume create a; btrfs subvolume snapshot -r a monday")
    machine.serve(exports="/srv/a *(rw)\n")
    with pytest.raises(Refusal, match="still has snapshots on the back end: /srv/monday"):
        driven.driver.copy_to(driven.manage("/srv/a"), tmp_path / "copy", None, is_last=False)


def test_a_read_only_share_is_released_with_the_access_that_it_had(machine, driven):
    twice = "/data/a 10.1.0.1(ro) 10.1.0.2(rw)\n/data/a 10.1.0.1(rw) 10.1.0.2(rw,no_root_squash)\n"
    machine.serve("/data/a", exports=twice)
    share, before = driven.manage("/data/a"), machine.run("cat /etc/exports; exportfs -s")
    driven.driver.set_read_only(share, None, read_only=True)
    assert machine.exported() == {"/data/a": {"10.1.0.1": "ro", "10.1.0.2": "ro"}}
    driven.driver.unmanage(share, None)
    assert machine.run("cat /etc/exports; exportfs -s") == before


@pytest.mark.parametrize("action", ["migration_complete", "migration_cancel"])
def test_a_machine_that_is_away_at_the_end_keeps_its_share(machine, office, action):
    machine.serve("/data/a", exports=f"/data/a {ADDRESS}(rw)\n")
    machine.run("echo text >/data/a/file")
    share = office.manage("/data/a")
    assert start(office, share, "delta", "default") == "data_copying_completed"
    with machine.away():
        assert finish(office, share, action) != "migration_success"
    assert office.admin.get(share)["status"] == "available"
    assert office.admin.get(share)["host"] == "skerry@office#pool1"
    assert machine.path("/data/a/file").read_text() == "text\n"
    assert machine.exported() == {"/data/a": {ADDRESS: "rw"}}
    office.admin.act(kept_copy(office, share), "force_delete")
    office.cloud.settle()
    assert len(office.admin.get(f"{share}/instances")) == 1


def test_the_copy_is_kept_if_the_source_is_lost(machine, office):
    machine.serve("/data/a", exports=f"/data/a {ADDRESS}(rw)\n")
    machine.run("echo text >/data/a/file")
    admin, share = office.admin, office.manage("/data/a")
    assert start(office, share, "delta", "default") == "data_copying_completed"
    machine.run("rm -r /data/a")
    assert finish(office, share) == "migration_error"
    copy = kept_copy(office, share)
    (directory,) = re.findall(r"kept in (\S+),", admin.messages(id_in(copy))[0])
    admin.act(copy, "force_delete")
    office.cloud.settle()
    make.unmanage(admin, share)
    repair.run(office.cloud.node)
    assert Path(directory, "file").read_text() == "text\n"


@pytest.mark.extended
def test_a_share_that_has_outgrown_its_size_stays_until_it_is_extended(machine, office):
    machine.serve("/data/a", exports=f"/data/a {ADDRESS}(rw)\n")
    admin, share = office.admin, office.manage("/data/a")
    machine.run("yes | head -c 1100M >/data/a/file")
    assert start(office, share, "delta", "default") == "migration_error"
    assert "holds more than its size, 1 GiB. Extend it" in admin.messages(id_in(share))[0]
    admin.act(share, "extend", {"new_size": 2})
    admin.wait(share, "available")
    assert start(office, share, "delta", "default") == "data_copying_completed"
    assert finish(office, share) == "migration_success"
    assert (subvolume_of(office.cloud, share) / "file").stat().st_size == 1100 << 20
