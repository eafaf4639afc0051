"""A `linux` back end with one machine: the driver alone, or in a cloud."""

import pytest

from skerry.host import ssh
from skerry.node import configuration
from skerry.node.backends import Backends
from skerry.share.drivers.linux import servers
from tests.share.drivers.linux.helpers import DrivenMachine, Office


@pytest.fixture
def open_driver(machine, state_dir):
    def opened(*options, backend="office"):
        own = [f"share.backends.office.driver_options.{each}" for each in options]
        given = [*machine.settings(servers=False), *own]
        named = [each.replace("office", backend, 1) for each in given]
        settings = configuration.load(None, named, {}, {})
        return DrivenMachine(Backends(state_dir, settings).shares[-1].usable())

    return opened


@pytest.fixture
def driven(open_driver):
    return open_driver()


@pytest.fixture
def office(machine, open_cloud, monkeypatch):
    monkeypatch.setattr(ssh, "_RETRY_SECONDS", 0)
    monkeypatch.setattr(servers, "_POLL_SECONDS", 0)
    with open_cloud(*machine.settings(servers=True), simulate=False) as cloud:
        yield Office(cloud)
