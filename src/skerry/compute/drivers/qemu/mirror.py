"""Copying a running guest's disk with one of QEMU's block jobs."""

from contextlib import suppress
from pathlib import Path

from skerry.compute.drivers.qemu.qmp import Monitor
from skerry.core.errors import DriverError
from skerry.core.fields import Json
from skerry.host import programs

_NAME = "mirror"  # The name of the job, and of the block node that it writes to.
_LIMITED_REQUEST_BYTES = 2**20


def start(monitor: Monitor, node: str, target: Path) -> None:
    options = {"node-name": _NAME, "discard": "unmap", "detect-zeroes": "unmap"}
    with monitor.passing_file(target, "r+b") as filename:
        file = {"driver": "file", "filename": filename}
        monitor.execute("blockdev-add", {"driver": "qcow2", "file": file, **options})
    job = {"job-id": _NAME, "device": node, "target": _NAME, "sync": "full", "auto-dismiss": False}
    # Otherwise a guest that writes faster than the job copies could keep it from ever ending.
    monitor.execute(
        "blockdev-mirror", job | {"copy-mode": "write-blocking"} | _rate_limit(monitor, node)
    )


def is_ready(monitor: Monitor) -> bool:
    return _status(monitor) == "ready"


def finish(monitor: Monitor) -> None:
    """Complete the copy. Cancelling a job that is ready makes QEMU flush the last writes."""
    monitor.execute("block-job-cancel", {"device": _NAME})
    programs.wait_for(lambda: _status(monitor) == "concluded", "the copy to be flushed", 3600)
    monitor.execute("job-dismiss", {"id": _NAME})
    monitor.execute("blockdev-del", {"node-name": _NAME})


def drop(monitor: Monitor) -> None:
    """A job that is ready may finish its writes: `job-cancel` during one can crash QEMU 7.2."""

    def is_dismissed() -> bool:
        for command, key in (("block-job-cancel", "device"), ("job-dismiss", "id")):
            with suppress(DriverError):  # Each is refused in some of the job's states.
                monitor.execute(command, {key: _NAME})
        return _job(monitor) is None

    programs.wait_for(is_dismissed, "QEMU to stop copying a disk")
    monitor.close_node(_NAME)


def _rate_limit(monitor: Monitor, node: str) -> Json:
    """Limit the job to half of the disk's I/O limits, which it shares with the guest."""
    limits = monitor.execute("qom-get", {"path": f"/objects/{node}", "property": "limits"})
    rates = [
        limits[f"{unit}-{scope}"] * size
        for unit, size in (("bps", 1), ("iops", _LIMITED_REQUEST_BYTES))
        for scope in ("read", "total")
        if limits[f"{unit}-{scope}"]
    ]
    return {"speed": max(1, min(rates) // 2), "buf-size": _LIMITED_REQUEST_BYTES} if rates else {}


def _status(monitor: Monitor) -> str:
    job = _job(monitor) or {"error": "the job is gone"}
    if "error" in job:
        raise DriverError(f"QEMU could not copy the disk: {job['error']}.")
    return str(job["status"])


def _job(monitor: Monitor) -> Json | None:
    return next((job for job in monitor.execute("query-jobs") if job["id"] == _NAME), None)
