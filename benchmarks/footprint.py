"""What processes use of the machine."""

import time
from collections.abc import Iterable
from contextlib import suppress

import psutil

_SETTLE_SECONDS = 2  # For the work that follows a start or a request.


def family(pids: Iterable[int]) -> list[psutil.Process]:
    """Return these processes and their descendants."""
    found = []
    for pid in pids:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            found += [process, *process.children(recursive=True)]
    return found


def memory_mib(processes: Iterable[psutil.Process]) -> float:
    """PSS, which divides a shared page among those that map it."""
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total / 2**20


def idle(pids: Iterable[int], seconds: float) -> dict[str, float]:
    time.sleep(_SETTLE_SECONDS)
    processes = family(pids)
    before, began = _cpu_seconds(processes), time.monotonic()
    time.sleep(seconds)
    spent = sum(now - before[pid] for pid, now in _cpu_seconds(processes).items())
    return {
        "cores": spent / (time.monotonic() - began),
        "memory_mib": memory_mib(processes),
        "processes": len(processes),
    }


def _cpu_seconds(processes: Iterable[psutil.Process]) -> dict[int, float]:
    spent = {}
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            used = process.cpu_times()
            spent[process.pid] = used.user + used.system + used.children_user + used.children_system
    return spent
