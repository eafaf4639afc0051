"""Backups of the built-in driver's shares, through restic."""

import os
import shutil

import pytest

from tests.share import factories as make
from tests.share.file_clients import subvolume_of
from tests.support.scenarios import id_in


def test_a_repository_that_is_away_leaves_the_share_as_it_was(real_cloud):
    user = real_cloud.demo
    inside = subvolume_of(real_cloud, share := make.make_share(user))
    (inside / "file").write_text("old")
    backup = make.make_backup(user, share)
    (inside / "file").write_text("new")
    shutil.move(real_cloud.state.path / "repository", real_cloud.state.path / "away")
    user.act(backup, "restore")
    real_cloud.settle()
    assert "unable to open config file" in user.messages(id_in(share))[0]
    assert (user.get(share)["status"], (inside / "file").read_text()) == ("available", "new")
    user.wait(failed := make.request_backup(user, share), "error")  # It makes no new repository.
    assert "unable to open config file" in user.messages(id_in(failed))[0]


@pytest.mark.slow
def test_a_sparse_file_that_is_larger_than_its_share_is_restored(real_cloud):
    user = real_cloud.demo
    image = subvolume_of(real_cloud, share := make.make_share(user)) / "disk.img"
    image.write_text("old")
    os.truncate(image, 4 << 30)
    backup = make.make_backup(user, share)
    image.unlink()
    user.act(backup, "restore")
    real_cloud.settle()
    with image.open("r+") as file:
        assert (file.read(3), image.stat().st_size) == ("old", 4 << 30)
        file.write("The share still has room.")
