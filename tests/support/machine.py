"""What tests of the real drivers do to the machine: clearing up, and sharing its processors."""

import os
import shutil
import threading
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path

import psutil

from skerry.cli.client import until
from skerry.cli.demo.tour import leftovers
from skerry.host import daemons, mounts, namespaces, programs
from skerry.host.machine import Machine


def sweep(state_dir):
    """Take away a cloud's processes, namespaces and mounts, as a reboot would."""
    machine = Machine(state_dir)
    for name in namespaces.names(machine.tag):
        namespaces.delete(name)
    daemons.terminate(each for group in machine.daemons().running().values() for each in group)
    mounts.unmount_below(state_dir)
    until(lambda: not leftovers(state_dir), "the machine to be clean", timeout=60)


@contextmanager
def small_disk(point, mib):
    """Mount a new ext4 that keeps no blocks for root, so that it is full when it says so."""
    image = point.with_name(f"{point.name}.img")
    try:
        programs.run("mkfs.ext4", "-q", "-m", "0", "-b", "4096", image, f"{mib}M")
        mounts.mount(image, point, "--options", "loop")
        yield point
    finally:
        mounts.unmount_below(point)
        image.unlink(missing_ok=True)


def fill(directory, leave_mib=0):
    """Take the rest of a `small_disk`, at once. Return the file to remove afterwards."""
    with (filler := directory / "filler").open("ab") as file:
        size = shutil.disk_usage(directory).free - (leave_mib << 20) if leave_mib else 1 << 40
        with suppress(OSError):
            os.posix_fallocate(file.fileno(), file.tell(), size)
    return filler


@contextmanager
def giving_guests_priority(state_dir):
    """An emulated guest that shares its processor runs into systemd's timeouts while it boots."""
    done = threading.Event()

    def watch():
        while not done.wait(3):
            for process in chain(*Machine(state_dir).daemons().running().values()):
                with suppress(psutil.Error, OSError):
                    for each in (process, *process.children()):  # libvirt's has no daemon's mark.
                        if each.name().startswith("qemu-system"):
                            _give_priority(each)

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


def _give_priority(process):
    for thread in process.threads():
        os.setpriority(os.PRIO_PROCESS, thread.id, -15)
    # Where the kernel divides time between sessions, only this counts.
    Path(f"/proc/{process.pid}/autogroup").write_text("-15")
