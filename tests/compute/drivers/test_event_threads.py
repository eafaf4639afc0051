"""Each driver has one thread for all its guests, although a start asks all of them at once.

A connection that was made on a second event loop would never answer a command sent from the first.
"""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from skerry.compute.drivers.libvirt import connection
from skerry.compute.drivers.qemu.qmp import Monitor
from tests.support.forking import processes


def _use_from_two_threads(name, counted):
    if name == "qmp":
        owner, function, use = asyncio, "new_event_loop", lambda: Monitor("guest").close()
    else:
        import libvirt

        owner, function, use = libvirt, "virEventRegisterDefaultImpl", connection.bindings
    plainly, both = getattr(owner, function), threading.Barrier(2)

    def wait_for_a_rival():
        with suppress(threading.BrokenBarrierError):
            both.wait(0.3)
        return plainly()

    setattr(owner, function, wait_for_a_rival)
    with ThreadPoolExecutor(2) as threads:
        for each in [threads.submit(use), threads.submit(use)]:
            each.result()
    counted.put(sum(thread.name == name for thread in threading.enumerate()))


@pytest.mark.parametrize("name", ["qmp", "libvirt"])
def test_the_first_calls_share_one_thread(name):
    if name == "libvirt":
        pytest.importorskip("libvirt")
    child = processes.Process(target=_use_from_two_threads, args=(name, found := processes.Queue()))
    child.start()
    try:
        assert found.get(timeout=120) == 1
    finally:
        child.kill()
