"""Overwriting a file at random, beside its server and at full speed, as no client here could."""

import os
import random
from concurrent.futures import ThreadPoolExecutor

_THREADS = 4


def overwrite(file, mib, *kibs):
    """Write that much in all, in blocks of these sizes. It raises if a write fails."""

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
