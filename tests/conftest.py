"""The options, markers and fixtures that all tests share."""

import gc
import os
import shutil
import sys
from contextlib import contextmanager

import pytest

from skerry.cli import loading
from skerry.cli.demo.process import SkerryProcess
from skerry.host.machine import file_lock
from skerry.node import audit
from tests.support import compiled_sql, images, machine, postgresql, slow_calls
from tests.support.cloud import LocalCloud

_NEED_ROOT = {"real_cloud", "real_skerry", "guest_image", "debian_image", "machine"}
_SLOW = {"browser", "machine"}
_FILE_SERVER_PACKAGES = [
    *("nfs-kernel-server", "samba", "smbclient", "rsync", "krb5-user"),
    *("quota", "xfsprogs", "btrfs-progs", "acl", "attr"),
]
BOTH_DRIVERS = ["simulated", pytest.param("real", marks=pytest.mark.root)]


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the tests marked slow")
    parser.addoption("--extended", action="store_true", help="also run the tests marked extended")


def pytest_configure():
    compiled_sql.share()


@pytest.hookimpl(tryfirst=True)  # Before `-m root` selects.
def pytest_collection_modifyitems(config, items):
    for item in items:
        if _NEED_ROOT & set(item.fixturenames):
            item.add_marker(pytest.mark.root)
        if _SLOW & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)
        if item.get_closest_marker("root") and os.geteuid():
            item.add_marker(pytest.mark.skip(reason="the real drivers need root"))
    for option, marker in {"--full": "slow", "--extended": "extended"}.items():
        if not config.getoption(option):
            config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker(marker)])
            items[:] = [item for item in items if not item.get_closest_marker(marker)]
    # The longest go first, or one of them would end the run alone.
    items.sort(key=lambda item: "debian_image" not in item.fixturenames)


def pytest_collection_finish():
    gc.freeze()  # Or every full collection walks all the code that has been imported.


@pytest.fixture(autouse=True)
def slow_calls_report(tmp_path_factory, monkeypatch):
    """Fail a test in which Skerry makes a slow call where that holds up others."""
    report = tmp_path_factory.getbasetemp() / "slow-calls.txt"
    report.write_text("")
    slow_calls.watch()
    monkeypatch.setattr(slow_calls, "report", report)
    script = [sys.executable, "-P", slow_calls.__file__, str(report)]
    monkeypatch.setattr(SkerryProcess, "program", script)
    yield report
    if found := report.read_text():
        pytest.fail("\n\n".join(dict.fromkeys(found.split("\n\n"))), pytrace=False)


@pytest.fixture
def state_dir(tmp_path):
    """A state directory, of which nothing is left on the machine afterwards."""
    yield tmp_path / "state"
    if not os.geteuid():
        machine.sweep(tmp_path / "state")
    shutil.rmtree(tmp_path / "state", ignore_errors=True)


@pytest.fixture
def settings(request):
    """What `@pytest.mark.settings("KEY=VALUE", ...)` gives the test's cloud, as `--set` would."""
    return [each for mark in request.node.iter_markers("settings") for each in mark.args]


@pytest.fixture(scope="session")
def seeded(tmp_path_factory):
    """A new cloud's database and passwords, which are quicker to copy than to make."""
    cloud = LocalCloud(tmp_path_factory.mktemp("seeded"), simulate=True)
    cloud.start()
    cloud.close()
    return [*cloud.state.path.glob("skerry.db*"), cloud.state.clouds_yaml]


@pytest.fixture
def open_cloud(state_dir, settings, seeded):
    """Run a cloud with the profile lab, and audit it for leaks at the end."""

    @contextmanager
    def opened(*assignments, simulate):
        state_dir.mkdir()
        for file in seeded:
            shutil.copy(file, state_dir)
        cloud = LocalCloud(state_dir, [*settings, *assignments], simulate=simulate)
        try:
            cloud.start()
            yield cloud
            assert cloud.audit().findings == []
        finally:
            cloud.close()

    return opened


@pytest.fixture
def cloud(open_cloud):
    with open_cloud(simulate=True) as opened:
        yield opened


@pytest.fixture
def real_cloud(open_cloud):
    with open_cloud(simulate=False) as opened:
        yield opened


@pytest.fixture(params=BOTH_DRIVERS)
def drivers(request):
    return request.param


@pytest.fixture
def any_cloud(open_cloud, drivers):
    with open_cloud(simulate=drivers == "simulated") as opened:
        yield opened


@pytest.fixture(scope="session")
def postgresql_server():
    with postgresql.running() as server:
        yield server


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def cloud_on_each_database(request, open_cloud):
    database = []
    if request.param == "postgresql":
        database = [f"database={request.getfixturevalue('postgresql_server').new_database()}"]
    with open_cloud(*database, simulate=True) as opened:
        yield opened


@pytest.fixture
def start_skerry(state_dir, settings):
    """Start `skerry up` as a process, with the profile lab, and audit it at the end."""
    started = []

    def start(*arguments):
        assignments = [word for each in settings for word in ("--set", each)]
        started.append(SkerryProcess(state_dir, ["--profile", "lab", *assignments, *arguments]))
        started[-1].start()
        return started[-1]

    yield start
    try:
        for skerry in started[-1:]:
            with loading.opened(skerry.state, skerry.state.settings()) as cloud:
                cloud.cluster.refresh()
                assert audit.run(cloud).findings == []
    finally:
        for skerry in started:
            skerry.stop()


@pytest.fixture
def skerry(start_skerry):
    return start_skerry("--simulate")


@pytest.fixture
def real_skerry(start_skerry):
    return start_skerry()


@pytest.fixture(scope="session")
def guest_image(request):
    """The demo's guest. It is kept in .tools, as building it downloads a kernel."""
    return images.demo_guest(request.config.rootpath / ".tools")


@pytest.fixture
def debian_image(request, state_dir):
    """Build a likeness of Debian's cloud image with more packages. It is kept in .tools too."""
    tools = request.config.rootpath / ".tools"
    # One test at a time, since two guests with priority would starve every other test.
    with file_lock(tools / "debian.turn", 7200), machine.giving_guests_priority(state_dir):
        yield lambda name, *more: images.cloud_image(
            tools / f"{name}.qcow2", ["qemu-guest-agent", *more]
        )


@pytest.fixture
def cloud_image(debian_image):
    return debian_image("debian")


@pytest.fixture
def file_server_image(debian_image):
    return debian_image("debian-file-server", *_FILE_SERVER_PACKAGES)
