"""Giving a sandboxed process another root directory."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from skerry.core.errors import DriverError
from skerry.host import mounts

pytestmark = pytest.mark.root

# It makes a directory the root of its own mount namespace, as virtiofsd does.
_SANDBOXED = """
import ctypes, os, sys
libc, root = ctypes.CDLL(None), os.fsencode(sys.argv[1])
assert libc.mount(root, root, None, 0x1000, None) == 0
os.chdir(root)
assert libc.pivot_root(b".", b".") == 0 and libc.umount2(b".", 2) == 0
print(flush=True)
sys.stdin.read()
"""


@contextmanager
def sandboxed(root):
    command = ["unshare", "--mount", sys.executable, "-c", _SANDBOXED, root]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"\n"
        yield process.pid


def test_only_an_empty_root_is_replaced(tmp_path):
    empty, first, second = directories = [tmp_path / name for name in ("empty", "first", "second")]
    for each in directories:
        each.mkdir()
    (first / "file").write_text("first")
    with sandboxed(empty) as pid:
        for _ in range(2):
            mounts.replace_root(pid, first)
        with pytest.raises(DriverError, match="not empty"):
            mounts.replace_root(pid, second)
        assert Path(f"/proc/{pid}/root/file").read_text() == "first"
