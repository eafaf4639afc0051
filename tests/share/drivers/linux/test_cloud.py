"""An adopted machine as the API's users see it."""

import re

import pytest

from skerry.cli.client import until
from skerry.node import configuration
from tests.share import factories as make
from tests.share.drivers.linux.helpers import export_path
from tests.support import manual
from tests.support.scenarios import id_in


def test_the_readmes_setting_is_the_manuals(tmp_path):
    (assignment,) = re.findall(r"--set '(.*)'", "".join(manual.blocks("README.md")))
    (file := tmp_path / "skerry.toml").write_text(*manual.blocks("docs/file-servers.md", "toml"))
    assert configuration.load(None, [assignment], {}, {}) == configuration.load(file, [], {}, {})


def test_new_shares_go_to_the_machine_of_their_network_also_just_after_a_start(machine, office):
    admin, bob = office.admin, machine.add_user("bob")
    office.cloud.restart()
    admin.wait(share := office.request_share(share_proto="CIFS"), "available")
    assert make.server_of(admin, share) == office.server
    assert make.allow(admin, share, "bob", kind="user")["access_key"] is None
    assert machine.client.access(make.export_of(admin, share), bob) == "rw"
    elsewhere = make.make_share(admin, **make.isolated(admin))
    assert "office" not in admin.get(elsewhere)["host"]


def test_an_adopted_directory_shows_what_it_has_and_lacks(machine, office):
    machine.serve("/data/a", exports="/data/a 10.1.0.0/24(ro) *.example(rw)\n")
    admin, share = office.admin, office.manage("/data/a")
    shown = admin.get(share)
    assert (shown["other_clients"], shown["snapshot_support"]) == (["*.example (rw)"], False)
    assert make.export_of(admin, share) == export_path("/data/a")
    admin.refused(422, "POST", make.SNAPSHOTS, snapshot={"share_id": id_in(share)})
    strict = make.make_type(admin, servers=True, size_enforced=True)
    make.unmanage(admin, share)
    said = make.why_manage_fails(admin, make.SHARES, office.body("/data/a", share_type=strict))
    assert "size_enforced" in said


def test_check_reports_drift_and_lists_what_is_not_managed(machine, office):
    machine.serve("/data/a", "/data/b", exports="/data/a 10.1.0.1(ro)\n/data/b *(ro)\n")
    share = office.manage("/data/a")
    machine.run("sed -i /10.1/s/ro/rw/ /etc/exports; exportfs -r")
    report = office.cloud.audit()
    assert [each.problem for each in report.findings] == ["drifted"]
    assert [each.detail for each in report.unmanaged] == ["NFS share /data/b on office"]
    make.unmanage(office.admin, share)
    assert office.rules(office.manage("/data/a"))["10.1.0.1"]["access_level"] == "rw"


def test_down_leaves_the_machine_serving_and_no_connection(machine, office):
    machine.serve("/data/a", exports="/data/a 10.1.0.1(rw)\n")
    share = office.manage("/data/a")
    office.cloud.down()
    until(lambda: "sshd" not in machine.run("ps -e"), "the connection to end", 10)
    assert machine.exported() == {"/data/a": {"10.1.0.1": "rw"}}
    office.cloud.restart()
    make.allow(office.admin, share, "10.1.0.2")


def test_the_one_machine_of_a_back_end_without_servers_is_adopted_too(machine, start_skerry):
    machine.serve("/data/a", exports="/data/a 10.1.0.1(rw)\n")
    skerry = start_skerry(*(x for each in machine.settings(servers=False) for x in ("--set", each)))
    assert "File server filer, the one machine of skerry@office" in skerry.run("adopt", "filer")
    assert "Managed share 10.0.0.2:/data/a" in skerry.run("adopt", "filer", "--apply")
    again = skerry.run("adopt", "filer", "--apply")
    assert ("/data/a: managed" in again, "Managed share" in again) == (True, False)


def test_a_rule_changes_its_level_and_keeps_the_administrators_options(machine, office):
    machine.serve("/data/a", exports="/data/a -rw 10.1.0.1(no_root_squash) 10.1.0.2\n")
    rule = office.rules(office.manage("/data/a"))["10.1.0.1"]
    for level in ("ro", "rw"):
        make.change_level(office.admin, rule, level)
        assert machine.exported() == {"/data/a": {"10.1.0.1": level, "10.1.0.2": "rw"}}
        assert f"10.1.0.1({level},no_root_squash)" in machine.path("/etc/exports").read_text()


@pytest.mark.slow
def test_a_named_share_is_changed_and_transferred_in_place(machine, open_cloud):
    bob, client = machine.add_user("bob"), machine.client
    with open_cloud(*machine.settings(servers=False), simulate=False) as cloud:
        specs = {"mount_point_name_support": True, "provisioning:mount_point_prefix": "our_"}
        specs |= {"share_backend_name": "office", "snapshot_inherit_share_access_support": True}
        user, kind = cloud.demo, make.make_type(cloud.admin, **specs)
        share = make.make_share(user, share_proto="CIFS", share_type=kind, mount_point_name="docs")
        snapshot = make.make_snapshot(user, share)
        exports = export_path("our_docs"), user.get(f"{snapshot}/export-locations")[0]["path"]
        rule = make.allow(user, share, "bob", kind="user")
        assert [client.access(each, bob) for each in exports] == ["rw", "ro"]
        for level in ("ro", "rw"):
            make.change_level(user, rule, level)
            assert client.access(exports[0], bob) == level
        make.transfer(user, cloud.stranger, share, clear_access_rules=True)
        assert [client.access(each, bob) for each in exports] == [None, None]
        cloud.stranger.remove(snapshot)
        cloud.stranger.remove(share)


@pytest.mark.slow
def test_a_machine_is_ensured_and_cannot_be_migrated_as_a_whole(machine, office):
    machine.serve("/data/a", exports="/data/a 10.1.0.1(rw,no_root_squash)\n")
    admin, share = office.admin, office.manage("/data/a")
    before = machine.path("/etc/exports").read_text(), admin.messages(id_in(share))
    make.ensure_shares(admin, "office")
    admin.wait(share, "available")
    assert (machine.path("/etc/exports").read_text(), admin.messages(id_in(share))) == before
    result = admin.act(office.server, "migration_check", make.server_migration_to("alpha"))
    assert "Migrate its shares one by one" in result["reason"]
