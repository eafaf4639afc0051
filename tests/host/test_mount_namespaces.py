"""Changing the mounts of a sandboxed process."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from skerry.core.errors import DriverError
from skerry.host import mount_namespaces, mounts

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
            mount_namespaces.replace_root(pid, first)
        with pytest.raises(DriverError, match="not empty"):
            mount_namespaces.replace_root(pid, second)
        assert Path(f"/proc/{pid}/root/file").read_text() == "first"


def test_a_mount_comes_and_goes_and_this_process_stays_as_it_was(tmp_path):
    def own():
        return Path.cwd(), Path("/").stat().st_ino, Path("/proc/thread-self/ns/mnt").readlink()

    (root := tmp_path / "root").mkdir()
    (source := tmp_path / "source").mkdir()
    (source / "file").write_text("shown")
    with sandboxed(root) as pid:
        before, seen = own(), Path(f"/proc/{pid}/root")
        mounts.inject(pid, source, Path("/a/directory"))
        mounts.inject(pid, source / "file", Path("/a/file"))
        assert [(seen / x).read_text() for x in ("a/directory/file", "a/file")] == ["shown"] * 2
        assert not mounts.below(root)
        with pytest.raises(DriverError, match=r"Could not mount absent .*No such file"):
            mounts.inject(pid, tmp_path / "absent", Path("/b"))
        mounts.remove_injected(pid, Path("/a/directory"))
        assert [each.name for each in root.rglob("*")] == ["a", "file"]
        assert own() == before
        mounts.remove_injected(pid, Path("/"))
        assert (seen / "a/file").read_text() == "shown"
