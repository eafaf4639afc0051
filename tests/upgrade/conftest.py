"""The fixture that gives the release's code."""

import pytest

from tests.upgrade.release import COMMIT, Release, is_in_history


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    if not is_in_history():
        pytest.skip(f"this clone does not have commit {COMMIT}")
    return Release(tmp_path_factory.mktemp("release"))
