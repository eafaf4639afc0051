"""Every driver sends a guest to another host, and moves a disk of one that runs."""

import shutil
from functools import partial

import pytest

from skerry.cli.client import until
from skerry.compute.drivers.common import channels
from skerry.compute.drivers.devices import Bus, Devices, Firmware, Tpm
from skerry.compute.drivers.live_migration import CANNOT_MIGRATE_SHARES, Transfer
from skerry.compute.drivers.protocol import Disk, Power, SharedDirectory
from skerry.core.errors import DriverError
from skerry.host import luks, programs
from tests.compute.drivers.rig import (
    COUNTER,
    MIB,
    assert_counts_on,
    needs_migrating_virtiofs,
    on_real_guests,
)

KEY = luks.Key(id="6f0e2b6c-6a52-4c3b-9a55-0d6f1b3c7e11", algorithm="aes-256", passphrase="secret")


class Aborted(Exception):
    pass


@pytest.fixture
def other(rig):
    made = rig.on_host("other")
    yield made
    made.driver.destroy(made.id)
    assert list(made.driver.inventory()) == []
    made.driver.close()


def send(source, target, *disks, watch=lambda _: None, speed=0, before_switch=lambda: None):
    target.devices = source.devices
    target.driver.files.prepare_copy(target.id, source.driver.files.outline(source.id), {})
    target.driver.start_incoming(target.id, hardware := target.hardware(*disks), [1])
    connect = partial(target.driver.open_channel, target.id)
    source.driver.migrate(source.id, hardware, Transfer([1], connect, watch, speed, before_switch))


def has_moved(source, target):
    return source.driver.finish_outgoing(source.id), target.driver.finish_incoming(target.id)


def take_over(source, target):
    assert has_moved(source, target) == (True, True)
    target.driver.unpause(target.id)
    target.driver.files.prepend_console(target.id, source.driver.console(source.id))
    source.driver.destroy(source.id)


def counts_on(rig):
    assert_counts_on(lambda: rig.console)


def encrypted_disk(rig, name, slot):
    luks.create(path := rig.directory / f"{name}.luks", MIB, KEY)
    return Disk(path, "secret", slot, key=KEY)


def test_a_guest_runs_at_neither_end_until_it_is_unpaused(rig, other):
    assert has_moved(rig, other) == (False, False)
    rig.prepare()
    with pytest.raises(DriverError, match="not running"):
        send(rig, other)
    rig.start()
    send(rig, other)
    for _ in range(2):
        assert rig.power is not Power.RUNNING
        assert other.power is Power.PAUSED
        assert has_moved(rig, other) == (True, True)
        rig.reconnect()
        other.reconnect()
    take_over(rig, other)
    assert other.power is Power.RUNNING
    assert other.console.startswith("EARLIER\n")


def test_an_aborted_guest_runs_on_and_a_pause_completes_a_slow_migration(rig, other):
    def abort(progress):
        if progress.memory.processed or progress.disks.processed:
            raise Aborted

    def pause(progress):
        if progress.memory.processed:
            rig.driver.pause(rig.id)

    rig.prepare()
    rig.start()
    with pytest.raises(Aborted):
        send(rig, other, watch=abort, speed=1)
    assert (rig.power, has_moved(rig, other)) == (Power.RUNNING, (False, False))
    send(rig, other, watch=pause, speed=20)
    take_over(rig, other)
    assert other.power is Power.RUNNING


@on_real_guests
def test_a_guest_loses_no_write_as_it_and_its_disks_move(rig, other):
    def lose_destination(progress):
        if progress.memory.processed:
            other.driver.power_off(other.id)

    def move_disk(guest, disk):
        until(lambda: guest.driver.mirror_disk(guest.id, disk), "the copy to catch up")
        guest.reconnect()
        for _ in range(2):
            assert guest.driver.pivot_disk(guest.id, disk)
        return disk

    rig.devices = Devices(video_model="vga", tpm=Tpm("2.0", "tpm-tis"))
    plain, secret = rig.disk("plain", 4, limits={"iops-total": 500}), encrypted_disk(rig, "a", 5)
    rig.boot(COUNTER, plain, secret)
    with pytest.raises(DriverError):
        send(rig, other, plain, secret, watch=lose_destination, speed=20)
    assert (rig.power, has_moved(rig, other)) == (Power.RUNNING, (False, False))
    counts_on(rig)

    given_up = rig.disk("given up", 4)
    rig.driver.mirror_disk(rig.id, given_up)
    rig.driver.cancel_mirror(rig.id, 4)
    before = plain, secret, given_up
    plain = move_disk(rig, rig.disk("copy", 4, limits=plain.limits))
    secret = move_disk(rig, encrypted_disk(rig, "b", 5))
    for freed in before:  # It fails while anything has the file locked.
        programs.run("qemu-img", "resize", "--shrink", "-f", "raw", freed.path, "512")
    counts_on(rig)

    for source, target in ((rig, other), (other, rig)):
        send(source, target, plain, secret)
        take_over(source, target)
        counts_on(target)
    plain = move_disk(rig, rig.disk("third", 4, limits=plain.limits))
    rig.driver.suspend(rig.id)
    rig.start(plain, secret)
    counts_on(rig)
    plain = move_disk(rig, rig.disk("fourth", 4, limits=plain.limits))
    rig.unplug(4)
    programs.run("qemu-img", "resize", "-f", "raw", plain.path, "4M")
    rig.driver.shut_down(rig.id, 60, 1, lambda: None)
    assert rig.power is Power.HALTED


@on_real_guests
@pytest.mark.extended
def test_a_guest_with_uefi_on_q35_migrates(rig, other):
    rig.devices = Devices("q35", Firmware.UEFI, cdrom_bus=Bus.SATA, video_model="vga", tablet=True)
    rig.prepare()
    rig.start()
    send(rig, other)
    take_over(rig, other)
    assert other.power is Power.RUNNING


# It writes through one descriptor, which it has opened with O_TRUNC. On a word from the host, it
# holds a file that has no name.
SHARE_WRITER = """
exec >/dev/console 2>&1
mount -t virtiofs data /mnt && mkdir /mnt/new && exec 4>/mnt/new/log && mv /mnt/new /mnt/logs
(count=0; while sleep 0.05; do
  if [ -e /mnt/hold ]; then
    exec 5>/mnt/unnamed && rm /mnt/unnamed /mnt/hold && echo HOLDING
  elif [ -e /mnt/release ]; then
    exec 5>&- && rm /mnt/release && echo RELEASED
  fi
  count=$((count + 1))
  echo $count >&4 && echo $count >/mnt/file$count && echo "COUNT $count." || echo LOST
done) &
"""


def with_share(guest, directory):
    guest.devices = guest.devices._replace(disk_bridge=True)
    guest.shares = [SharedDirectory("data", directory)]


def send_with_share(source, target, old, new):
    def copy():
        shutil.copytree(old, new)
        for _ in range(2):
            target.driver.provide_shares(target.id, [new])

    with_share(target, None)
    send(source, target, before_switch=copy)


def test_a_guest_with_a_share_is_sent_only_by_a_host_that_says_it_can(rig, other, tmp_path):
    (old := tmp_path / "old").mkdir()
    with pytest.raises(DriverError, match="not running"):
        other.driver.provide_shares(other.id, [old])
    with_share(rig, old)
    rig.prepare()
    rig.start()
    if rig.driver.features().migrates_shares:
        send_with_share(rig, other, old, tmp_path / "new")
        assert has_moved(rig, other) == (True, True)
    else:
        with pytest.raises(DriverError, match=CANNOT_MIGRATE_SHARES):
            send_with_share(rig, other, old, tmp_path / "new")
        assert (rig.power, has_moved(rig, other)) == (Power.RUNNING, (False, False))


@pytest.mark.parametrize("kind", ["qemu"])
@pytest.mark.root
@pytest.mark.extended
@needs_migrating_virtiofs
def test_a_guest_finds_its_open_files_in_the_copy_of_its_share(rig, other, tmp_path):
    first, second, third = (tmp_path / name for name in ("first", "second", "third"))
    first.mkdir()
    with_share(rig, first)
    rig.boot(SHARE_WRITER)
    (first / "hold").touch()
    rig.see("HOLDING")
    with pytest.raises(DriverError, match="has been deleted from its share"):
        send_with_share(rig, other, first, tmp_path / "incomplete")
    assert has_moved(rig, other) == (False, False)
    (first / "release").touch()
    rig.see("RELEASED")
    send_with_share(rig, other, first, tmp_path / "given up")
    rig.driver.unpause(rig.id)
    counts_on(rig)

    for source, target, old, new in ((rig, other, first, second), (other, rig, second, third)):
        send_with_share(source, target, old, new)
        take_over(source, target)
        shutil.rmtree(old)
        counts_on(target)
        target.driver.pause(target.id)  # A paused guest is sent too.
    written = (third / "logs/log").read_text().split()
    assert written == [str(each + 1) for each in range(len(written))]
    assert f"COUNT {len(written) + 1}." not in rig.console
    assert [(third / f"file{each}").read_text().strip() for each in written[:-1]] == written[:-1]


@pytest.mark.root
def test_a_link_in_place_of_a_socket_is_not_followed(tmp_path):
    channels.prepare_incoming(tmp_path)
    (tmp_path / channels.path_of("memory")).symlink_to(tmp_path / "elsewhere.sock")
    with pytest.raises(DriverError, match="does not wait"):
        channels.connect(tmp_path, "memory")
