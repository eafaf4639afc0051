"""Both ends of a live migration under the QEMU driver.

Local disks are mirrored to an NBD server in the destination's QEMU. Then the memory follows, and
QEMU pauses the guest for the last of it. The mirrors are completed in that pause.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress

from skerry.compute.drivers.common import channels
from skerry.compute.drivers.common.base import disk_name
from skerry.compute.drivers.live_migration import DOWNTIME_MILLISECONDS, Amount, Progress, Transfer
from skerry.compute.drivers.qemu import mirror
from skerry.compute.drivers.qemu.qmp import Monitor
from skerry.core.errors import DriverError
from skerry.host import programs

UNLIMITED = 2**40  # Bytes a second.

_CAPABILITIES = ("return-path", "auto-converge", "pause-before-switchover", "late-block-activate")
_ENDS = (None, "completed", "failed", "cancelled")
_COPY = "outgoing-"  # The name of the disk that is copied follows.
_POLL_SECONDS = 0.02
_DISKS, _MEMORY = str(channels.path_of("disks")), f"unix:{channels.path_of('memory')}"


def listen(monitor: Monitor, slots: Sequence[int]) -> None:
    # Its disks stay unlocked until it runs, so the source can take them back after a failure.
    set_capabilities(monitor, "return-path", "late-block-activate")
    monitor.execute("nbd-server-start", {"addr": {"type": "unix", "data": {"path": _DISKS}}})
    for name in map(disk_name, slots):
        export = {"type": "nbd", "id": name, "node-name": name, "writable": True}
        monitor.execute("block-export-add", export)
    monitor.execute("migrate-incoming", {"uri": _MEMORY})


def stop_listening(monitor: Monitor) -> bool:
    """If all of the guest has arrived, close the NBD server and return true."""
    try:
        if not monitor.status or status(monitor) != "completed":
            return False
    except DriverError:  # QEMU exits when it cannot load what it was sent.
        return False
    with suppress(DriverError):  # It has been stopped already.
        monitor.execute("nbd-server-stop")
    return True


def send(monitor: Monitor, transfer: Transfer) -> None:
    speed = transfer.mib_per_second * 2**20
    copies = {f"{_COPY}{disk_name(slot)}": disk_name(slot) for slot in transfer.slots}

    def wait_until(condition: Callable[[], bool]) -> None:
        while not condition():
            transfer.watch(_progress(monitor))
            monitor.wait_until(lambda: not monitor.status, _POLL_SECONDS)

    def are_disks_copied() -> bool:
        ready = [mirror.is_ready(monitor, name) for name in copies]  # Each raises if it has failed.
        return all(ready)

    make_sendable(monitor)
    set_capabilities(monitor, "return-path", "auto-converge", "pause-before-switchover")
    limits = {"max-bandwidth": speed or UNLIMITED, "downtime-limit": DOWNTIME_MILLISECONDS}
    monitor.execute("migrate-set-parameters", limits)
    for name, node in copies.items():
        export = {"driver": "nbd", "server": {"type": "unix", "path": _DISKS}, "export": node}
        monitor.execute("blockdev-add", export | {"node-name": name, "discard": "unmap"})
        mirror.start(monitor, node, name, {}, speed)
    wait_until(are_disks_copied)
    monitor.execute("migrate", {"uri": _MEMORY})
    wait_until(lambda: _has_reached(monitor, "pre-switchover"))
    wait_until(are_disks_copied)
    for name in copies:
        mirror.finish(monitor, name)
    transfer.before_switch()
    monitor.execute("migrate-continue", {"state": "pre-switchover"})
    wait_until(lambda: _has_reached(monitor, "completed"))


def cancel(monitor: Monitor) -> None:
    monitor.execute("migrate_cancel")
    await_end(monitor)
    for name in monitor.block_nodes():
        if name.startswith(_COPY):
            mirror.drop(monitor, name)


def has_left(monitor: Monitor) -> bool:
    if not monitor.status or status(monitor) != "completed":
        return False
    return _settled_state(monitor) == "postmigrate"


def make_sendable(monitor: Monitor) -> None:
    """Once a guest has been sent, even in vain, QEMU refuses to send it until it has run again."""
    if _settled_state(monitor) == "postmigrate":
        monitor.execute_together(("cont", {}), ("stop", {}), ("query-status", {}))


def set_capabilities(monitor: Monitor, *wanted: str) -> None:
    """Switch these on, and the others off. QEMU keeps them from one migration to the next."""
    states = [{"capability": name, "state": name in wanted} for name in _CAPABILITIES]
    monitor.execute("migrate-set-capabilities", {"capabilities": states})


def status(monitor: Monitor) -> str | None:
    return monitor.execute("query-migrate").get("status")  # type: ignore[no-any-return]


def await_end(monitor: Monitor) -> str | None:
    programs.wait_for(lambda: status(monitor) in _ENDS, "QEMU to send the guest's memory", 3600)
    _settled_state(monitor)
    return status(monitor)


def failure(monitor: Monitor) -> str:
    return str(monitor.execute("query-migrate").get("error-desc", "it gave no reason"))


def _has_reached(monitor: Monitor, wanted: str) -> bool:
    if (found := status(monitor)) in ("failed", "cancelled"):
        raise DriverError(f"QEMU could not send the guest's memory: {failure(monitor)}.")
    return found == wanted


def _settled_state(monitor: Monitor) -> str | None:
    """Return the run state. It changes a moment after a migration has ended, with no event."""
    programs.wait_for(
        lambda: monitor.execute("query-status")["status"] != "finish-migrate", "QEMU's run state"
    )
    return monitor.status


def _progress(monitor: Monitor) -> Progress:
    report = monitor.execute("query-migrate")
    ram = report.get("ram") if report.get("status") not in _ENDS else None
    copies = [job for name, job in mirror.jobs(monitor).items() if name.startswith(_COPY)]
    total, done = (sum(job[f"{part}-progress"] for job in copies) for part in ("total", "current"))
    memory = Amount(ram["total"], ram["transferred"], ram["remaining"]) if ram else Amount()
    return Progress(memory, Amount(total, done, total - done))
