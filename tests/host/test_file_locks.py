"""Waiting for a file lock that another process or thread holds."""

import fcntl
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from skerry.core.errors import DriverError
from skerry.host.machine import file_lock


def test_a_lock_that_another_process_keeps_is_given_up_and_named(tmp_path):
    with (path := tmp_path / "lock").open("a") as other:
        fcntl.flock(other, fcntl.LOCK_EX)  # Each open file counts as another process.
        with pytest.raises(DriverError, match=f"0.1 seconds.*{path}"), file_lock(path, 0.1):
            pass
    with file_lock(path, 0), file_lock(path, 0):
        pass


def test_a_lock_that_another_thread_keeps_is_given_up(tmp_path):
    def take():
        with file_lock(tmp_path / "lock", 0.1):
            return threading.get_ident()

    with ThreadPoolExecutor(1) as thread:
        with file_lock(tmp_path / "lock", keep=lambda: False):
            with file_lock(tmp_path / "lock", keep=lambda: False):
                pass
            assert (tmp_path / "lock").exists()
            assert isinstance(thread.submit(take).exception(), DriverError)
        assert not (tmp_path / "lock").exists()
        assert thread.submit(take).result()
