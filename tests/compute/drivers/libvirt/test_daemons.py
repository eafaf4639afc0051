"""What the libvirt driver does when a guest's libvirtd crashes, hangs or does not start."""

from contextlib import suppress

import pytest

from skerry.cli.client import until
from skerry.compute.drivers.libvirt import connection as libvirt_connection
from skerry.compute.drivers.libvirt import daemons
from skerry.compute.drivers.protocol import FILES, Power
from skerry.core.errors import DriverError
from skerry.host import programs
from skerry.host.daemons import Daemons, is_alive
from tests.compute.drivers.rig import ROOT, SLOW, WATCHER

pytestmark = pytest.mark.parametrize("kind", [pytest.param("libvirt", marks=[ROOT, SLOW])])


def kill_libvirtd(sandbox):
    (libvirtd,) = (each for each in sandbox.children(True) if each.name() == "libvirtd")
    libvirtd.kill()
    until(lambda: not libvirtd.is_running(), "libvirtd to end")


def test_a_guest_and_its_disks_can_still_be_managed_after_libvirtd_dies(rig):
    rig.boot(WATCHER, disk := rig.disk("data", 4))
    rig.see("data:1:0")
    rig.driver.unplug(rig.id, 4, 0)
    kill_libvirtd(rig.qemu.parent())
    assert rig.power is Power.RUNNING
    rig.unplug(4)
    programs.run("qemu-img", "resize", "-f", "raw", disk.path, "2M")  # Nothing has it locked.
    rig.driver.plug(rig.id, disk)
    rig.see("data:2:0")


def test_a_connection_whose_end_is_not_yet_noticed_is_replaced(rig, monkeypatch):
    rig.boot(WATCHER)
    power = libvirt_connection.Connection.power

    def after_a_crash(connection):
        monkeypatch.setattr(libvirt_connection.Connection, "power", power)
        kill_libvirtd(rig.qemu.parent())
        return power(connection)

    monkeypatch.setattr(libvirt_connection.Connection, "power", after_a_crash)
    assert rig.power is Power.RUNNING


def test_libvirtd_runs_without_a_shell_and_is_replaced_each_time_that_it_dies(rig):
    rig.boot(WATCHER)
    sandbox = rig.qemu.parent()
    for _ in range(2):
        kill_libvirtd(sandbox)
        rig.reconnect()
        assert rig.power is Power.RUNNING
        assert sorted(each.name() for each in sandbox.children(True)) == [
            "libvirtd",
            "qemu-system-x86_64",
        ]
    left = sandbox.children(True)
    rig.driver.power_off(rig.id)
    until(lambda: not any(map(is_alive, left)), "the sandbox to end")


def test_a_guest_has_failed_if_its_libvirtd_cannot_be_started_again(rig):
    rig.boot(WATCHER)
    settings = rig.driver.files.directory(rig.id) / "libvirt/etc/libvirt/qemu.conf"
    settings.write_text('group = "absent"\n')
    kill_libvirtd(rig.qemu.parent())

    def has_failed():
        with suppress(DriverError):  # The new libvirtd listens before it gives up.
            return rig.power is Power.FAILED

    until(has_failed, "the guest to be given up")
    assert "Failed to parse group" in settings.parents[3].joinpath("libvirtd.log").read_text()


def test_a_libvirtd_that_format_1_started_is_left_to_its_shell(rig, monkeypatch):
    def start_in_a_loop(daemons, key, command, *arguments):
        if command[-1] == "libvirtd":
            command = [*command[:-1], "sh", "-c", "while :; do libvirtd; sleep 0.5; done"]
        start(daemons, key, command, *arguments)

    start = Daemons.start
    monkeypatch.setattr(Daemons, "start", start_in_a_loop)
    rig.boot(WATCHER)
    kill_libvirtd(sandbox := rig.qemu.parent())
    rig.reconnect()
    rig.driver.plug(rig.id, rig.disk("data", 4))
    rig.see("data:1:0")
    (libvirtd,) = (each for each in sandbox.children(True) if each.name() == "libvirtd")
    assert libvirtd.parent().name() == "sh"


def test_a_libvirtd_that_hangs_fails_the_call_and_is_replaced(rig, monkeypatch):
    rig.boot(WATCHER)
    (libvirtd,) = (each for each in rig.qemu.parent().children(True) if each.name() == "libvirtd")
    libvirtd.suspend()
    monkeypatch.setattr(libvirt_connection, "CALL_SECONDS", 1)
    with pytest.raises(DriverError, match="did not answer within 1 seconds"):
        rig.driver.pause(rig.id)
    monkeypatch.undo()
    assert rig.power is Power.RUNNING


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
