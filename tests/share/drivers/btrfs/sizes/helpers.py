"""Using a share as a database would, and looking at its size."""

import os
import random
import re
from concurrent.futures import ThreadPoolExecutor

from skerry.cli.client import until
from skerry.host import programs
from tests.share.drivers.btrfs.helpers import fits
from tests.share.file_clients import nfs_url, smbclient

_MIB = 2**20
_THREADS = 4


def overwrite(file, mib, *kibs):
    """Write blocks of these sizes at random, beside the server and so faster than any client."""

    def write(seed):
        chance, amount = random.Random(seed), (mib << 20) // _THREADS
        data = memoryview(chance.randbytes(max(kibs) << 10))
        while amount > 0:
            length = chance.choice(kibs) << 10
            offset = chance.randrange(0, size - length, length)
            assert os.pwrite(opened.fileno(), data[:length], offset) == length
            amount -= length
        os.fsync(opened.fileno())

    size = file.stat().st_size
    with file.open("r+b") as opened, ThreadPoolExecutor(_THREADS) as threads:
        list(threads.map(write, [random.getrandbits(32) for _ in range(_THREADS)]))


def df(host, export, login=None):
    """Return the size and the use that a client is told, in MiB."""
    if export.startswith("\\"):
        printed = programs.run(*host.enter, *smbclient(export, login), "--command", "ls")
        blocks, block, free = re.search(r"(\d+) blocks of size (\d+)\. (\d+)", printed).groups()
        total, free = int(blocks) * int(block), int(free) * int(block)
    else:
        printed = programs.run(*host.enter, "nfs-ls", "--summary", nfs_url(export, ""))
        free, total = map(int, re.search(r"(\d+) of +(\d+) bytes free", printed).groups())
    return total // _MIB, (total - free) // _MIB


def takes(top, mib):
    """Return whether a share takes a new file, which is removed again."""
    try:
        return fits(top / "more", mib / 1024)
    finally:
        (top / "more").unlink(missing_ok=True)


def settles_at_its_size(top):
    """Wait until a share that holds 95% of 1 GiB has room for just the rest."""
    until(lambda: not takes(top, 55) and takes(top, 40), "the limit to settle", timeout=30)
