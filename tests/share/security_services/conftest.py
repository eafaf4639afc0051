"""Fixtures for a tenant's network with a directory server on it."""

import pytest

from tests.network.factories import make_subnet
from tests.share import directories


@pytest.fixture
def subnet(real_cloud):
    return make_subnet(real_cloud.demo)


@pytest.fixture
def controller(real_cloud, subnet, tmp_path):
    kind = directories.DomainController
    with directories.serving(kind, tmp_path / "dc", real_cloud, subnet) as server:
        yield server


@pytest.fixture
def directory(real_cloud, subnet, tmp_path):
    kind = directories.UnixDirectory
    with directories.serving(kind, tmp_path / "ldap", real_cloud, subnet) as server:
        yield server
