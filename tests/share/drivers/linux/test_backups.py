"""Backups of a machine's shares, and restores between it and the built-in driver."""

from skerry.host import programs
from tests.share import factories as make
from tests.share.file_clients import subvolume_of
from tests.share.machine import COMPARE, VARIED_FILES
from tests.support.scenarios import id_in

TOP = "chown 77:78 .; setfacl -m u:5:rx,d:u:6:rwx .; mkdir inherits; touch inherits/file\n"
DAMAGE = "echo changed >hard; rm pipe; touch new; setfacl -b . 'two words'; chmod 700 ."


def run_in(directory, script):
    programs.run("sh", "-ec", script, cwd=directory)


def differences(expected, found):
    return programs.run(*COMPARE, f"{found}/", f"{expected}/")


def restore(cloud, backup, share):
    cloud.admin.act(backup, "restore", id_in(share))
    cloud.settle()
    assert cloud.admin.get(share)["source_backup_id"], cloud.admin.messages(id_in(share))
    assert cloud.admin.get(share)["status"] == "available", cloud.admin.messages(id_in(share))


def test_all_that_files_have_comes_back_on_both_drivers_and_between_them(machine, office, tmp_path):
    cloud, admin, expected = office.cloud, office.admin, tmp_path / "expected"
    inside = subvolume_of(cloud, own := make.make_share(admin))
    run_in(inside, VARIED_FILES + TOP)
    programs.run("cp", "-a", inside, expected)
    backup = make.make_backup(admin, own)
    run_in(inside, DAMAGE)
    restore(cloud, backup, own)
    assert differences(expected, inside) == ""

    machine.run("btrfs subvolume create /srv/team; touch /srv/team/old; setfacl -d -m u:9:r /srv")
    machine.serve(exports="/srv/team 10.1.0.1(rw)\n")
    remote, there = office.manage("/srv/team"), machine.path("/srv/team")
    restore(cloud, backup, remote)
    assert differences(expected, there) == ""
    second = make.make_backup(admin, remote)
    machine.run(f"cd /srv/team; {DAMAGE}")
    run_in(inside, DAMAGE)
    for share, directory in ((remote, there), (own, inside)):
        restore(cloud, second, share)
        assert differences(expected, directory) == ""
    assert machine.run("ls -A /srv").split() == ["team"]


def test_a_directory_without_snapshots_is_backed_up_only_if_asked_live(machine, office):
    machine.serve("/data/a b", exports='"/data/a b" 10.1.0.1(rw)\n')
    machine.run(f"cd '/data/a b'{VARIED_FILES}cp -a . /data/expected")
    admin, share = office.admin, office.manage("/data/a b")
    admin.wait(refused := make.request_backup(admin, share), "error")
    assert "live=true" in admin.messages(id_in(refused))[0]
    backup = make.make_backup(admin, share, live=True)
    machine.run(f"cd '/data/a b'; {DAMAGE}")
    restore(office.cloud, backup, share)
    assert machine.differences("/data/expected", "/data/a b") == ""
