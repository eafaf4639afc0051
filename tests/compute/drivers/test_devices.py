"""The hardware that both real hypervisor drivers give, as guests and firmware see it."""

import itertools
import re
import time
from pathlib import Path

import pytest

from skerry.cli.client import until
from skerry.compute.drivers.common import addresses
from skerry.compute.drivers.devices import Bus, Devices, Firmware, Tpm
from skerry.compute.drivers.protocol import (
    BRIDGED_SLOTS,
    CDROM_SLOT,
    DISK_SLOTS,
    Freeze,
    Hardware,
    LocalDisk,
    Nic,
    Power,
)
from skerry.compute.drivers.qemu import command_line
from skerry.core.errors import DriverError
from skerry.host import programs
from tests.compute.drivers.rig import MIB, ROOT, SLOW, WATCHER, mostly_on_qemu, on_real_guests

SURVEY = r"""
for d in /sys/bus/pci/devices/*; do echo -n "$(cat $d/vendor):$(cat $d/device) "; done
echo "BOARD $(cat /sys/class/dmi/id/product_version)."
(while sleep 0.3; do
  echo "DISKS $(for d in /sys/block/[sv]d*; do
    cat $d/serial $d/device/vpd_pg80 | tr -cd 'a-z-'; echo -n ' '
  done)BEAT $((beat = beat + 1))."
done) >/dev/console 2>/dev/null &
"""
# It extends a PCR with a digest, and prints that PCR.
TPM = r"""
bytes() { echo -n "$1" | xxd -r -p; }
header=80020000004100000182000000100000000940000009000000000000000001000b
{ bytes $header; head -c 32 /dev/zero; } | dd of=/dev/tpm0 bs=65 iflag=fullblock
(while sleep 0.3; do echo "PCR $(cat /sys/class/tpm/tpm0/pcr-sha256/16)."; done) >/dev/console &
"""
WRITER = """
(while :; do count=$((count + 1))
  echo $count | dd of=/dev/vdb conv=sync,fsync 2>/dev/null
  echo $count | dd of=/dev/vdb seek=2047 conv=sync,fsync 2>/dev/null
  echo "COUNT $count."; done) >/dev/console &
"""


def beats(rig, word="BEAT"):
    return int([0, *re.findall(rf"{word} (\d+)\.", rig.console)][-1])


def survives_a_suspend(rig, *disks):
    rig.driver.suspend(rig.id)
    before = beats(rig)
    rig.start(*disks)
    until(lambda: beats(rig) > before + 1, "the guest to run on")
    assert rig.console.count("GUEST-READY") == 1


@on_real_guests
def test_a_q35_guest_on_scsi_has_what_was_asked_for_and_keeps_it_through_a_suspend(rig):
    machine_type = "pc-q35-7.0"
    rig.devices = Devices(
        machine_type=machine_type,
        disk_bus=Bus.SCSI,
        cdrom_bus=Bus.SCSI,
        scsi_controller=True,
        video_model="virtio",
        tablet=True,
        watchdog=True,
        guest_agent=True,
        local_clock=True,
        tpm=Tpm("2.0", "tpm-crb"),
    )
    cold = [rig.disk("stick", 2, bus=Bus.USB), rig.disk("sata", 3, bus=Bus.SATA)]
    rig.boot(SURVEY + TPM, *cold)
    assert f"BOARD {machine_type}." in rig.console
    video, xhci, scsi, serial, rng, watchdog = "1050", "000d", "1004", "1003", "1005", "25ab"
    for device in (video, xhci, scsi, serial, rng, watchdog):
        assert f":0x{device} " in rig.console
    rig.see("PCR F5A5FD42D16A2030")  # The SHA-256 of 64 zero bytes.

    hot = [rig.disk("longer-than-twenty-letters", 4, bus=Bus.SCSI), rig.disk("virtio", 18)]
    for disk in hot:
        rig.driver.plug(rig.id, disk)
    rig.see("DISKS root longer-than-twenty-letters virtio BEAT")
    assert "base=localtime" in rig.qemu.cmdline()
    rig.devices = rig.devices._replace(machine_type="q35")  # As if QEMU had since been upgraded.
    survives_a_suspend(rig, *cold, *hot)
    assert re.findall(r"PCR (\w+)\.", rig.console)[-1].startswith("F5A5FD42")
    before = len(rig.console)
    for disk in hot:
        rig.unplug(disk.slot)
    until(lambda: "DISKS root BEAT" in rig.console[before:], "the disks to go")

    rig.driver.power_off(rig.id)
    assert list(rig.driver.files.nvram(rig.id)) == ["tpm/tpm2-00.permall"]


@mostly_on_qemu
@pytest.mark.parametrize(
    "bus",
    [Bus.IDE, *(pytest.param(bus, marks=pytest.mark.extended) for bus in (Bus.SATA, Bus.USB))],
)
def test_the_bios_boots_from_a_bus_that_takes_no_hot_plug(rig, bus):
    """The guest's kernel has a driver only for IDE, but its boot loader needs none."""
    rig.devices = Devices(disk_bus=bus, rng=False)
    rig.prepare()
    rig.start(
        rig.disk("second", 2, bus=bus), rig.disk("cd", CDROM_SLOT, True, cdrom=True, bus=Bus.IDE)
    )
    rig.see("GUEST-READY" if bus is Bus.IDE else "SYSLINUX")


@mostly_on_qemu
@pytest.mark.parametrize("firmware", Firmware)
def test_a_guest_that_finds_nothing_to_boot_says_so(rig, firmware):
    is_secure = firmware is Firmware.SECURE_BOOT
    machine = {"machine_type": "q35", "cdrom_bus": Bus.SATA} if is_secure else {}
    rig.devices = Devices(firmware=firmware, video_model="vga", **machine)
    rig.driver.files.prepare(rig.id, {}, {"root": LocalDisk(1, "blank")})
    rig.start()
    rig.see("No bootable device" if firmware is Firmware.BIOS else "failed to load Boot")
    rig.driver.suspend(rig.id)
    assert rig.power is Power.SUSPENDED
    rig.start()
    assert rig.power is Power.RUNNING
    rig.driver.power_off(rig.id)
    assert len(rig.driver.files.nvram(rig.id)) == (firmware is not Firmware.BIOS)


@mostly_on_qemu
def test_a_guest_that_panics_reboots_as_its_kernel_was_told(rig):
    rig.boot("[ -e /once ] || { touch /once; sync; echo c >/proc/sysrq-trigger; }")
    assert "Kernel panic" in rig.console
    assert rig.power is Power.RUNNING


@on_real_guests
def test_a_disk_is_exported_as_of_one_moment_while_its_guest_writes(rig, monkeypatch):
    rig.boot(WRITER, rig.disk("data", 4))
    rig.see("COUNT 1.")
    is_mirrored, target, raw = (
        rig.driver._is_mirrored,
        rig.directory / "copy",
        rig.directory / "raw",
    )

    def after_more_writes(*arguments):
        count = beats(rig, "COUNT")
        until(lambda: beats(rig, "COUNT") > count + 2, "the guest to write on")
        return is_mirrored(*arguments)

    monkeypatch.setattr(rig.driver, "_is_mirrored", after_more_writes)
    began = beats(rig, "COUNT")
    assert rig.driver.export_live(rig.id, 4, target, Freeze.NEVER) == "qcow2"
    programs.run("qemu-img", "convert", "-f", "qcow2", "-O", "raw", target, raw)
    first, last = map(int, re.findall(rb"\d+", raw.read_bytes()))
    assert (raw.stat().st_size, first > began, first - last in (0, 1)) == (MIB, True, True)

    with pytest.raises(DriverError, match="os_require_quiesce"):
        rig.driver.export_live(rig.id, 4, rig.directory / "unfrozen", Freeze.REQUIRED)

    rig.driver._mirror(rig.id, 4, abandoned := rig.directory / "abandoned")  # And Skerry dies.
    rig.reconnect()
    until(
        lambda: rig.driver.maintain(rig.id) or not is_open(rig.qemu, abandoned), "the copy to end"
    )
    rig.unplug(4)


@pytest.mark.parametrize("kind", [pytest.param("qemu", marks=[ROOT, SLOW])])
def test_dropping_a_copy_does_not_crash_a_guest_that_writes(rig):
    rig.boot(WRITER, rig.disk("data", 4))
    rig.see("COUNT 1.")
    for _ in range(100):
        rig.driver._mirror(rig.id, 4, rig.directory / "abandoned")
        rig.driver._undo_export(rig.id)
    assert rig.power is Power.RUNNING


@pytest.mark.parametrize("kind", [pytest.param("qemu", marks=[ROOT, SLOW])])
def test_a_guest_keeps_a_share_of_its_limits_while_its_disk_is_exported(rig):
    reader = """(while dd if=/dev/vdb of=/dev/null bs=4k count=1 iflag=direct 2>/dev/null; do
      count=$((count + 1)); echo "COUNT $count."; done) >/dev/console &"""
    disk = rig.disk("slow", 4, limits={"bps-total": 4 * MIB})
    disk.path.write_bytes(b"x" * 24 * MIB)
    rig.boot(reader, disk)
    rig.see("COUNT 1.")
    before, began = beats(rig, "COUNT"), time.monotonic()
    rig.driver.export_live(rig.id, 4, rig.directory / "copy", Freeze.NEVER)
    assert beats(rig, "COUNT") - before >= int(2 * (time.monotonic() - began))


def is_open(process, path):
    descriptors = Path(f"/proc/{process.pid}/fd").iterdir()
    return any(each.exists() and path.samefile(each) for each in descriptors)


@on_real_guests
def test_the_consoles_reach_the_guest_and_the_log_misses_nothing(rig):
    rig.boot('(while read -r line; do echo "HEARD $line."; done) </dev/ttyS0 >/dev/ttyS0 &')
    with rig.driver.open_console(rig.id, "vnc") as screen:
        assert screen.recv(12) == b"RFB 003.008\n"
    for word in ("one", "two"):
        with rig.driver.open_console(rig.id, "serial") as serial:
            with (
                pytest.raises(DriverError, match="in use"),
                rig.driver.open_console(rig.id, "serial"),
            ):
                pass
            serial.settimeout(60)
            serial.sendall(f"{word}\n".encode())
            received = itertools.accumulate(iter(lambda: serial.recv(4096), b""))
            assert any(f"HEARD {word}.".encode() in each for each in received)
        rig.see(f"HEARD {word}.")
    rig.driver.shut_down(rig.id, 60, 1, lambda: None)
    rig.see("GUEST-CLEAN")


@mostly_on_qemu
def test_a_guest_without_a_video_device_has_no_screen(rig):
    rig.devices = Devices()
    rig.prepare()
    rig.start()
    with pytest.raises(DriverError, match="no video"), rig.driver.open_console(rig.id, "vnc"):
        pass


@pytest.mark.parametrize(("model", "uses_it"), [("virtio", True), ("e1000", False)])
def test_vhost_net_serves_only_virtio_cards(model, uses_it):
    hardware = Hardware("id", 1, 64, [], [Nic("mac", "namespace", "tap")], Devices(nic_model=model))
    command = command_line.build("id", hardware, kvm=True, vhost=True, resuming=False)
    assert ("vhost=on" in command[command.index("-netdev") + 1]) == uses_it


@mostly_on_qemu
@pytest.mark.parametrize("machine_type", ["pc", "q35"])
def test_the_last_of_26_disks_are_behind_a_bridge(rig, machine_type):
    rig.devices = rig.devices._replace(
        machine_type=machine_type, cdrom_bus=Bus.SCSI, scsi_controller=True, disk_bridge=True
    )
    slots = [*range(4, DISK_SLOTS), *BRIDGED_SLOTS]
    *cold, last = (rig.disk(f"d{slot}", slot, bridged=True) for slot in slots)
    tell = "for d in /sys/block/vd*; do echo $(cat $d/serial) $(realpath $d/device); done"
    rig.boot(f"({tell}) >/dev/console; {WATCHER}", *cold)
    for disk in cold:
        address = addresses.of_virtio_disk(disk.slot, q35=machine_type == "q35", bridged=True)
        assert re.search(rf"^{disk.serial} \S+/{address}/virtio", rig.console, re.MULTILINE)
    rig.driver.plug(rig.id, last)
    rig.see(" ".join(f"{name}:1:0" for name in (f"d{slot}" for slot in slots)) + " .")
    rig.unplug(last.slot)
