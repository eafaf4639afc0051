"""`skerry.testing`, whose clouds are forks of one process."""

import re
import sqlite3
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from skerry.cli.client import until
from skerry.core.errors import SkerryError
from skerry.testing import simulated_cloud
from skerry.volume.tables import SERVICE_PROJECT_ID

_ID_OR_HASH = re.compile(r"[0-9a-f]{32}|[0-9a-f]{8}-[0-9a-f-]{27}|\$argon2id[^']*", re.IGNORECASE)
_HOLD_A_CLOUD = """
import pathlib, sys
from skerry.testing import simulated_cloud
with simulated_cloud(pathlib.Path(sys.argv[1])):
    print(flush=True)
    input()
"""


def process_of(state_dir):
    return psutil.Process(int((state_dir / "lock").read_text().split()[0]))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def ids_and_secrets(state_dir):
    with closing(sqlite3.connect(state_dir / "skerry.db")) as database:
        text = "\n".join(database.iterdump())
    return set(_ID_OR_HASH.findall(text + (state_dir / "clouds.yaml").read_text()))


def test_two_clouds_share_their_imports_and_nothing_else(tmp_path):
    one, other = tmp_path / "one", tmp_path / "other"
    with simulated_cloud(one, ["profile=lab"]) as first, simulated_cloud(other) as second:
        processes = [process_of(one), process_of(other)]
        assert processes[0].ppid() == processes[1].ppid()
        assert "profile lab" in first.log.read_text()
        assert "profile single" in second.log.read_text()
        assert len(ids_and_secrets(one)) > 20
        assert ids_and_secrets(one) & ids_and_secrets(other) == {SERVICE_PROJECT_ID}  # A constant.
    until(lambda: all(map(has_ended, processes)), "both to end")


def test_a_cloud_gets_the_environment_and_the_directory_of_its_own_start(tmp_path, monkeypatch):
    with simulated_cloud(tmp_path / "first") as first:
        monkeypatch.setenv("COLOUR", "red")
        monkeypatch.chdir(tmp_path)
        with simulated_cloud(tmp_path / "second"):
            assert process_of(tmp_path / "second").environ()["COLOUR"] == "red"
            assert process_of(tmp_path / "second").cwd() == str(tmp_path)
        first.clear_faults()  # It has outlived its fork server.


def test_a_wrong_setting_is_named(tmp_path):
    refused = pytest.raises(SkerryError, match=r"did not start.*no setting 'colour'")
    with refused, simulated_cloud(tmp_path / "state", ["colour=red"]):
        pass


def test_a_cloud_and_its_fork_server_end_with_a_caller_that_is_killed(tmp_path):
    command = [sys.executable, "-c", _HOLD_A_CLOUD, tmp_path / "state"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as caller:
        caller.stdout.readline()
        processes = psutil.Process(caller.pid).children(recursive=True)
        assert len(processes) == 2
        caller.kill()
    until(lambda: all(map(has_ended, processes)), "both to end", timeout=30)
