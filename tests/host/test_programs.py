import pytest

from skerry.core.errors import DriverError
from skerry.host import programs
from skerry.host.machine import Machine


def test_a_program_that_hangs_is_ended():
    with pytest.raises(DriverError, match=r"sleep did not finish within 0\.05 seconds"):
        programs.run("sleep", "60", timeout=0.05)
    with pytest.raises(DriverError, match="sleep did not finish"):
        list(programs.output_of("sleep", "60", timeout=0.05))
    with pytest.raises(DriverError, match="sleep did not finish"):
        programs.feed([bytes(2**20)], "sleep", "60", timeout=0.05)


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
