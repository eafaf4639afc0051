"""A guest whose QEMU or libvirtd does not start is reported with the reason from its log."""

import pytest

from skerry.compute.drivers.libvirt import daemons
from skerry.compute.drivers.protocol import FILES, Disk
from skerry.core.errors import DriverError
from tests.compute.rig import ROOT, SLOW, on_real_guests


@on_real_guests
def test_qemu_cannot_lock_a_disk(rig):
    rig.prepare()
    disk = rig.disk("data", 4)
    with pytest.raises(DriverError, match='Failed to get "write" lock'):
        rig.start(disk, Disk(disk.path, "again", 5))
    assert rig.kinds == {FILES}


@pytest.mark.parametrize("kind", [pytest.param("libvirt", marks=[ROOT, SLOW])])
@pytest.mark.parametrize(
    ("file", "text", "reason"),
    [
        ("libvirtd.conf", 'max_clients = "', "unterminated string"),
        ("qemu.conf", 'group = "absent"', "Failed to parse group 'absent'"),
    ],
    ids=["before it listens", "after it listens"],
)
def test_libvirtd_gives_up(rig, monkeypatch, file, text, reason):
    monkeypatch.setitem(daemons._SETTINGS, file, text)
    rig.prepare()
    with pytest.raises(DriverError, match=f"libvirtd did not start: .*{reason}"):
        rig.start()
    assert rig.kinds == {FILES}
