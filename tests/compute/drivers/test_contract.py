"""What every hypervisor driver must do. The real ones do it to real guests."""

import os
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from skerry.cli.client import until
from skerry.compute.drivers.common.guest_files import CONSOLE_BYTES
from skerry.compute.drivers.protocol import FILES, PROCESS, Power
from skerry.core.errors import DriverError
from skerry.host import disk_images, programs
from tests.compute.drivers.rig import MIB, REAL, WATCHER, on_real_guests


@contextmanager
def taking_less_than(seconds):
    began = time.monotonic()
    yield
    assert time.monotonic() - began < seconds


def test_calls_about_a_guest_that_does_not_exist(rig):
    driver = rig.driver
    for call in (
        driver.press_power_button,
        driver.pause,
        driver.unpause,
        driver.suspend,
        driver.maintain,
    ):
        call(rig.id)
    driver.power_off(rig.id)
    driver.plug(rig.id, disk := rig.disk("data", 4))
    driver.notice_growth(rig.id, disk)
    with taking_less_than(30):
        driver.shut_down(rig.id, 60, 60, lambda: None)
        assert driver.unplug(rig.id, 4, 60)
    assert (rig.power, rig.console, rig.kinds) == (Power.OFF, "", set())
    with pytest.raises(DriverError, match="missing"):
        rig.start()
    assert min(driver.capacity()[:2]) > 0


def test_every_power_state_can_be_asked_for_twice_and_outlasts_the_driver(rig):
    def twice(call, power, *kinds):
        for _ in range(2):
            call()
            assert (rig.power, rig.kinds) == (power, {FILES, *kinds})
            rig.reconnect()

    twice(rig.prepare, Power.OFF)
    twice(rig.start, Power.RUNNING, PROCESS)
    twice(lambda: rig.driver.pause(rig.id), Power.PAUSED, PROCESS)
    twice(lambda: rig.driver.unpause(rig.id), Power.RUNNING, PROCESS)
    twice(lambda: rig.driver.suspend(rig.id), Power.SUSPENDED)
    twice(rig.start, Power.RUNNING, PROCESS)
    rig.driver.suspend(rig.id)
    twice(lambda: rig.driver.power_off(rig.id), Power.OFF)
    assert rig.console.startswith("EARLIER\n")


def test_a_guest_signalled_from_its_first_instant_halts_and_the_wait_ends_with_it(rig):
    rig.prepare()
    rig.start()
    signals = []
    with taking_less_than(200):
        rig.driver.shut_down(rig.id, 400, 0.5, lambda: signals.append(time.monotonic()))
    assert rig.power is Power.HALTED
    assert len(signals) > 1 if rig.kind in REAL else len(signals) == 1
    rig.reconnect()
    assert rig.power is Power.HALTED
    rig.driver.power_off(rig.id)
    assert ("GUEST-CLEAN" if rig.kind in REAL else "has halted") in rig.console


def test_a_paused_guest_hears_nothing_and_can_be_exported(rig):
    rig.prepare()
    rig.start()
    rig.driver.plug(rig.id, rig.disk("data", 4))
    rig.driver.pause(rig.id)
    rig.driver.shut_down(rig.id, 0.2, 0.1, lambda: None)
    assert rig.power is Power.PAUSED
    assert not rig.driver.unplug(rig.id, 4, 0.1)
    target = rig.directory / "exported"
    disk_format = rig.driver.files.export(rig.driver.files.path(rig.id, "root"), target)
    assert disk_images.inspect(target, disk_format) == (64 * MIB if rig.kind in REAL else MIB)


@on_real_guests
def test_disks_come_grow_and_go_and_memory_survives_a_suspend(rig):
    rig.boot(WATCHER, cold := rig.disk("cold", 4, limits={"iops-total": 500, "bps-read": MIB}))
    hot, locked = rig.disk("hot", 6, shared=True), rig.disk("locked", 18, read_only=True)
    for disk, shown in ((hot, "cold:1:0 hot:1:0 ."), (hot, ""), (locked, "hot:1:0 locked:1:1 .")):
        rig.driver.plug(rig.id, disk)
        rig.see(shown)
    rig.reconnect()
    os.truncate(hot.path, 3 * MIB)
    rig.driver.notice_growth(rig.id, hot)
    rig.see("hot:3:0")

    rig.driver.suspend(rig.id)
    before = rig.console
    rig.start(cold, hot, locked)
    rig.see(f"BEAT {before.count('BEAT') + 3}")
    assert rig.console.count("GUEST-READY") == 1

    for slot in (4, 4, 6):
        rig.unplug(slot)
    rig.see("DISKS root:64:0 locked:1:1 .")
    for freed in (cold, hot):  # It fails while anything has the file locked.
        programs.run("qemu-img", "resize", "-f", "raw", freed.path, "4M")
    rig.driver.plug(rig.id, cold)
    rig.see("cold:4:0")


@on_real_guests
def test_a_disk_that_other_machines_write_to_bypasses_the_page_cache(rig):
    def is_direct(disk):
        opened = Path(f"/proc/{rig.qemu.pid}/fd").iterdir()
        infos = [fd.parents[1] / "fdinfo" / fd.name for fd in opened if fd.samefile(disk.path)]
        (found,) = {int(info.read_text().split()[3], 8) & os.O_DIRECT for info in infos}
        return bool(found)

    cold, cached = rig.disk("cold", 4, shared=True, direct=True), rig.disk("own", 5)
    rig.boot(WATCHER, cold, cached)
    rig.driver.plug(rig.id, hot := rig.disk("hot", 6, read_only=True, shared=True, direct=True))
    rig.see("cold:1:0 own:1:0 hot:1:1 .")
    assert [is_direct(disk) for disk in (cold, cached, hot)] == [True, False, True]


@on_real_guests
def test_limits_slow_a_disk_down(rig):
    script = """read a _ </proc/uptime; dd if=/dev/vdb of=/dev/null bs=4k count=41 iflag=direct
    read b _ </proc/uptime; echo "TOOK $((${b%.*} - ${a%.*})) s" """
    rig.boot(script, rig.disk("slow", 4, limits={"iops-read": 10}))
    assert int(rig.console.partition("TOOK ")[2].split()[0]) >= 3


@on_real_guests
def test_qemu_is_confined_and_its_console_bounded_and_its_death_noticed(rig):
    rig.boot(f"yes {'x' * 999} | head -n {3 * CONSOLE_BYTES // 1000}")
    status = Path(f"/proc/{rig.qemu.pid}/status").read_text()
    assert "Seccomp:\t2" in status
    assert "CapEff:\t0000000000000000" in status
    assert 0 not in rig.qemu.uids()
    logs = list(rig.driver.files.directory(rig.id).glob("console*"))
    assert CONSOLE_BYTES <= sum(log.stat().st_size for log in logs) <= 2 * CONSOLE_BYTES

    rig.qemu.kill()
    with taking_less_than(60):
        rig.driver.shut_down(rig.id, 120, 120, lambda: None)
    assert rig.power in (Power.OFF, Power.FAILED)
    assert "GUEST-READY" in rig.console


@pytest.mark.slow
def test_a_live_guest_is_measured_and_interrupted(rig):
    rig.prepare()
    for call in (rig.driver.activity, rig.driver.inject_nmi):
        with pytest.raises(DriverError):
            call(rig.id)
    rig.start(rig.disk("data", 4))
    is_real = rig.kind in REAL
    rig.see("GUEST-READY" if is_real else "has started")
    activity = rig.driver.activity(rig.id)
    disks = {disk.slot: disk for disk in activity.disks}
    assert (len(activity.cpu_nanoseconds), {1, 4} <= disks.keys()) == (1, True)
    if is_real:
        assert activity.cpu_nanoseconds[0] > 1e8
        assert 20 < activity.memory_mib < 2000
        assert 0 < activity.seconds < 600
        assert disks[1].read_bytes > disks[4].read_bytes + MIB
    before = len(rig.console)
    rig.driver.inject_nmi(rig.id)
    until(lambda: "NMI" in rig.console[before:], "the guest to tell of the interrupt", timeout=60)

    rig.driver.files.replace_drive(
        rig.id, {"/openstack/latest/user_data": b"echo anew >/dev/console"}
    )
    rig.driver.power_off(rig.id)
    rig.start()
    rig.see("anew")
