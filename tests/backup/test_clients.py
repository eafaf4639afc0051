"""Backups through the real command-line client, as the manual shows them."""

import pytest

from tests.backup.site import Site, digest, write_random
from tests.share import factories as shares
from tests.share.file_clients import subvolume_of
from tests.support.openstack import OpenStack
from tests.volume import factories as volumes

pytestmark = [pytest.mark.slow, pytest.mark.root, pytest.mark.extended]


def test_a_share_is_backed_up_and_restored(start_skerry):
    user, openstack = (site := Site(start_skerry, [])).demo, OpenStack(site)
    share, other = (shares.make_share(user, name=name) for name in ("team", "other"))
    (note := subvolume_of(site, share) / "note").write_text("old")
    made = openstack.json("share backup create team --name monday --backup-options force=true")
    user.wait(backup := f"{shares.BACKUPS}/{made['id']}", "available")
    note.write_text("new")
    for target, words in ((share, ""), (other, "--target-share other")):
        openstack(f"share backup restore monday {words}")
        user.wait(target, "available")
        assert (subvolume_of(site, target) / "note").read_text() == "old"
    openstack("share backup set monday --name kept")
    assert [each["Name"] for each in openstack.json("share backup list --share team")] == ["kept"]
    assert openstack.json("share backup show kept")["progress"] == "100"
    openstack("share backup delete kept --wait")
    user.refused(404, "GET", backup)


def test_a_volume_is_backed_up_and_restored(start_skerry):
    user, openstack = (site := Site(start_skerry, [])).demo, OpenStack(site)
    write_random(path := site.file_of(volume := volumes.make_volume(user, name="data")), 1)
    expected = digest(path)
    for words in ("--name monday --force", "--name tuesday --incremental"):
        made = openstack.json(f"volume backup create data {words}")
        user.wait(f"{volumes.BACKUPS}/{made['id']}", "available")
    write_random(path, 1)
    openstack("volume backup restore monday data --force")
    openstack("volume backup restore monday copy")
    openstack("volume create --backup tuesday second")
    for name in ("data", "copy", "second"):
        user.wait(
            volume := f"{volumes.VOLUMES}/{openstack.json('volume show', name)['id']}", "available"
        )
        assert digest(site.file_of(volume)) == expected
    openstack("volume backup set monday --name kept --property why=audit")
    assert openstack.json("volume backup show kept")["has_dependent_backups"]
    assert len(openstack.json("volume backup list --long --volume data")) == 2
    openstack("volume backup delete tuesday")
