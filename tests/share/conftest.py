"""Fixtures for hand-made file servers, and for clients that mount shares."""

from contextlib import ExitStack

import pytest

from tests.share import filer as hand_made
from tests.share import machine as other_machine
from tests.share.adoption import AdoptedFiler
from tests.share.file_clients import client_on_network


@pytest.fixture
def filer(request, state_dir, tmp_path):
    with hand_made.built(tmp_path / "office", alone=hasattr(request, "param")) as built:
        yield built


@pytest.fixture
def machine(state_dir):
    """It stops before the state directory is swept, which ends Skerry's connection to it."""
    with other_machine.running() as running:
        yield running


@pytest.fixture
def adopt(filer, real_cloud, add_client):
    """Return a function that starts the hand-made server, and manages it and the named exports."""
    return lambda *names, **how: AdoptedFiler(real_cloud, filer, add_client, names, **how)


@pytest.fixture
def add_client(real_cloud):
    """Put a client on a network, by default `public`, until the test ends."""
    with ExitStack() as stack:
        yield lambda *place: stack.enter_context(client_on_network(real_cloud, *place))
