"""Fixtures that pytest finds wherever Skerry is installed. The cloud is imported on first use."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from skerry.testing.cloud import SimulatedCloud


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "skerry(*settings): KEY=VALUE settings for skerry_cloud")


@pytest.fixture
def skerry_cloud(
    request: pytest.FixtureRequest,
    tmp_path_factory: pytest.TempPathFactory,
    monkeypatch: pytest.MonkeyPatch,
) -> Iterator["SimulatedCloud"]:
    """A new simulated cloud, which the OS_ variables name for as long as the test runs."""
    from skerry.testing.cloud import simulated_cloud

    marks = reversed(list(request.node.iter_markers("skerry")))  # So the test's own come last.
    settings = [each for mark in marks for each in mark.args]
    with simulated_cloud(tmp_path_factory.mktemp("skerry") / "state", settings) as cloud:
        _point_at(cloud, monkeypatch)
        yield cloud


@pytest.fixture
def shared_skerry_cloud(
    _session_skerry_cloud: "SimulatedCloud", monkeypatch: pytest.MonkeyPatch
) -> Iterator["SimulatedCloud"]:
    """The same, but started once. Resources stay from test to test, and faults do not."""
    _point_at(_session_skerry_cloud, monkeypatch)
    yield _session_skerry_cloud
    _session_skerry_cloud.clear_faults()


@pytest.fixture(scope="session")
def _session_skerry_cloud(tmp_path_factory: pytest.TempPathFactory) -> Iterator["SimulatedCloud"]:
    from skerry.testing.cloud import simulated_cloud

    with simulated_cloud(tmp_path_factory.mktemp("skerry") / "state") as cloud:
        yield cloud


def _point_at(cloud: "SimulatedCloud", monkeypatch: pytest.MonkeyPatch) -> None:
    for name in [name for name in os.environ if name.startswith("OS_")]:
        monkeypatch.delenv(name)  # They could lead a test to the developer's real cloud.
    for name, value in cloud.environment.items():
        monkeypatch.setenv(name, value)
