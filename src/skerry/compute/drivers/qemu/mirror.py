"""Copying a running guest's disk with one of QEMU's block jobs."""

from contextlib import suppress
from pathlib import Path

from skerry.compute.drivers.qemu.qmp import Monitor
from skerry.core.errors import DriverError
from skerry.core.fields import Json
from skerry.host import programs

SNAPSHOT = "mirror"  # A job has the name of the block node that it writes to.

# Without this, a guest that writes faster than the job copies could keep it from ever ending.
BLOCKING_WRITES = {"copy-mode": "write-blocking"}

_LIMITED_REQUEST_BYTES = 2**20


def start_snapshot(monitor: Monitor, node: str, target: Path) -> None:
    options = {"node-name": SNAPSHOT, "discard": "unmap", "detect-zeroes": "unmap"}
    with monitor.passing_file(target, "r+b") as filename:
        file = {"driver": "file", "filename": filename}
        monitor.execute("blockdev-add", {"driver": "qcow2", "file": file, **options})
    start(monitor, node, SNAPSHOT, BLOCKING_WRITES)


def start(monitor: Monitor, node: str, name: str, options: Json, speed: int = 0) -> None:
    """Start copying a disk to the block node `name`, at no more than `speed` bytes a second."""
    job = {"job-id": name, "device": node, "target": name, "sync": "full", "auto-dismiss": False}
    monitor.execute("blockdev-mirror", job | options | _rate_limit(monitor, node, speed))


def jobs(monitor: Monitor) -> dict[str, Json]:
    return {job["id"]: job for job in monitor.execute("query-jobs")}


def is_ready(monitor: Monitor, name: str) -> bool:
    return _status(monitor, name) == "ready"


def finish(monitor: Monitor, name: str) -> None:
    """Complete the copy. Cancelling a job that is ready makes QEMU flush the last writes."""
    _conclude(monitor, name, "block-job-cancel")
    monitor.execute("blockdev-del", {"node-name": name})


def pivot(monitor: Monitor, name: str) -> None:
    """Complete the copy, and put it in place of the node that the job's `replaces` names."""
    _conclude(monitor, name, "block-job-complete")


def drop(monitor: Monitor, name: str) -> None:
    dismiss(monitor, name)
    monitor.close_node(name)


def dismiss(monitor: Monitor, name: str) -> None:
    """A job that is ready may finish its writes: `job-cancel` during one can crash QEMU 7.2."""

    def is_dismissed() -> bool:
        for command, key in (("block-job-cancel", "device"), ("job-dismiss", "id")):
            with suppress(DriverError):  # Each is refused in some of the job's states.
                monitor.execute(command, {key: name})
        return name not in jobs(monitor)

    programs.wait_for(is_dismissed, "QEMU to stop copying a disk", 120)


def _conclude(monitor: Monitor, name: str, command: str) -> None:
    if is_ready(monitor, name):
        monitor.execute(command, {"device": name})
    programs.wait_for(lambda: _status(monitor, name) == "concluded", "the copy to be flushed", 3600)
    monitor.execute("job-dismiss", {"id": name})


def _rate_limit(monitor: Monitor, node: str, speed: int) -> Json:
    """Also limit the job to half of the disk's I/O limits, which it shares with the guest."""
    limits = monitor.execute("qom-get", {"path": f"/objects/{node}", "property": "limits"})
    rates = [
        max(1, limits[f"{unit}-{scope}"] * size // 2)
        for unit, size in (("bps", 1), ("iops", _LIMITED_REQUEST_BYTES))
        for scope in ("read", "total")
        if limits[f"{unit}-{scope}"]
    ]
    rates += [speed] if speed else []
    return {"speed": min(rates), "buf-size": _LIMITED_REQUEST_BYTES} if rates else {}


def _status(monitor: Monitor, name: str) -> str:
    job = jobs(monitor).get(name) or {"error": "the job is gone"}
    if "error" in job:
        raise DriverError(f"QEMU could not copy the disk: {job['error']}.")
    return str(job["status"])
