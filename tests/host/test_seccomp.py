import subprocess

import pytest

from skerry.core.fields import GIB
from skerry.host import daemons, programs
from skerry.share.drivers.btrfs.sizes import statfs

pytestmark = pytest.mark.root


def test_a_call_that_is_not_answered_is_the_kernels(tmp_path):
    df = ("df", f"--block-size={GIB}", "--output=size", tmp_path)
    assert programs.run(*daemons.own_program(statfs.__name__), tmp_path, *df) == programs.run(*df)


def test_where_the_kernel_refuses_the_program_runs_unsupervised(tmp_path):
    """It refuses a second supervisor, as it does in a container that has one."""
    supervisor = [*daemons.own_program(statfs.__name__), tmp_path]
    command = [*supervisor, *supervisor, "sh", "-c", "stat -f / >/dev/null && exit 7"]
    ended = subprocess.run(command, capture_output=True, text=True, check=False, timeout=60)
    assert ended.returncode == 7
    assert "nothing is supervised" in ended.stderr
