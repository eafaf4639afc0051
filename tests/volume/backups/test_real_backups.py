"""Backups of real files, through restic."""

import pytest

from skerry.host import reflinks
from skerry.volume.operations import create_backup_operation
from tests.support.scenarios import id_in
from tests.support.steps import held_before
from tests.volume.disks import (
    MIB,
    NEW,
    OLD,
    READ,
    WRITE,
    assert_encrypts,
    assert_holds,
    decrypted_io,
    file_of,
    key_of,
    make_volume_with,
    qemu_io,
    write,
)
from tests.volume.factories import (
    connect,
    encrypted_type,
    failure_of,
    make_backup,
    make_snapshot,
    make_volume,
    request_backup,
    request_restore,
    restore,
)


@pytest.mark.slow
def test_a_backup_is_of_one_moment_and_a_failed_restore_changes_nothing(real_cloud, state_dir):
    cloud, user = real_cloud, real_cloud.demo
    volume = make_volume_with(cloud, OLD, availability_zone="az2")
    attachment, details = connect(user, volume)
    with held_before(cloud, create_backup_operation, "store_snapshot") as taken:
        backup = request_backup(user, volume, force=True)
        taken()
        qemu_io(details, WRITE, READ)
    user.wait(backup, "available")
    user.remove(attachment)
    write(cloud, volume, NEW)

    away = (state_dir / "repository").rename(state_dir / "away")
    assert "repository" in failure_of(cloud, request_restore(user, backup, volume), "available")
    assert "repository" in failure_of(cloud, request_backup(user, volume))
    assert_holds(cloud, volume, NEW)
    away.rename(state_dir / "repository")

    assert_holds(cloud, restore(user, backup, volume), OLD)
    assert reflinks.allocated(file_of(cloud, volume)) < 16 * MIB


@pytest.mark.extended
def test_an_encrypted_backup_outlives_its_volume(cloud_on_each_filesystem):
    cloud, user = cloud_on_each_filesystem, cloud_on_each_filesystem.demo
    volume = make_volume(user, volume_type=(name := encrypted_type(cloud)))
    decrypted_io(file_of(cloud, volume), key_of(cloud, volume), WRITE)
    backup = make_backup(user, volume, snapshot_id=id_in(snapshot := make_snapshot(user, volume)))
    user.remove(snapshot)
    user.remove(volume)
    assert_encrypts(cloud, new := restore(user, backup))
    assert reflinks.allocated(file_of(cloud, new)) < 16 * MIB
    assert_encrypts(cloud, restore(user, backup, make_volume(user, size=2, volume_type=name)))
