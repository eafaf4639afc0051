"""What every volume driver must do, real or simulated."""

import pytest

from skerry.core.errors import DriverError
from skerry.core.faults import Faults
from skerry.host import disk_images
from skerry.host.disk_images import DiskImage
from skerry.host.machine import Machine
from skerry.volume.drivers.protocol import CONNECTION, Connection, Disk
from skerry.volume.drivers.simulated import SimulatedVolumes
from skerry.volume.drivers.sparse_files.driver import SparseFiles
from tests.volume.disks import noise

ONE, TWO, SNAPSHOT = Disk("pool1", "one"), Disk("pool2", "two"), Disk("pool1", "then", "snapshot")


@pytest.fixture(params=["simulated", "sparse copies", pytest.param("xfs", marks=pytest.mark.root)])
def make_driver(request, state_dir):
    made = []

    def make(name):
        if request.param == "simulated":
            made.append(SimulatedVolumes(state_dir / name, name, Faults()))
        else:
            directory = state_dir / "plain" / name if request.param == "sparse copies" else None
            made.append(SparseFiles(Machine(state_dir), name, directory))
        made[-1].start()
        return made[-1]

    yield make
    for each in made:
        each.stop()


@pytest.fixture
def driver(make_driver):
    return make_driver("alpha")


def owned_items(driver):
    return {(item.owner_id, item.kind) for item in driver.inventory() if not item.foreign}


def size_of(driver, disk):
    driver.unmanage(disk, "measured")
    size = driver.manageable(disk.pool)["measured"]
    driver.manage(disk, "measured")
    return size


def twice(call, *arguments, **options):
    call(*arguments, **options)
    call(*arguments, **options)


def test_every_way_to_make_a_disk_can_be_repeated(driver):
    twice(driver.create, ONE, 2)
    twice(driver.create_snapshot, SNAPSHOT, ONE)
    twice(driver.clone, TWO, ONE)
    twice(driver.create_from_snapshot, third := Disk("pool1", "three"), SNAPSHOT)
    disks = (ONE, TWO, third, SNAPSHOT)
    assert owned_items(driver) == {(disk.id, disk.inventory_kind) for disk in disks}
    assert [size_of(driver, disk) for disk in disks] == [2, 2, 2, 2]
    for disk in disks:
        twice(driver.delete, disk)
    assert list(driver.inventory()) == []


def test_extend_only_grows_and_revert_goes_back(driver):
    driver.create(ONE, 1)
    driver.create_snapshot(SNAPSHOT, ONE)
    twice(driver.extend, ONE, 3, thick=False)
    driver.extend(ONE, 2, thick=False)
    assert size_of(driver, ONE) == 3
    twice(driver.revert, ONE, SNAPSHOT)
    assert size_of(driver, ONE) == 1


def test_a_disk_is_copied_from_another_back_end(driver, make_driver):
    (other := make_driver("beta")).create(ONE, 2)
    twice(driver.copy_in, TWO, other.local_path(ONE))
    assert size_of(driver, TWO) == 2


def test_a_missing_source_is_named_and_leaves_nothing(driver, tmp_path):
    image = DiskImage(tmp_path / "image", "raw")
    for call in (
        lambda: driver.clone(TWO, ONE),
        lambda: driver.create_snapshot(SNAPSHOT, ONE),
        lambda: driver.extend(ONE, 2, thick=False),
        lambda: driver.local_path(ONE),
        lambda: driver.write_image(ONE, image),
        lambda: driver.read_image(ONE, image),
        lambda: driver.link_as_image(ONE, image.path),
    ):
        with pytest.raises(DriverError, match="disk of volume one is missing"):
            call()
    assert list(driver.inventory()) == []


def test_images_go_in_and_come_out(driver, tmp_path):
    (image := DiskImage(tmp_path / "image", "raw")).path.write_bytes(noise(1))
    assert not driver.clone_image(ONE, image._replace(format="qcow2"))
    assert owned_items(driver) == set()
    if not driver.clone_image(ONE, image):
        assert owned_items(driver) == set()
        driver.create(ONE, 1)
        twice(driver.write_image, ONE, image)
    twice(driver.read_image, ONE, DiskImage(tmp_path / "read", "raw"))
    twice(driver.link_as_image, ONE, tmp_path / "lent")
    assert (tmp_path / "read").stat().st_size == (tmp_path / "lent").stat().st_size > 0
    assert owned_items(driver) == {(ONE.id, ONE.inventory_kind)}


@pytest.mark.parametrize("disk_format", ["raw", "qcow2", "vdi", "vhd", "vhdx", "vmdk"])
def test_a_disk_is_read_as_a_valid_image_of_each_format(driver, tmp_path, disk_format):
    driver.create(ONE, 1)
    driver.read_image(ONE, image := DiskImage(tmp_path / "image", disk_format))
    assert disk_images.inspect(*image) > 0


def test_an_unmanaged_disk_is_foreign_until_it_is_managed(driver):
    driver.create(ONE, 2)
    twice(driver.unmanage, ONE, "left")
    assert [(item.owner_id, item.foreign) for item in driver.inventory()] == [("left", True)]
    assert (driver.manageable("pool1"), driver.manageable("pool2")) == ({"left": 2}, {})
    twice(driver.manage, again := Disk("pool1", "again"), "left")
    assert (owned_items(driver), driver.manageable("pool1")) == (
        {("again", again.inventory_kind)},
        {},
    )
    with pytest.raises(DriverError, match="left is no longer there"):
        driver.manage(ONE, "left")


@pytest.mark.parametrize("protocol", ["iscsi", "nbd"])
def test_a_connection_lasts_until_it_is_closed_or_the_driver_stops(driver, protocol):
    driver.create(ONE, 1)
    port = next(each for each in range(31000, 32000) if driver.is_port_free("127.0.0.1", each))
    place = ("127.0.0.1", port, "iqn.2026-01.test:one")
    connection = Connection("link", protocol, *place, "user", "p" * 16, False, False, {})
    for end in (lambda: twice(driver.close_connection, "link"), driver.stop):
        twice(driver.open_connection, ONE, connection)
        with driver.pause_connection("link"):
            assert owned_items(driver) == {(ONE.id, ONE.inventory_kind), ("link", CONNECTION)}
        end()
        assert owned_items(driver) == {(ONE.id, ONE.inventory_kind)}
        assert driver.is_port_free("127.0.0.1", port)
    driver.start()
    assert size_of(driver, ONE) == 1


def test_a_pool_has_a_size_before_its_first_disk(driver):
    total, free = driver.space("pool1")
    assert 0 < free <= total
    driver.create(ONE, 1)
    assert driver.space("pool1")[0] == total
