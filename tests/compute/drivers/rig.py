"""Driving one hypervisor driver directly, with no cloud around it."""

import re
import uuid

import psutil
import pytest

from skerry.cli.client import Refused, until
from skerry.compute.drivers.common import host_support
from skerry.compute.drivers.devices import Devices
from skerry.compute.drivers.libvirt.driver import Libvirt
from skerry.compute.drivers.protocol import Disk, Hardware, LocalDisk
from skerry.compute.drivers.qemu.driver import Qemu
from skerry.compute.drivers.simulated import SimulatedHypervisor
from skerry.core.faults import Faults
from skerry.host.machine import Machine

MIB = 2**20
REAL = {"qemu": Qemu, "libvirt": Libvirt}
ROOT, SLOW = pytest.mark.root, pytest.mark.slow
EVERY = [
    "simulated",
    pytest.param("qemu", marks=ROOT),
    pytest.param("libvirt", marks=[ROOT, SLOW]),
]
on_real_guests = pytest.mark.parametrize(
    "kind", [pytest.param(name, marks=[ROOT, SLOW]) for name in REAL]
)
needs_migrating_virtiofs = pytest.mark.skipif(
    not host_support.migrates_shares(),
    reason="This QEMU or virtiofsd cannot migrate a virtiofs device. Debian 13's can.",
)
# For where the two drivers differ only in how they describe a guest, which other tests cover.
mostly_on_qemu = pytest.mark.parametrize(
    "kind",
    [
        pytest.param("qemu", marks=[ROOT, SLOW]),
        pytest.param("libvirt", marks=[ROOT, pytest.mark.extended]),
    ],
)

# It counts, so that one can see its memory last. It tells of its disks every time, as the kernel
# may print into the middle of any one line.
WATCHER = """
(beat=0; while sleep 0.2; do
  now=$(for d in /sys/block/vd*; do
    echo -n "$(cat $d/serial):$(($(cat $d/size) / 2048)):$(cat $d/ro) "
  done)
  beat=$((beat + 1)); echo "BEAT $beat DISKS $now."
done) >/dev/console 2>/dev/null &
"""

# It counts in its memory and on each of its disks, and reads each back past its page cache.
COUNTER = """
(count=0; while sleep 0.05; do
  for disk in /dev/vd?; do
    found=$(dd if=$disk bs=512 skip=1 count=1 iflag=direct 2>/dev/null | head -n 1)
    [ $count = 0 ] || [ "$found" = $count ] || echo "LOST $count ON $disk"
    echo $((count + 1)) | dd of=$disk bs=512 seek=1 conv=sync,fsync 2>/dev/null || echo "LOST WRITE"
  done
  count=$((count + 1)); echo "COUNT $count."
done) >/dev/console 2>&1 &
"""


def assert_counts_on(console):
    """Assert that a guest which runs `COUNTER` has neither lost a write nor booted again."""

    def counted():
        return [int(each) for each in re.findall(r"COUNT (\d+)\.", console())]

    last = until(counted, "the guest to count")[-1]
    until(lambda: counted()[-1] > last + 2, "the guest to count on")
    assert "LOST" not in console()
    assert counted().count(1) == 1


class Rig:
    """One guest on one driver."""

    def __init__(self, kind, state_dir, image, host="host"):
        self.kind, self.directory, self._image, self._host = kind, state_dir, image, host
        self.id = str(uuid.uuid4())
        self.devices = Devices(video_model="vga", tablet=True)
        self.shares = []
        self.driver = self._new_driver()

    def reconnect(self):
        self.driver.close()
        self.driver = self._new_driver()

    def prepare(self, script=""):
        drive = {"/openstack/latest/user_data": script.encode()}
        self.driver.files.prepare(self.id, drive, {"root": LocalDisk(0, self._image)}, b"EARLIER\n")

    def hardware(self, *disks):
        root = Disk(self.driver.files.path(self.id, "root"), "root", 1, bus=self.devices.disk_bus)
        return Hardware(self.id, 1, 192, [root, *disks], [], self.devices, self.shares)

    def start(self, *disks):
        self.driver.start(self.id, self.hardware(*disks))

    def on_host(self, host):
        """Return the same guest on another host, where it has no files yet."""
        other = Rig(self.kind, self.directory, self._image, host)
        other.id = self.id
        return other

    def boot(self, script="", *disks):
        self.prepare(script)
        self.start(*disks)
        self.see("GUEST-READY" if self.kind in REAL else "has started")

    def disk(self, name, slot, read_only=False, **options):
        (path := self.directory / f"{name}, with a comma.raw").write_bytes(bytes(MIB))
        return Disk(path, name, slot, read_only, **options)

    def see(self, mark):
        try:
            until(lambda: mark in self.console, f"the guest to print {mark}", timeout=120)
        except Refused as error:
            pytest.fail(f"{error} It is {self.power}, and printed last:\n{self.console[-3000:]}")

    def unplug(self, slot):
        until(lambda: self.driver.unplug(self.id, slot, 1), "the guest to let go", timeout=60)

    @property
    def console(self):
        return self.driver.console(self.id).decode(errors="replace")

    @property
    def power(self):
        return self.driver.power(self.id)

    @property
    def kinds(self):
        return {item.kind for item in self.driver.inventory() if item.owner_id == self.id}

    @property
    def qemu(self):
        # A process that has just exited has no command line.
        found = psutil.process_iter(["name", "cmdline"], ad_value=())
        (process,) = (p for p in found if "qemu" in p.info["name"] and self.id in p.info["cmdline"])
        return process

    def _new_driver(self):
        if self.kind in REAL:
            return REAL[self.kind](Machine(self.directory), self._host, "auto")
        return SimulatedHypervisor(self.directory / "guests" / self._host, self._host, Faults())
