import pytest

from tests.network.hosts import hosts_of, private_machine


@pytest.fixture
def machine():
    """A network namespace of the test's own. Name it before the cloud, which then runs in it."""
    with private_machine():
        yield


@pytest.fixture
def host(machine, real_cloud):
    with hosts_of(real_cloud) as add:
        yield add


@pytest.fixture
def demo(host, real_cloud):
    return real_cloud.demo
