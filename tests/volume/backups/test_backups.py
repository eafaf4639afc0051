"""Cinder's backup API, on the simulated drivers."""

import base64
import json
import uuid

from skerry.volume.operations import create_backup_operation, restore_backup_operation
from tests.image.factories import make_image
from tests.support.scenarios import id_in
from tests.support.steps import held_before
from tests.volume.disks import key_of
from tests.volume.factories import (
    API,
    BACKUPS,
    TYPES,
    connect,
    encrypted_type,
    failure_of,
    in_use,
    latest,
    make_backup,
    make_snapshot,
    make_volume,
    refused_action,
    refused_create,
    request_backup,
    request_restore,
    reset_status,
    restore,
    set_quota,
)


def refused_backup(user, status, volume, **fields):
    return user.refused(status, "POST", BACKUPS, backup={"volume_id": id_in(volume)} | fields)


def refused_restore(user, backup, **fields):
    return user.refused(400, "POST", f"{backup}/restore", restore=fields)


def edited(record, **changes):
    content = json.loads(base64.b64decode(record["backup_url"])) | changes
    url = base64.b64encode(json.dumps(content).encode()).decode()
    return {"backup-record": record | {"backup_url": url}}


def test_a_restore_brings_back_what_describes_the_data(cloud_on_each_database):
    user = latest(cloud_on_each_database.demo)
    image = id_in(make_image(user))
    volume = make_volume(user, name="root", imageRef=image, metadata={"a": "1"})
    backup = make_backup(user, volume)
    user.remove(volume)
    existing = make_volume(user, name="other", size=2, metadata={"b": "2"})
    restored = {"a": "1", "src_backup_id": id_in(backup)}
    for path, expected in {
        restore(user, backup): ("root", 1, restored),
        restore(user, backup, existing): ("other", 2, restored | {"b": "2"}),
        make_volume(user, backup_id=id_in(backup), size=3): (None, 3, restored),
    }.items():
        view = user.get(path)
        assert (view["name"], view["size"], view["metadata"]) == expected
        assert (view["bootable"], view["volume_image_metadata"]["image_id"]) == ("true", image)
    assert len(user.get(BACKUPS, status="available")) == 1


def test_a_request_that_cannot_work_is_refused_and_holds_nothing(cloud):
    user, volume, small = cloud.demo, make_volume(cloud.demo, size=2), make_volume(cloud.demo)
    assert "earlier backup" in refused_backup(user, 400, volume, incremental=True)
    assert "not of volume" in refused_backup(
        user, 400, volume, snapshot_id=id_in(make_snapshot(user, small))
    )
    assert "3.43" in refused_backup(user, 400, volume, metadata={"a": "b"})
    assert "nowhere" in refused_backup(latest(user), 400, volume, availability_zone="nowhere")
    set_quota(cloud, user, backup_gigabytes=3)
    backup = make_backup(user, volume)
    assert "backup_gigabytes" in refused_backup(user, 413, volume)
    assert (in_use(user)["backups"], in_use(user)["backup_gigabytes"]) == (1, 2)
    assert "has 1 GiB" in refused_restore(user, backup, volume_id=id_in(small))
    assert "needs 2 GiB" in refused_create(cloud, 400, backup_id=id_in(backup))
    connect(user, volume)
    assert "force" in refused_backup(user, 400, volume)
    assert "in-use" in refused_restore(user, backup, volume_id=id_in(volume))
    reset_status(cloud, backup, "error")
    assert "must be available" in refused_restore(user, backup)


def test_fields_lists_and_updates_follow_the_microversion(cloud):
    user, volume = cloud.demo, make_volume(cloud.demo)
    full = make_backup(user, volume, name="b", container="box")
    later = make_backup(user, volume, name="a", incremental=True)
    assert (user.get(full)["has_dependent_backups"], user.get(later)["is_incremental"]) == (1, 1)
    assert id_in(later) in user.refused(400, "DELETE", full)
    user.refused(404, "PUT", full, "3.8", backup={"name": "c"})
    assert "metadata" not in user.get(full)
    latest(user).put(full, backup={"description": "d", "metadata": {"k": "v"}})
    assert [user.get(full)[key] for key in ("name", "description", "metadata")] == [
        *("b", "d", {"k": "v"})
    ]
    assert "user_id" not in user.get(full)
    assert latest(cloud.admin).get(full)["os-backup-project-attr:project_id"] == user.project_id
    page = user.get(BACKUPS, sort="name:asc", limit=1, with_count="true")
    assert (page["count"], page["backups"][0]["name"]) == (2, "a")
    assert [each["name"] for each in user.get(BACKUPS, container="box")] == ["b"]
    user.remove(later)
    user.remove(full)
    assert "backups" not in in_use(user)


def test_a_volume_is_held_only_until_its_snapshot_is_taken(cloud):
    user, volume = cloud.demo, make_volume(cloud.demo)
    with held_before(cloud, create_backup_operation, "store_snapshot") as taken:
        with held_before(cloud, create_backup_operation, "take_snapshot"):
            backup = request_backup(user, volume)
            assert user.get(volume)["status"] == "backing-up"
            reset_status(cloud, volume, "available")
            assert "being backed up" in user.refused(409, "DELETE", volume)
        taken()
        user.remove(volume)
    user.wait(backup, "available")
    restore(user, backup)


def test_a_forced_delete_stops_a_backup_and_releases_its_source(cloud):
    user, volume = cloud.demo, make_volume(cloud.demo)
    snapshot = make_snapshot(user, volume)
    for source, fields in {volume: {}, snapshot: {"snapshot_id": id_in(snapshot)}}.items():
        for step in ("take_snapshot", "store_snapshot", "finish"):
            with held_before(cloud, create_backup_operation, step) as arrived:
                backup = request_backup(user, volume, **fields)
                arrived()
                user.refused(400, "DELETE", backup)
                refused_action(cloud.admin, 409, backup, "os-reset_status", {"status": "error"})
                cloud.admin.act(backup, "os-force_delete")
            cloud.settle()
            assert (user.get(BACKUPS), user.get(source)["status"]) == ([], "available")
            assert cloud.audit().findings == []


def test_a_backup_that_is_being_restored_says_so_and_stays(cloud):
    user, volume = cloud.demo, make_volume(cloud.demo)
    backup = make_backup(user, volume)
    with held_before(cloud, restore_backup_operation, "replace_disk"):
        request_restore(user, backup, volume)
        assert user.get(volume)["status"] == "restoring-backup"
        assert [b["status"] for b in user.get(f"{BACKUPS}/detail", status="restoring")] == [
            "restoring"
        ]
        assert user.get(BACKUPS, status="available") == []
        assert "being restored" in refused_action(cloud.admin, 400, backup, "os-force_delete")
    user.wait(backup, "available")


def test_a_failing_repository_gives_a_message_and_leaves_the_volume_usable(cloud):
    user, volume = cloud.demo, make_volume(cloud.demo)
    cloud.fault("backup.store", times=1)
    assert "backup.store" in failure_of(cloud, failed := request_backup(user, volume))
    assert "backup.store" in user.get(failed)["fail_reason"]
    available = {"status": "available"}
    assert "no data" in refused_action(cloud.admin, 400, failed, "os-reset_status", available)
    backup = make_backup(user, volume)
    cloud.fault("backup.restore", times=2)
    assert "backup.restore" in failure_of(cloud, request_restore(user, backup, volume), "available")
    assert "backup.restore" in failure_of(cloud, request_restore(user, backup))


def test_an_encrypted_backup_is_decrypted_only_on_request(cloud):
    user, name = latest(cloud.demo), encrypted_type(cloud)
    backup = make_backup(user, volume := make_volume(user, volume_type=name))
    assert user.get(backup)["encryption_key_id"] != key_of(cloud, volume).id
    assert "not encrypted" in refused_restore(user, backup, volume_id=id_in(make_volume(user)))
    user.remove(volume)
    cloud.admin.request("DELETE", f"{TYPES}/{name}")
    assert "'volume_type'" in refused_restore(user, backup)
    make_volume(user, backup_id=id_in(backup), volume_type="__DEFAULT__")


def test_an_imported_record_outlives_the_backup_that_it_was_exported_from(cloud):
    admin, path = cloud.admin, f"{BACKUPS}/import_record"
    volume = make_volume(admin, volume_type=encrypted_type(cloud))
    record = admin.get(f"{(backup := make_backup(admin, volume))}/export_record")
    content = base64.b64decode(record["backup_url"]).decode()
    assert key_of(cloud, volume).passphrase not in content
    elsewhere = json.loads(content)["location"] | {"snapshot": "0" * 64}
    for expected, changes in {
        "already exists": {"id": id_in(backup)},
        "UUID": {"id": "../x"},
        "size": {"size": 0},
        "not sealed": {"sealed_key": "é"},
        "no such backup": {"location": elsewhere},
    }.items():
        wrong = edited(record, **{"id": str(uuid.uuid4())} | changes)
        assert expected in admin.refused(400, "POST", path, **wrong)
    imported = f"{BACKUPS}/{admin.post(path, **edited(record, id=str(uuid.uuid4())))['id']}"
    admin.remove(backup)
    cloud.clock.advance(minutes=30)
    cloud.run_periodic()
    assert admin.get(restore(admin, imported))["encrypted"]


def test_the_backup_service_is_listed_and_can_be_disabled(cloud):
    admin, volume, services = cloud.admin, make_volume(cloud.demo), f"{API}/os-services"
    (row,) = admin.get(services, binary="cinder-backup")
    assert (row["state"], row["status"]) == ("up", "enabled")
    name = {"host": row["host"], "binary": row["binary"]}
    assert admin.put(f"{services}/disable", **name)["binary"] == "cinder-backup"
    assert "disabled" in refused_backup(cloud.demo, 503, volume)
    admin.put(f"{services}/enable", **name)
    make_backup(cloud.demo, volume)
