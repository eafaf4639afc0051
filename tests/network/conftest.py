"""Fixtures for the tests of the real network driver."""

from contextlib import ExitStack

import pytest

from tests.network import guests
from tests.network.hosts import hosts_of, private_machine


@pytest.fixture
def machine():
    """A network namespace of the test's own. Name it before the cloud, which then runs in it."""
    with private_machine():
        yield


@pytest.fixture
def stack():
    with ExitStack() as opened:
        yield opened


@pytest.fixture
def guest(machine, monkeypatch, request):
    """Add a server whose guest is a namespace. Name this fixture before the cloud."""
    guests.simulate_hypervisors(monkeypatch)
    cloud = request.getfixturevalue("real_cloud")
    with ExitStack() as opened:
        yield lambda *where, **fields: guests.Guest.boot(opened, cloud, *where, **fields)


@pytest.fixture
def host(machine, real_cloud):
    with hosts_of(real_cloud) as add:
        yield add


@pytest.fixture
def demo(host, real_cloud):
    return real_cloud.demo
