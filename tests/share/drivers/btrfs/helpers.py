"""Finding out whether a subvolume's quota has room."""

import errno
import os

from skerry.core.fields import GIB


def fits(path, gib):
    with path.open("wb") as file:
        try:
            os.posix_fallocate(file.fileno(), 0, int(gib * GIB))
        except OSError as error:
            if error.errno != errno.EDQUOT:
                raise
            path.unlink()
            return False
    return True


def write_file(path, gib):
    """Write beside the server, which is quicker than any client here."""
    block = os.urandom(2**20)
    with path.open("wb") as file:
        for _ in range(int(gib * 1024)):
            file.write(block)
        os.fsync(file.fileno())
