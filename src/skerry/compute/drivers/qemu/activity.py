"""Measuring a guest through its monitor and its process."""

import re
import time

import psutil

from skerry.compute.drivers.protocol import Activity, DiskActivity
from skerry.compute.drivers.qemu.qmp import Monitor
from skerry.core.errors import DriverError
from skerry.core.fields import Json

_DISK = re.compile(r"\bdisk(\d+)\b")  # In a device's id or path.


def measure(monitor: Monitor, process: psutil.Process) -> Activity:
    cpus, blocks = monitor.execute("query-cpus-fast"), monitor.execute("query-blockstats")
    try:
        times = {each.id: each.user_time + each.system_time for each in process.threads()}
        started, resident = process.create_time(), process.memory_info().rss
    except psutil.NoSuchProcess:
        raise DriverError("The guest's process has ended.") from None
    disks = (
        _disk(int(named[1]), block["stats"])
        for block in blocks
        if (named := _DISK.search(block.get("qdev", "")))
    )
    return Activity(
        int(time.time() - started),
        [int(times.get(cpu["thread-id"], 0) * 1e9) for cpu in cpus],
        resident // 2**20,
        sorted(disks),
    )


def _disk(slot: int, stats: Json) -> DiskActivity:
    counts = (stats[key] for key in ("rd_bytes", "rd_operations", "wr_bytes", "wr_operations"))
    errors = sum(stats[f"failed_{kind}_operations"] for kind in ("rd", "wr", "flush"))
    return DiskActivity(slot, *counts)._replace(errors_count=errors)
