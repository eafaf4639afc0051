"""Stops the iSCSI and NBD daemons that a test has left running."""

import pytest

from skerry.host.machine import Machine


@pytest.fixture(autouse=True)
def _kill_targets(state_dir):
    """Kill them at once, since the general clean-up would wait for tgtd, which ignores SIGTERM."""
    yield
    for processes in Machine(state_dir).daemons("targets").running().values():
        for process in processes:
            process.kill()
