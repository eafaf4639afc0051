"""Simulation and the pytest fixtures, in a Python from which what only Linux has is hidden."""

import re
import shutil
import site
import subprocess
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def python(tmp_path):
    """Return a function that runs the changed Python, and returns what it printed."""
    venv.create(tmp_path / "venv", symlinks=True)
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    shutil.copy(ROOT / "tests/support/like_macos.py", packages)
    outer = site.getsitepackages()[0]
    start_up = f"import site; site.addsitedir({outer!r}); import like_macos\n"
    (packages / "like_macos.pth").write_text(start_up)

    def run(*arguments, status=0, cwd=tmp_path):
        command = [tmp_path / "venv/bin/python", *arguments]
        done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=540)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    assert "no attribute" in run("-c", "import socket; socket.TCP_KEEPIDLE", status=1)
    return run


@pytest.mark.slow
def test_the_simulated_demo_runs(python, tmp_path):
    told = python("-m", "skerry", "demo", "--simulate", "--state-dir", tmp_path / "tour")
    assert "Findings: none." in told
    assert "The tour took" in told


@pytest.mark.slow
def test_the_shipped_fixtures_work(python, tmp_path):
    shutil.copy(ROOT / "examples/test_client.py", tmp_path)
    assert "3 passed" in python("-m", "pytest", "test_client.py", f"--basetemp={tmp_path}/run")


@pytest.mark.extended
def test_every_simulated_operation_works(python, tmp_path):
    test = "tests/test_operations.py::test_each_step_can_run_twice"
    assert " passed" in python("-m", "pytest", test, f"--basetemp={tmp_path}/run", cwd=ROOT)


def test_a_file_is_copied_without_gnu_cp(python, tmp_path):
    (tmp_path / "source").write_text("content")
    python("-c", "from skerry.host.reflinks import *; copy_sparsely(Path('source'), Path('copy'))")
    assert (tmp_path / "copy").read_text() == "content"


def test_the_real_drivers_are_refused(python, tmp_path):
    told = python("-m", "skerry", "up", "--state-dir", tmp_path / "state", status=1)
    assert told == "skerry: The real drivers need Linux. On this system, pass --simulate.\n"


@pytest.mark.parametrize("script", ["common.sh", "setup", "start"])
def test_the_scripts_avoid_what_bash_3_and_the_tools_of_bsd_lack(script):
    code = re.sub(r"(?m)(^|\s)#.*", "", (ROOT / "scripts" / script).read_text())
    newer_bash = r"(declare|local) -[Agn]|mapfile|readarray|set -\w*u|\$\{\w+[,^@]|\[-1\]|&>>|\|&"
    gnu_tools = r"realpath|readlink -|sha256sum|sed -[ir]|\\[?+]"
    assert not re.search(f"{newer_bash}|{gnu_tools}", code)
