"""Killing Skerry during backups and restores, on real drivers."""

import pytest

from skerry.backup.repositories.restic import Restic
from skerry.cli.client import until
from tests.backup import places
from tests.backup.site import Site, digest, write_random
from tests.share import factories as shares
from tests.share.file_clients import subvolume_of
from tests.support.crashing import crash_at_each_step
from tests.support.scenarios import id_in
from tests.volume import factories as volumes
from tests.volume.disks import file_of

pytestmark = [pytest.mark.slow, pytest.mark.root, pytest.mark.timeout(900)]


def locks_of(state):
    return places.locks_in(state.path / "repository")


def is_tidy(state, backups):
    """Whether the repository has no lock, and one snapshot for each of these backups."""
    listed = Restic(state.settings().backup, state.path).snapshots()
    stored = sorted(each.tags["backup"] for each in listed if "backup" in each.tags)
    return not locks_of(state) and stored == sorted(map(id_in, backups))


def test_a_kill_while_restic_runs_loses_nothing_and_leaves_no_lock(start_skerry):
    user = (site := Site(start_skerry, [])).demo
    share, volume = shares.make_share(user), volumes.make_volume(user)
    paths = [subvolume_of(site, share) / "file", site.file_of(volume)]
    for path in paths:
        write_random(path, 100)
    expected = list(map(digest, paths))

    def is_staging():
        return any(paths[1].parent.glob("*.partial/*"))

    def kill_and_finish(moment, *resources):
        until(moment, "restic to be at work")
        site.process.stop(kill=True)
        site.process.start()
        for each in resources:
            user.wait(each, "available")
        until(lambda: is_tidy(site.state, backups), "the repository to be tidy")

    backups = [shares.request_backup(user, share), volumes.request_backup(user, volume)]
    kill_and_finish(lambda: locks_of(site.state), *backups)
    for path in paths:
        write_random(path, 1)
    user.act(backups[0], "restore")
    volumes.request_restore(user, backups[1], volume)
    kill_and_finish(is_staging, share, volume)
    assert list(map(digest, paths)) == expected


@pytest.mark.extended
@pytest.mark.parametrize("kind", ["share", "volume"])
def test_a_kill_after_each_step_loses_nothing(real_cloud, kind):
    cloud, user = real_cloud, real_cloud.demo
    make = {"share": shares, "volume": volumes}[kind]
    source = shares.make_share(user) if kind == "share" else volumes.make_volume(user)
    path = subvolume_of(cloud, source) / "file" if kind == "share" else file_of(cloud, source)
    write_random(path, 4)
    expected = digest(path)
    with cloud.paused():
        backup = make.request_backup(user, source)
        assert crash_at_each_step(cloud.state.path, f"{kind}.backup.create.v1")
    write_random(path, 1)
    with cloud.paused():
        if kind == "share":
            user.act(backup, "restore")
        else:
            volumes.request_restore(user, backup, source)
        assert crash_at_each_step(cloud.state.path, f"{kind}.backup.restore.v1")
    cloud.run_periodic()
    assert (user.get(source)["status"], digest(path)) == ("available", expected)
    assert is_tidy(cloud.state, [backup])
