"""Changing one export of many, over Ganesha's D-Bus."""

from types import SimpleNamespace

import pytest

from skerry.cli.client import until
from skerry.core.errors import DriverError
from skerry.host import daemons
from skerry.share.drivers.btrfs.nfs import dbus
from skerry.share.drivers.btrfs.nfs.syntax import Block
from tests.share.factories import allow, deny, export_of, make_share
from tests.share.file_clients import server_processes


def test_exports_change_without_a_reload(real_cloud, add_client):
    user, host = real_cloud.demo, add_client()
    make_share(user)
    export = export_of(user, share := make_share(user))
    allow(user, share, host.ip)
    assert host.access(export) == "rw"
    user.remove(share)
    assert host.access(export) is None
    (log,) = real_cloud.state.path.glob("shares/*/servers/*/nfs/ganesha.log")
    assert "SIGHUP" not in log.read_text()


def test_rules_hold_after_the_bus_has_died(real_cloud, add_client):
    user, host = real_cloud.demo, add_client()
    export = export_of(user, share := make_share(user))
    rule = allow(user, share, host.ip)
    (bus,) = server_processes(real_cloud, "dbus-daemon")
    daemons.terminate([bus])
    real_cloud.run_periodic()
    assert host.access(export) == "rw"
    deny(user, share, rule)
    assert host.access(export) is None


@pytest.fixture
def manager(real_cloud):
    """The export manager of a Ganesha that serves one share, with the export id 1."""
    make_share(real_cloud.demo)
    (directory,) = real_cloud.state.path.glob("shares/*/servers/*")
    return dbus.ExportManager(SimpleNamespace(directory=directory))


def test_a_change_that_ganesha_refuses_gives_its_reason(manager):
    assert (manager.serves(1), manager.serves(2)) == (True, False)
    with pytest.raises(DriverError, match="Export id not found"):
        manager.remove(2)
    with pytest.raises(DriverError, match="missing mandatory param"):
        manager.put(2, Block("EXPORT", {"Export_Id": "2"}), is_new=True)
    assert manager.serves(2) is False


@pytest.mark.parametrize("program", ["dbus-daemon", "ganesha.nfsd"])
def test_a_call_to_a_process_that_hangs_times_out(real_cloud, manager, monkeypatch, program):
    (process,) = server_processes(real_cloud, program)
    with monkeypatch.context() as patch:
        patch.setattr(dbus, "_ANSWER_SECONDS", 0.5)
        process.suspend()
        try:
            until(lambda: daemons.is_stopped(process), f"{program} to stop")
            with pytest.raises(DriverError, match="did not answer"):
                manager.remove(2)
        finally:
            process.resume()
    assert manager.serves(1) is True
