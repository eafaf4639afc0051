"""Losing the state directory, and `skerry recover`."""

import os

import pytest

from skerry.backup.repositories.restic import Restic
from skerry.cli.client import until
from skerry.host import programs
from tests.backup import places
from tests.backup.site import Site, digest, write_random
from tests.compute.factories import await_console, make_server, take
from tests.image.factories import make_image
from tests.schedule.factories import make_schedule
from tests.share import factories as shares
from tests.share.file_clients import subvolume_of
from tests.share.machine import COMPARE, VARIED_FILES
from tests.support.scenarios import id_in
from tests.volume import factories as volumes

pytestmark = [pytest.mark.slow, pytest.mark.root, pytest.mark.timeout(900)]


def has_run(schedule):
    assert schedule["status"] != "error", schedule
    return schedule["last_success_at"]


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
        until(lambda each=each: has_run(site.admin.get(each)), "the first run", 600)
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
    assert "was recovered from the records" in site.recover("--apply", "--records=other").stderr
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
    site.demo.act(rescued := shares.make_share(site.demo, share_type=kind), "soft_delete")
    for share, directory in zip((kept, lost), directories, strict=True):
        machine.path(f"{directory}/file").write_text("old")
        shares.make_backup(site.demo, share)
    machine.path(f"{directories[0]}/file").write_text("new")
    site.demo.act(rescued, "restore")

    site.lose()
    machine.run("btrfs subvolume delete $1", directories[1])
    assert "Mount its disk, or remove the export" in site.recover("--apply").stdout
    unexport = r'sed -i "\|$1|d" /etc/exports /etc/exports.d/* || :; exportfs -r'
    machine.run(unexport, directories[1])
    site.recover_and_start()
    assert [machine.path(f"{each}/file").read_text() for each in directories] == ["new", "old"]
    assert machine.exported()[directories[1]]["10.1.0.1"] == "rw"
    assert not site.demo.get(rescued)["is_soft_deleted"]


def test_damaged_images_do_not_keep_the_rest_from_coming_back(start_skerry, tmp_path):
    site = Site(start_skerry, places.at(place := tmp_path / "repository", tmp_path), "--simulate")
    image = make_image(site.demo, os.urandom(4 << 20))
    volumes.make_backup(site.demo, volume := volumes.make_volume(site.demo))
    assert site.run("backup", "--to-repository").returncode == 0
    site.lose()
    max(place.glob("data/*/*"), key=lambda pack: pack.stat().st_size).unlink()

    failed = site.recover("--apply")
    assert (failed.returncode, "--no-images" in failed.stderr) == (1, True)
    site.recover_and_start("--no-images")
    assert [site.demo.get(each)["status"] for each in (image, volume)] == ["queued", "available"]


def test_older_records_spoil_no_later_ones_and_a_transfer_brings_no_backup(start_skerry, tmp_path):
    site = Site(start_skerry, places.at(place := tmp_path / "repository", tmp_path), "--simulate")
    volumes.make_backup(site.demo, given := volumes.make_volume(site.demo))
    site.demo, site.admin = map(volumes.latest, (site.demo, site.admin))
    offer = site.demo.post(volumes.TRANSFERS, transfer={"volume_id": id_in(given)})
    site.admin.post(
        f"{volumes.TRANSFERS}/{offer['id']}/accept", accept={"auth_key": offer["auth_key"]}
    )
    first = volumes.make_backup(site.demo, volume := volumes.make_volume(site.demo))
    repository = Restic(site.state.settings().backup, tmp_path)
    older = repository.snapshots()[-1].snapshot
    (record,) = (place / "snapshots").glob(f"{older}*")
    volumes.make_backup(site.demo, volume)
    later = {each.snapshot for each in repository.snapshots()[-2:]}

    site.lose()
    assert (
        f"Had no backup: volume {id_in(given)}" in site.recover_and_start("--records", older).stdout
    )
    assert site.admin.get(given)["status"] == "error"
    volumes.make_backup(site.demo, volume)
    site.demo.remove(first)
    # restic fails to list snapshots while one of them is being removed.
    until(lambda: not (record.exists() or places.locks_in(place)), "the prune")
    assert later <= {each.snapshot for each in repository.snapshots()}


@pytest.mark.extended
def test_a_cloud_on_postgresql_comes_back_and_its_servers_run_again(
    start_skerry, postgresql_server, guest_image, tmp_path
):
    def database():
        return f"--set=database={postgresql_server.new_database()}"

    user = (
        site := Site(start_skerry, places.at(tmp_path / "repository", tmp_path), database())
    ).demo
    image = id_in(make_image(user, guest_image.read_bytes()))
    script = "echo x >>/marks; sync; echo ROOT $(wc -l </marks) >/dev/console"
    volume = volumes.make_volume(user, imageRef=image, volume_type=volumes.encrypted_type(site))
    root = [{"source_type": "volume", "boot_index": 0, "uuid": id_in(volume)}]
    on_volume = make_server(user, script, block_device_mapping_v2=root)
    on_image = make_server(user, script, imageRef=image)
    await_console(user, on_volume, "ROOT 1")
    volumes.make_backup(user, volume, force=True)
    (subvolume_of(site, share := shares.make_share(user)) / "note").write_text("kept")
    shares.make_backup(user, share)
    assert site.run("backup", "--to-repository").returncode == 0

    site.lose()
    assert "database is in use" in site.recover("--apply").stderr
    site.recover_and_start(database())
    user = site.demo
    assert (subvolume_of(site, share) / "note").read_text() == "kept"
    assert take(user, on_image, "rebuild", {"imageRef": image}) == "ACTIVE"
    await_console(user, on_image, "ROOT 1")
    user.remove(on_volume)
    await_console(user, make_server(user, script, block_device_mapping_v2=root), "ROOT 2")
