"""Running programs, including those that hang or fail."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from skerry.cli.client import until
from skerry.core.errors import DriverError
from skerry.host import daemons, programs
from skerry.host.machine import Machine
from tests.support.machine import small_disk


def test_a_program_that_hangs_is_ended():
    with pytest.raises(DriverError, match=r"sleep did not finish within 0\.05 seconds"):
        programs.run("sleep", "60", timeout=0.05)
    with pytest.raises(DriverError, match="sleep did not finish"):
        list(programs.output_of("sleep", "60", timeout=0.05))
    with pytest.raises(DriverError, match="sleep did not finish"):
        programs.feed([bytes(2**20)], "sleep", "60", timeout=0.05)


WAYS_TO_RUN = {
    "run": programs.run,
    "output_of": lambda *command, timeout: list(programs.output_of(*command, timeout=timeout)),
    "feed": lambda *command, timeout: programs.feed([bytes(2**20)], *command, timeout=timeout),
}


@pytest.mark.parametrize("way", WAYS_TO_RUN)
def test_the_children_of_a_program_that_hangs_are_ended_too(tmp_path, way):
    with pytest.raises(DriverError, match="sh did not finish"):
        WAYS_TO_RUN[way]("sh", "-c", 'sleep 600 & echo $! >"$0"; wait', tmp_path / "id", timeout=2)
    with suppress(psutil.NoSuchProcess):
        child = psutil.Process(int((tmp_path / "id").read_text()))
        until(lambda: not daemons.is_alive(child), "the child to end")


@pytest.mark.root
@pytest.mark.parametrize("way", WAYS_TO_RUN)
def test_a_program_that_cannot_be_killed_is_not_waited_for(tmp_path, way, monkeypatch):
    monkeypatch.setattr(programs, "_DYING_SECONDS", 0.1)
    with small_disk(disk := tmp_path / "disk", 16), ThreadPoolExecutor(1) as thread:
        programs.run("fsfreeze", "--freeze", disk)
        try:
            call = thread.submit(WAYS_TO_RUN[way], "touch", disk / "file", timeout=1)
            assert "touch did not finish" in str(call.exception(timeout=30))
        finally:
            programs.run("fsfreeze", "--unfreeze", disk)


def test_a_failure_tells_what_the_program_said():
    with pytest.raises(DriverError, match=r"cat failed: .*absent; true.*No such file"):
        programs.run("cat", "/absent; true")


def test_a_daemon_is_found_again_by_its_own_cloud_only(tmp_path):
    mine, theirs = Machine(tmp_path / "a"), Machine(tmp_path / "b")
    mine.daemons("clocks").start("one", ["sleep", "60"], tmp_path / "sleep.log", lambda: True)
    try:
        assert mine.daemons("clocks").is_running("one")
        assert not theirs.daemons().running()
    finally:
        mine.daemons("clocks").stop("one")
    assert not mine.daemons().running()


def test_a_daemon_that_cannot_start_says_why(tmp_path):
    with pytest.raises(DriverError, match=r"cat did not start: .*No such file"):
        Machine(tmp_path).daemons().start("x", ["cat", "/absent"], tmp_path / "cat.log", bool)
