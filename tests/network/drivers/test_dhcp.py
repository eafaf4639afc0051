"""What the DHCP server answers to a client on a guest's tap device."""

import socket
import struct

import pytest

from skerry.host import daemons, namespaces
from skerry.network import dhcp_options
from skerry.network.drivers.linux_bridge import fabric
from skerry.network.ports import bindings
from tests.network.factories import PORTS, SUBNETS, make_router, make_subnet

ROUTER, NAMESERVERS, DOMAIN, MTU, ROUTES = 3, 6, 15, 26, 121
TO_SERVICES = bytes([32, 169, 254, 169, 253, 0, 0, 0, 0, 32, 169, 254, 169, 254, 0, 0, 0, 0])
COOKIE = bytes([99, 130, 83, 99])


@pytest.fixture
def guest_port(host, real_cloud):
    """A port that is plugged in as a server's is."""
    subnet, service = make_subnet(real_cloud.demo), real_cloud.node.network
    device = bindings.Device("guest", "compute:az1", real_cloud.demo.project_id)
    with service.db.write() as tx:
        plug = bindings.plug(tx, bindings.make_port(service, tx, device, subnet["network_id"]))
    tap = service.backend.driver.plug_guest(plug)
    yield subnet, plug, tap
    bindings.unplug(service, device.id, service.cluster.name)
    with service.db.write() as tx:
        bindings.release(tx, device.id)


def offer(client, mac, patience=15, also=()):
    """Ask on behalf of a MAC address, and return the address and the options that are offered."""
    header = struct.pack(
        "!4BI2H16x16s192x", 1, 1, 6, 0, 7, 0, 0x8000, bytes.fromhex(mac.replace(":", ""))
    )
    with client.socket(socket.SOCK_DGRAM) as line:
        line.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        line.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"eth0")
        line.bind(("", 68))
        line.settimeout(patience)
        wanted = [ROUTER, NAMESERVERS, DOMAIN, MTU, ROUTES, *also]
        asked = bytes([53, 1, 1, 57, 2, 5, 220, 55, len(wanted), *wanted, 255])
        line.sendto(header + COOKIE + asked, ("255.255.255.255", 67))
        reply = line.recv(1500)
    options, rest = {}, reply[240:]
    while rest[0] != 255:
        options[rest[0]], rest = rest[2 : 2 + rest[1]], rest[2 + rest[1] :]
    return socket.inet_ntoa(reply[16:20]), options


def test_the_offer_follows_the_subnet_and_the_port(host, real_cloud, demo, guest_port):
    subnet, plug, _ = guest_port
    client = host(subnet)
    address, options = offer(client, plug.mac)
    assert (address, options[ROUTER]) == ("10.0.0.2", socket.inet_aton("10.0.0.1"))
    assert (options[MTU], options[DOMAIN]) == ((1500).to_bytes(2), b"skerry.internal")
    assert options[NAMESERVERS] == socket.inet_aton("169.254.169.253")
    assert options[ROUTES] == TO_SERVICES + bytes([0, 10, 0, 0, 1])
    with pytest.raises(TimeoutError):
        offer(client, "02:00:00:00:00:01", patience=0.4)

    route = {"destination": "10.7.0.0/16", "nexthop": "10.0.0.7"}
    changes = {"dns_nameservers": ["10.0.0.53"], "host_routes": [route]}
    demo.put(f"{SUBNETS}/{subnet['id']}", subnet=changes)
    demo.put(f"{PORTS}/{plug.port_id}", port={"fixed_ips": [{"ip_address": "10.0.0.40"}]})
    address, options = offer(client, plug.mac)
    assert (address, options[NAMESERVERS]) == ("10.0.0.40", socket.inet_aton("10.0.0.53"))
    assert options[ROUTES] == TO_SERVICES + bytes([16, 10, 7, 10, 0, 0, 7, 0, 10, 0, 0, 1])
    assert DOMAIN not in options

    demo.put(f"{SUBNETS}/{subnet['id']}", subnet={"enable_dhcp": False})
    assert real_cloud.node.cluster.machine.daemons("dhcp").running() == {}


def test_a_ports_own_options_are_offered_as_they_were_written(host, demo, guest_port):
    subnet, plug, _ = guest_port
    client, text = host(subnet), 'a "b", \\n #c,tag:x\\'

    def offered(**options):
        extra = [{"opt_name": name, "opt_value": value} for name, value in options.items()]
        demo.put(f"{PORTS}/{plug.port_id}", port={"extra_dhcp_opts": extra})
        return offer(client, plug.mac, also=(17, 42, 66, 119, 252))[1]

    # dnsmasq must start with every option that a port can have.
    samples = {"_text": "1.2.3.4", "_mtu": "1400", "_domains": "a.example,b.example"}
    for version, ip in ((4, "10.0.0.9"), (6, "fd00::9")):
        extra = [
            {"opt_name": name, "opt_value": samples.get(read.__name__, ip), "ip_version": version}
            for name, (_, read) in dhcp_options._KNOWN[version].items()
        ]
        demo.put(f"{PORTS}/{plug.port_id}", port={"extra_dhcp_opts": extra})
    options = offered(**{"root-path": text, "252": "12", "ntp-server": "10.0.0.7, 10.0.0.8"})
    assert [options[n].rstrip(b"\0") for n in (17, 66, 252)] == [text.encode(), b"1.2.3.4", b"12"]
    assert options[42] == bytes([10, 0, 0, 7, 10, 0, 0, 8])
    assert options[119].startswith(b"\1a\7example\0\1b")
    assert (options[MTU], options[ROUTER]) == ((1400).to_bytes(2), bytes([10, 0, 0, 9]))
    assert options[ROUTES] == TO_SERVICES + bytes([0, 10, 0, 0, 9])

    options = offered(mtu=None, router="")
    assert (options[MTU], options[ROUTES]) == ((1500).to_bytes(2), TO_SERVICES)
    assert ROUTER not in options


def test_a_server_that_dies_is_started_again(host, real_cloud, guest_port):
    subnet, plug, _ = guest_port
    (processes,) = real_cloud.node.cluster.machine.daemons("dhcp").running().values()
    for process in processes:
        process.kill()
    daemons.terminate(processes)
    real_cloud.run_periodic()
    assert offer(host(subnet), plug.mac)[0] == "10.0.0.2"


def test_services_that_have_lost_their_link_get_it_back_with_a_port(host, real_cloud, guest_port):
    subnet, plug, tap = guest_port
    link = fabric.interface(fabric.DHCP, plug.network_id)
    namespaces.configure(tap.namespace, f"link delete dev {link}")
    real_cloud.node.network.backend.driver.plug_guest(plug)
    assert offer(host(subnet), plug.mac)[0] == "10.0.0.2"


@pytest.mark.parametrize("kept", ["ports", "dhcp", "dns", "fixtures"])
def test_a_file_that_is_cut_off_is_named_and_made_again(real_cloud, guest_port, kept, caplog):
    make_router(real_cloud.demo, guest_port[0])
    real_cloud.run_periodic()
    before = {
        file: file.read_bytes()
        for file in (real_cloud.state.path / "networks" / kept).rglob("*.json")
    }
    assert before
    for file, content in before.items():
        file.write_bytes(content[:9])
    real_cloud.run_periodic()
    assert [file for file in before if f"{file} is damaged" not in caplog.text] == []
    assert {file: file.read_bytes() for file in before} == before
