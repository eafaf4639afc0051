"""What every share driver must do, and that doing it twice is harmless."""

from contextlib import ExitStack

import pytest

from skerry.core.errors import DriverError
from skerry.core.inventory import Item
from skerry.core.table import new_id
from skerry.host.interfaces import Interface
from skerry.network.drivers.protocol import Cable
from skerry.node import configuration
from skerry.node.backends import Backends
from skerry.share.drivers.abilities import Adopting, Copying, Grouping, Replicating
from skerry.share.drivers.protocol import (
    BUILDS_SERVERS,
    DATA,
    RUNNING_SERVER,
    SERVER,
    Granted,
    Rule,
    Server,
    Share,
    Snapshot,
    Source,
)
from tests.conftest import BOTH_DRIVERS
from tests.share.machine import HOST

RULE = Rule("ip", "10.0.0.0/24", "rw")
built_in = pytest.mark.parametrize("drivers", BOTH_DRIVERS)


def twice(call, *arguments, **options):
    first = call(*arguments, **options)
    assert call(*arguments, **options) == first
    return first


@pytest.fixture(params=[*BOTH_DRIVERS, pytest.param("linux", marks=pytest.mark.root)])
def drivers(request):
    return request.param


@pytest.fixture
def backends(request, state_dir, drivers):
    own = request.getfixturevalue("machine").settings(servers=True) if drivers == "linux" else []
    settings = configuration.load(None, own, {"simulate": drivers == "simulated"}, {})
    return Backends(state_dir, settings)


@pytest.fixture
def driver(backends, drivers):
    return backends.shares[-1 if drivers == "linux" else 0].usable()


@pytest.fixture
def server(backends, driver):
    """A server that the test must leave empty. Deleting it then leaves nothing."""
    with ExitStack() as plugged:
        if driver.capabilities.get(BUILDS_SERVERS, True):
            server = Server(server_id := new_id(), server_id)
            cable = Cable(driver.namespace(server), new_id())
            backends.network.driver.connect(cable, 1500)
            plugged.callback(backends.network.driver.disconnect, cable)
            hosting = twice(driver.create_server, server, Interface(["10.0.0.2/24"]), [])
        else:
            hosting = twice(driver.manage_server, server := Server(new_id(), HOST), HOST, {})
        assert list(hosting.addresses) == ["10.0.0.2"]
        yield server
        assert set(driver.inventory()) == {Item(server.id, SERVER), Item(server.id, RUNNING_SERVER)}
    twice(driver.delete_server, server)
    assert list(driver.inventory()) == []


@pytest.fixture(params=["NFS", "CIFS"])
def share(request, driver, server):
    share = Share(new_id(), "pool1", request.param, 1)
    (path,) = twice(driver.create_share, share, None, server).export_paths
    assert path.startswith("10.0.0.2:/" if share.protocol == "NFS" else "\\\\10.0.0.2\\")
    yield share
    twice(driver.delete_share, share, server)


def kinds(driver, owner_id):
    return {item.kind for item in driver.inventory() if item.owner_id == owner_id}


@built_in
def test_the_built_in_drivers_have_every_ability(driver):
    assert all(isinstance(driver, each) for each in (Adopting, Copying, Grouping, Replicating))


def test_rules(driver, server, share):
    assert twice(driver.allow, share.id, Granted(RULE, None), server) == Granted(RULE, None)
    with pytest.raises(DriverError, match="not cert"):
        driver.allow(share.id, Granted(Rule("cert", "x", "rw"), None), server)
    assert kinds(driver, share.id) == {DATA, RULE.item}
    twice(driver.deny, share.id, RULE, server)
    assert list(driver.access(share.id, server)) == []
    assert driver.access(new_id(), server) is None


@built_in
def test_the_built_in_drivers_refuse_the_same_rules(driver, server, share):
    wide = Rule("ip", "10.0.0.0/8", "rw")
    refused = {
        "NFS": [Rule("ip", "fd00::/110", "rw"), Rule("user", "ada1", "rw")],
        "CIFS": [Rule("ip", "11.0.0.0/8", "ro"), *(Rule("user", x, "rw") for x in ("ada1", "@ad"))],
    }
    for rule in (wide, listed := Rule("ip", "fd00::/120", "ro")):
        driver.allow(share.id, Granted(rule, None), server)
    for rule in refused[share.protocol]:
        with pytest.raises(DriverError):
            driver.allow(share.id, Granted(rule, None), server)
    assert {each.rule for each in driver.access(share.id, server)} == {wide, listed}


def test_snapshots_and_clones(driver, server, share):
    snapshot, clone = Snapshot(new_id(), share, mountable=True), share._replace(id=new_id())
    if isinstance(driver, Grouping):
        twice(driver.snapshot_together, [snapshot], server)
    assert twice(driver.create_snapshot, snapshot, server).export_paths
    twice(driver.create_share, clone, Source(driver.snapshot_source(snapshot, server)), server)
    twice(driver.resize_share, share._replace(size_gib=2), server)
    twice(driver.revert, snapshot, server)
    with pytest.raises(DriverError, match="still has snapshots"):
        driver.delete_share(share, server)
    twice(driver.delete_snapshot, snapshot, server)
    assert kinds(driver, clone.id) == {DATA}
    driver.delete_share(clone, server)


def test_releasing_and_managing(driver, server, share):
    served = driver.create_share(share, None, server)
    twice(driver.unmanage, share, server)
    with pytest.raises(DriverError, match="not managed"):
        driver.require_deletable(server)
    twice(driver.unmanage_server, server)
    assert all(item.foreign for item in driver.inventory())
    _, (found,) = twice(driver.examine_server, server.identifier)
    twice(driver.manage_server, server, server.identifier, {})
    assert twice(driver.manage_existing, share, found.export_path, {}, server) == served
    with pytest.raises(DriverError, match="already managed"):
        driver.manage_existing(share._replace(id=new_id()), found.export_path, {}, server)


@built_in
def test_replicating(driver, server, share):
    link, replica = new_id(), share._replace(id=new_id(), pool="pool2")
    snapshot = Snapshot(new_id(), share, mountable=False)
    copy = Snapshot(new_id(), replica, mountable=False)
    driver.create_snapshot(snapshot, server)
    twice(driver.set_read_only, share, server, read_only=True)
    twice(driver.receive, replica, link, sent := driver.checkpoint(share, link, [], server), server)
    assert [path.name for path in driver.checkpoints(replica, link, server)] == [sent.path.name]
    increment = Source(driver.snapshot_source(snapshot, server), sent.path)
    twice(driver.receive_snapshot, copy, increment, server)
    shown = twice(driver.show, replica, link, server)
    assert twice(driver.promote, replica, link, server) == shown
    unsent = Snapshot(new_id(), share, mountable=False)
    assert twice(driver.rescue, unsent, link, [sent.path.name], server) is None
    twice(driver.unlink, share, link, server)
    for each in (snapshot, copy):
        driver.delete_snapshot(each, server)
    driver.delete_share(replica, server)
