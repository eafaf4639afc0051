"""Fixtures for the tests that run real directory servers."""

import logging
import subprocess
import threading

import pytest

from tests.network.factories import make_subnet
from tests.share import directories


@pytest.fixture
def subnet(real_cloud):
    return make_subnet(real_cloud.demo)


@pytest.fixture
def secrets_are_kept(real_cloud, caplog, monkeypatch):
    """Fail if the services' password reaches a command line of Skerry's, a log or a message."""
    start, commands = subprocess.Popen.__init__, []

    def noting(child, command, *arguments, **options):
        if threading.current_thread() is not threading.main_thread():  # That one is the test's.
            commands.append(command)
        start(child, command, *arguments, **options)

    monkeypatch.setattr(subprocess.Popen, "__init__", noting)
    caplog.set_level(logging.DEBUG, "skerry")
    yield
    logs = [path.read_text(errors="replace") for path in real_cloud.state.path.rglob("*.log")]
    logged = [record.getMessage() for record in caplog.get_records("call")]
    messages = real_cloud.admin.get("/skerry/v1/messages", all_tenants=1)
    assert commands
    assert directories.ADMIN_PASSWORD not in str([commands, logs, logged, messages])
