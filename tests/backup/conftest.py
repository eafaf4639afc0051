"""Fixtures for repositories."""

import pytest

from skerry.host import programs
from tests.backup import places
from tests.share.conftest import add_client, machine

__all__ = ["add_client", "machine"]


@pytest.fixture(params=["installed", "newer"])
def each_restic(request, monkeypatch):
    if request.param == "newer":
        path = f"{places.newer('restic').parent}:{programs.SEARCH_PATH}"
        monkeypatch.setitem(programs.ENVIRONMENT, "PATH", path)


@pytest.fixture
def s3(tmp_path):
    with places.s3_server(tmp_path) as (_, settings):
        yield settings
