"""The file system under the real driver's pools: when it is full, unmounted or cannot be XFS."""

import shutil

import pytest

from skerry.core.errors import DriverError
from skerry.core.fields import GIB
from skerry.host import mounts
from skerry.host.machine import Machine
from skerry.volume.drivers.protocol import Disk
from skerry.volume.drivers.sparse_files.driver import SparseFiles
from tests.image.factories import make_image
from tests.support.scenarios import id_in
from tests.volume.disks import (
    MIB,
    OLD,
    ON_ALPHA,
    assert_holds,
    file_of,
    in_memory,
    make_volume_with,
    noise,
)
from tests.volume.factories import (
    failure_of,
    request_volume,
)

pytestmark = pytest.mark.root


def test_a_full_pool_fails_clearly_and_leaves_nothing(open_cloud, tmp_path):
    with (
        in_memory(tmp_path / "small", 64) as small,
        open_cloud(f"volume.backends.alpha.directory={small}", simulate=False) as cloud,
    ):
        volume = make_volume_with(cloud, noise("much", 40 * MIB), **ON_ALPHA)
        image = make_image(cloud.demo, noise("more", 30 * MIB))
        for source in ({"source_volid": id_in(volume)}, {"imageRef": id_in(image)}):
            failed = request_volume(cloud.demo, **ON_ALPHA, **source)
            text = failure_of(cloud, failed)
            assert "The pool is full" in text or "no room for 1 GiB" in text
        assert [path.name for path in small.glob("*/*")] == [file_of(cloud, volume).name]


def test_a_pool_in_an_image_has_no_more_room_than_the_disk_under_it(tmp_path):
    with in_memory(tmp_path / "disk", 1200) as disk:
        driver = SparseFiles(Machine(disk), "alpha", None)
        driver.create(Disk("pool1", "first"), 1)
        assert "XFS image" in driver.describe()
        (disk / "crowd").write_bytes(bytes(200 * MIB))
        inside = shutil.disk_usage(driver.local_path(Disk("pool1", "first"))).free
        assert driver.space("pool1").free == round(shutil.disk_usage(disk).free / GIB, 2)
        assert driver.space("pool1").free < inside / GIB - 0.1


def test_a_machine_that_cannot_mount_the_image_makes_sparse_copies(state_dir, monkeypatch):
    def refuse(*_):
        raise DriverError("mount failed: unknown filesystem type 'xfs'.")

    monkeypatch.setattr(mounts, "mount", refuse)
    (driver := SparseFiles(Machine(state_dir), "alpha", None)).create(Disk("pool1", "first"), 1)
    assert driver.local_path(Disk("pool1", "first")).stat().st_size == GIB
    assert "sparse copies" in SparseFiles(Machine(state_dir), "alpha", None).describe()


def test_down_unmounts_the_pools_and_up_finds_the_data(real_cloud):
    volume = make_volume_with(real_cloud, OLD)
    real_cloud.down()
    assert real_cloud.audit().findings == []
    assert mounts.below(real_cloud.state.path) == []
    real_cloud.restart()
    assert_holds(real_cloud, volume, OLD)
