"""Attaching ports to a server, and detaching them."""

import json

import pytest

from tests.compute.factories import (
    SERVERS,
    actions,
    at,
    attach_interface,
    await_console,
    console,
    make_server,
    take,
)
from tests.compute.helpers import DISKS, NEW_VOLUME, new_image
from tests.image.factories import make_image
from tests.network.factories import PORTS, make_port, make_subnet
from tests.support.scenarios import id_in


def test_a_card_keeps_its_slot_when_others_come_and_go(cloud, started):
    user, server = at(cloud.demo, "2.70"), make_server(cloud.demo)
    (first,) = user.get(f"{server}/os-interface")
    port = make_port(user, make_subnet(user))
    second = attach_interface(user, server, port_id=port["id"], tag="mine")
    assert (user.get(second)["tag"], user.get(f"{PORTS}/{port['id']}")["status"]) == (
        "mine",
        "ACTIVE",
    )
    user.remove(f"{server}/os-interface/{first['port_id']}")
    user.refused(404, "GET", f"{PORTS}/{first['port_id']}")
    take(user, server, "reboot", {"type": "HARD"})
    assert [(nic.mac, nic.slot) for nic in started[-1].nics] == [(port["mac_address"], 1)]

    take(user, server, "os-stop")
    third = attach_interface(user, server, fixed_ips=[{"ip_address": "10.9.0.77"}])
    assert user.get(third)["fixed_ips"][0]["ip_address"] == "10.9.0.77"
    user.remove(second)
    assert user.get(f"{PORTS}/{port['id']}")["device_id"] == ""
    take(user, server, "os-start")
    assert [(nic.mac, nic.slot) for nic in started[-1].nics] == [(user.get(third)["mac_addr"], 0)]


def test_what_cannot_be_attached_is_refused(cloud):
    user, path = cloud.demo, f"{make_server(cloud.demo)}/os-interface"
    (own,) = user.get(path)
    for status, fields in (
        (400, {}),
        (400, {"net_id": own["net_id"], "port_id": own["port_id"]}),
        (400, {"net_id": own["net_id"], "tag": "too-early"}),
        (404, {"net_id": make_subnet(cloud.stranger)["network_id"]}),
        (409, {"port_id": own["port_id"]}),
        (
            409,
            {
                "net_id": own["net_id"],
                "fixed_ips": [{"ip_address": own["fixed_ips"][0]["ip_address"]}],
            },
        ),
    ):
        user.refused(status, "POST", path, interfaceAttachment=fields)
    for _ in range(9):
        user.post(path, interfaceAttachment={"net_id": own["net_id"]})
    assert "10 network" in user.refused(
        403, "POST", path, interfaceAttachment={"net_id": own["net_id"]}
    )


def test_a_failure_is_told_and_leaves_the_server_as_it_was(cloud):
    user, server = cloud.demo, make_server(cloud.demo)
    (own,) = user.get(path := f"{server}/os-interface")
    cloud.fault("compute.plug_nic", times=1)
    user.refused(500, "POST", path, interfaceAttachment={"net_id": own["net_id"]})
    cloud.fault("compute.unplug_nic", times=1)
    user.request("DELETE", f"{path}/{own['port_id']}")
    cloud.settle()
    assert (user.get(path), len(user.get(PORTS, device_id=id_in(server)))) == ([own], 1)
    told = [(each["action"], bool(each["message"])) for each in actions(user, server)[:2]]
    assert told == [("detach_interface", True), ("attach_interface", True)]


def test_tags_reach_the_guest_at_the_versions_that_have_them(cloud, drives):
    network = {"uuid": make_subnet(cloud.demo)["network_id"], "tag": "front"}
    request = {"name": "a", "flavorRef": "42", "imageRef": new_image(cloud), "networks": [network]}
    cloud.demo.refused(400, "POST", SERVERS, "2.37", server=request)
    request[DISKS] = [NEW_VOLUME | {"tag": "data"}, NEW_VOLUME]
    for version in ("2.31", "2.33"):
        assert "tag" in cloud.demo.refused(400, "POST", SERVERS, version, server=request)
    make_server(at(cloud.demo, "2.42"), **request)
    devices = json.loads(drives[0]["/openstack/latest/meta_data.json"])["devices"]
    assert [(each["type"], each["tags"], each["address"]) for each in devices] == [
        ("nic", ["front"], "0000:00:03.0"),
        ("disk", ["data"], "0000:00:11.0"),
    ]


# It asks for an address on each new card, and tells which cards it has.
WATCHER = """
(while sleep 0.3; do
  for card in /sys/class/net/eth*; do
    [ -e $card ] || continue
    ip link set ${card##*/} up
    udhcpc -n -q -t 1 -T 1 -s /bin/true -i ${card##*/} 2>&1 | grep obtained
  done
  echo "CARDS $(cat /sys/class/net/eth*/address 2>/dev/null | xargs)."
done) >/dev/console 2>&1 &
"""


@pytest.mark.slow
@pytest.mark.parametrize("driver", ["qemu", pytest.param("libvirt", marks=pytest.mark.extended)])
def test_a_guest_that_started_with_no_card_gets_cards_and_gives_them_back(
    open_cloud, guest_image, driver
):
    with open_cloud(f"compute.hosts.host1.driver={driver}", simulate=False) as cloud:
        user = at(cloud.demo, "2.37")
        image = id_in(make_image(user, guest_image.read_bytes()))
        fields = {"imageRef": image, "networks": "none", "availability_zone": "az1"}
        await_console(user, server := make_server(user, WATCHER, **fields), "CARDS .")

        def plugged():
            view = user.get(path := attach_interface(user, server))
            address = view["fixed_ips"][0]["ip_address"]
            await_console(user, server, f"lease of {address} ", len(console(user, server)))
            return path, view["mac_addr"]

        user.remove(plugged()[0])  # With its last port, the networks' namespace may go too.
        (first, _), (_, kept) = plugged(), plugged()
        user.remove(first)
        take(user, server, "suspend")
        assert take(user, server, "resume") == "ACTIVE"
        await_console(user, server, f"CARDS {kept}.", len(console(user, server)))
        plugged()
        assert console(user, server).count("GUEST-READY") == 1
