"""What every network driver does."""

import pytest
from msgspec import structs

from skerry.core.faults import Faults
from skerry.host import namespaces
from skerry.host.machine import Machine
from skerry.network.drivers.linux_bridge.driver import LinuxBridges
from skerry.network.drivers.protocol import (
    CABLE,
    CONNECTOR,
    LINK,
    Attachment,
    Cable,
    Plug,
    PlugAddress,
    PortSecurity,
    RouterPlan,
)
from skerry.network.drivers.simulated import SimulatedNetwork


@pytest.fixture
def new_driver(request, drivers, state_dir):
    """Each call gives a driver that knows only what the last one left, as after a restart."""
    if drivers == "simulated":
        return lambda: SimulatedNetwork(state_dir, "bridges", Faults())
    request.getfixturevalue("machine")
    return lambda: LinuxBridges(Machine(state_dir))


def plug(number, subnet=0):
    address = PlugAddress(
        ip=f"10.{subnet}.0.{number}",
        cidr=f"10.{subnet}.0.0/24",
        gateway=f"10.{subnet}.0.1",
        dhcp=True,
        nameservers=[],
        routes=[],
    )
    guard = PortSecurity(permits=[], group_ids=[], other_sources=[])
    mac = f"fa:16:3e:00:{subnet:02}:{number:02}"
    return Plug(f"port{subnet}-{number}", f"net{subnet}", mac, 1500, [address], guard)


def router(*plugs):
    return RouterPlan(
        id="router", inside=list(plugs), outside=None, snat=True, floating=[], routes=[]
    )


def owners(driver, kind=None):
    return {item.owner_id for item in driver.inventory() if kind in (None, item.kind)}


@pytest.mark.parametrize("method", ["plug_guest", "plug_host"])
def test_plugging_can_be_repeated_and_the_last_port_takes_its_network(new_driver, method):
    first, second = plug(2), plug(3)
    assert getattr(new_driver(), method)(first) == getattr(new_driver(), method)(first)
    assert getattr(new_driver(), method)(second) != getattr(new_driver(), method)(first)
    assert owners(new_driver(), LINK) == {first.port_id, second.port_id}
    for _ in range(2):
        new_driver().unplug(first.port_id, first.network_id)
    new_driver().repair()
    assert owners(new_driver()) == {second.port_id, second.network_id}
    new_driver().unplug(second.port_id, second.network_id)
    assert owners(new_driver()) == set()


def test_refreshing_plugs_nothing_in(new_driver):
    driver = new_driver()
    driver.plug_guest(plug(2))
    driver.refresh([structs.replace(plug(2), guard=None), plug(3)])
    assert owners(driver, LINK) == {plug(2).port_id}
    driver.unplug(plug(2).port_id, "net0")
    driver.refresh([plug(2)])
    assert owners(driver) == set()


def test_a_cable_is_listed_and_removed_only_from_its_own_network(new_driver, state_dir):
    cable = Cable(f"{Machine(state_dir).tag}.filer", "net0")
    for _ in range(2):
        new_driver().connect(cable, 1400)
    new_driver().disconnect(Cable(cable.namespace, "net1"))
    assert new_driver().cables() == [cable]
    assert [(item.kind, item.foreign) for item in new_driver().inventory()] == [(CABLE, True)]
    for _ in range(2):
        new_driver().disconnect(cable)
    assert owners(new_driver()) == set()


def test_exactly_the_fixtures_that_are_asked_for_exist(new_driver):
    both = [router(plug(1), plug(1, subnet=1)), Attachment("machine", plug(9, subnet=2))]
    for _ in range(2):
        assert new_driver().sync_connectors(both) == {}
    assert owners(new_driver(), CONNECTOR) == {"router", "machine"}
    assert new_driver().sync_connectors([router(plug(1))]) == {}
    assert owners(new_driver()) == {"router", "net0"}
    assert new_driver().sync_connectors([]) == {}
    assert owners(new_driver()) == set()


@pytest.mark.root
def test_a_router_whose_namespace_was_deleted_is_built_again(machine, state_dir):
    driver, namespace = LinuxBridges(Machine(state_dir)), f"{Machine(state_dir).tag}-router"
    driver.sync_connectors([router(plug(1))])
    namespaces.delete(namespace)
    assert driver.sync_connectors([router(plug(1))]) == {}
    cards = namespaces.describe(namespace, "-4", "address")
    assert "10.0.0.1" in [each["local"] for card in cards for each in card["addr_info"]]
