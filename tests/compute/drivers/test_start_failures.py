"""A guest whose QEMU does not start is reported with the reason from its log."""

import pytest

from skerry.compute.drivers.protocol import FILES, Disk
from skerry.core.errors import DriverError
from tests.compute.drivers.rig import on_real_guests


@on_real_guests
def test_qemu_cannot_lock_a_disk(rig):
    rig.prepare()
    disk = rig.disk("data", 4)
    with pytest.raises(DriverError, match='Failed to get "write" lock'):
        rig.start(disk, Disk(disk.path, "again", 5))
    assert rig.kinds == {FILES}
