"""Losing the state directory, and `skerry recover`."""

import pytest

from skerry.cli.client import until
from skerry.host import programs
from tests.backup import places
from tests.backup.site import Site, digest, write_random
from tests.compute.factories import make_server
from tests.image.factories import make_image
from tests.schedule.factories import make_schedule
from tests.share import factories as shares
from tests.share.file_clients import subvolume_of
from tests.share.machine import COMPARE, VARIED_FILES
from tests.support.scenarios import id_in
from tests.volume import factories as volumes

pytestmark = [pytest.mark.slow, pytest.mark.root, pytest.mark.timeout(900)]


@pytest.mark.parametrize("mib", [16, pytest.param(1024, marks=pytest.mark.extended)])
def test_a_cloud_that_schedules_back_up_to_s3_comes_back_whole(start_skerry, s3, tmp_path, mib):
    user = (site := Site(start_skerry, s3)).demo
    network = shares.isolated(user)
    share = shares.make_share(user, size=2, name="team", **network)
    smb = shares.make_share(user, share_proto="CIFS")
    rule = shares.allow(user, share, "10.0.0.0/24", "ro")
    login = shares.allow(user, smb, "alice", kind="user")
    volume, image = volumes.make_volume(user), make_image(user, b"disk" * 1024)
    programs.run("sh", "-ec", VARIED_FILES, cwd=(inside := subvolume_of(site, share)))
    write_random(inside / "large", mib)
    write_random(site.file_of(volume), mib)
    programs.run("cp", "-a", inside, expected := tmp_path / "expected")
    volume_digest, export = digest(site.file_of(volume)), shares.export_of(user, share)
    unsaved = [
        shares.make_share(user),
        volumes.make_volume(user),
        shares.make_snapshot(user, share),
    ]
    schedules = [make_schedule(site.admin, "backup", each) for each in (share, smb, volume, None)]
    for each in schedules:
        until(lambda each=each: site.admin.get(each)["last_success_at"], "the first run", 600)
    assert "Findings: none" in site.run("check", "--backups").stdout

    site.lose()
    plan = site.recover().stdout
    assert f"{id_in(share)}  team  from its backup of" in plan
    assert (plan.count("has no backup"), site.state.path.exists()) == (2, False)
    done = site.recover_and_start()
    unrecovered = [line for line in done.stdout.splitlines() if line.startswith("Had no backup")]
    assert {line.split()[-1] for line in unrecovered} == set(map(id_in, unsaved))

    user = site.demo
    assert programs.run(*COMPARE, f"{expected}/", f"{subvolume_of(site, share)}/") == ""
    assert digest(site.file_of(volume)) == volume_digest
    assert user.request("GET", f"{image}/file").content == b"disk" * 1024
    assert shares.export_of(user, share) == export
    for each in (rule, login):
        now = user.get(f"{shares.RULES}/{each['id']}")
        assert (now["state"], now["access_key"]) == ("active", each["access_key"])
    for each in unsaved[:2]:
        assert "had no backup" in user.messages(id_in(each))[0]
        user.request("DELETE", each)
        until(lambda each=each: user.send("GET", each).status_code == 404, "the delete")
    site.admin.act(schedules[0], "run")
    site.admin.wait(schedules[0], "active")


def test_a_failed_recovery_is_run_again_and_a_cloud_is_never_overwritten(start_skerry, tmp_path):
    site = Site(start_skerry, places.at(place := tmp_path / "repository", tmp_path), "--simulate")
    user = site.demo
    volume, share = volumes.make_volume(user), shares.make_share(user)
    mapping = {"source_type": "volume", "destination_type": "volume", "uuid": id_in(volume)}
    mapping["delete_on_termination"] = True
    server = make_server(user, imageRef=id_in(make_image(user)), block_device_mapping_v2=[mapping])
    volumes.make_backup(user, volume, force=True)
    before = set(place.glob("data/*/*"))
    shares.make_backup(user, share)
    site.process.stop()
    assert "is not empty" in site.recover("--apply").stderr

    site.lose()
    pack = min(set(place.glob("data/*/*")) - before, key=lambda each: each.stat().st_mtime_ns)
    pack.rename(tmp_path / "pack")
    done = site.recover("--apply")
    assert (done.returncode, f"Is not back: share {id_in(share)}" in done.stdout) == (1, True)
    assert "damaged" in site.run("check", "--backups").stdout
    (tmp_path / "pack").rename(pack)
    site.recover_and_start()

    user = site.demo
    assert "disks were lost" in user.get(server)["fault"]["message"]
    user.remove(server)
    assert [user.get(each)["status"] for each in (share, volume)] == ["available"] * 2


def test_a_file_server_keeps_what_it_still_has_and_gets_back_what_it_lost(
    machine, start_skerry, tmp_path
):
    pool = "share.backends.office.driver_options.pool1_directory=/srv"
    given = [*places.at(tmp_path / "repository", tmp_path), *machine.settings(servers=False), pool]
    site = Site(start_skerry, given)
    kind = shares.make_type(site.admin, features=False, share_backend_name="office")
    kept, lost = (shares.make_share(site.demo, share_type=kind) for _ in range(2))
    directories = [shares.export_of(site.demo, each).partition(":")[2] for each in (kept, lost)]
    shares.allow(site.demo, lost, "10.1.0.1")
    for share, directory in zip((kept, lost), directories, strict=True):
        machine.path(f"{directory}/file").write_text("old")
        shares.make_backup(site.demo, share)
    machine.path(f"{directories[0]}/file").write_text("new")

    site.lose()
    unexport = r'sed -i "\|$1|d" /etc/exports /etc/exports.d/* || :; exportfs -r'
    machine.run(f"{unexport}; btrfs subvolume delete $1", directories[1])
    site.recover_and_start()
    assert [machine.path(f"{each}/file").read_text() for each in directories] == ["new", "old"]
    assert machine.exported()[directories[1]]["10.1.0.1"] == "rw"
