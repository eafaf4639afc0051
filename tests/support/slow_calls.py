"""Catches a call that may be slow where it would hold up others: in a transaction, or on one of
the threads that all requests share. Every test runs under it.

As a script, it is `skerry` under the same watch: slow_calls.py REPORT ARGUMENT...
"""

import functools
import runpy
import socket
import ssl
import sys
import threading
import time
import traceback
from contextlib import contextmanager
from pathlib import Path

from skerry.compute.drivers.qemu import qmp
from skerry.core import waiting
from skerry.core.faults import Faults
from skerry.core.postgresql import Postgresql
from skerry.core.sqlite import Sqlite

_AUDITED = {"subprocess.Popen", "socket.connect", "socket.getaddrinfo", "socket.sendto"}
# Python raises no audit event for these. Simulated drivers pass through `apply_fault`.
_PATCHED = [
    (time, "sleep"),
    (socket.socket, "sendall"),
    (ssl.SSLSocket, "sendall"),
    (qmp, "_wait"),
    (waiting, "_pause"),
    (Faults, "apply_fault"),
]
_SHARED_THREADS = ("read_", "write_", "hash_")


class _Thread(threading.local):
    reading = writing = 0


_thread = _Thread()
report = None  # The file to which each call is added, with its stack.


@functools.cache
def watch():
    sys.addaudithook(lambda event, _: _notice(event) if event in _AUDITED else None)
    for owner, name in _PATCHED:
        setattr(owner, name, _noticed(getattr(owner, name), name))
    for store in (Sqlite, Postgresql):
        store.reading = _counted(store.reading, "reading")
        store.writing = _counted(store.writing, "writing")
    Postgresql.rehearsing = _counted(Postgresql.rehearsing, "writing")


def _place():
    thread = threading.current_thread()
    if _thread.writing:
        return "in a write transaction"
    if _thread.reading and thread is not threading.main_thread():  # A command has no one to stall.
        return "in a read transaction"
    return "on a request thread" if thread.name.startswith(_SHARED_THREADS) else None


def _notice(call):
    if not (report and (place := _place())):
        return
    stack = traceback.extract_stack()
    if any("/psycopg/" in frame.filename for frame in stack):  # That is the database itself.
        return
    own = [frame for frame in stack if "/src/skerry/" in frame.filename]
    with Path(report).open("a") as file:
        file.write(f"{call} {place}:\n{''.join(traceback.format_list(own))}\n")


def _noticed(function, name):
    @functools.wraps(function)
    def call(*args, **kwargs):
        _notice(name)
        return function(*args, **kwargs)

    return call


def _counted(begin, kind):
    @contextmanager
    def counted(*args):
        with begin(*args) as connection:
            setattr(_thread, kind, getattr(_thread, kind) + 1)
            try:
                yield connection
            finally:
                setattr(_thread, kind, getattr(_thread, kind) - 1)

    return counted


if __name__ == "__main__":
    report = sys.argv.pop(1)
    watch()
    runpy.run_module("skerry", run_name="__main__")
