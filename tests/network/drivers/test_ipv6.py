"""Router advertisements, as a guest's kernel follows them, and DHCPv6."""

import socket
import struct
from contextlib import suppress

import pytest

from skerry.cli.client import until
from skerry.host import interfaces, namespaces
from skerry.network.drivers.protocol import Cable
from tests.network.factories import ROUTERS, SUBNETS, make_router, make_subnet

CLIENT_ID, ADDRESSES, ADDRESS, WANTED, NAMESERVERS, BOOT_URL = 1, 3, 5, 6, 23, 59
SOLICIT, INFORMATION_REQUEST = 1, 11
MANAGED, OTHER = 0x80, 0x40


def options_in(data):
    found = {}
    while data:
        code, length = struct.unpack("!HH", data[:4])
        found[code], data = data[4 : 4 + length], data[4 + length :]
    return found


def exchange(guest, request, target, kind, protocol=0, port=0):
    """Send until an answer comes, since a new link-local address is not usable at once."""
    with guest.socket(kind, socket.AF_INET6, protocol) as line:
        line.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"eth0")
        line.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_MULTICAST_HOPS, 255)
        line.bind(("", port))
        line.settimeout(1)

        def answer():
            with suppress(OSError):
                line.sendto(request, target)
                while (reply := line.recv(1500))[0] not in (2, 7, 134):  # Those that answer.
                    pass
                return reply

        return until(answer, "an answer", timeout=30)


def advertised_flags(guest):
    solicitation, kind = bytes([133, 0, 0, 0, 0, 0, 0, 0]), (socket.SOCK_RAW, socket.IPPROTO_ICMPV6)
    return exchange(guest, solicitation, ("ff02::2", 0), *kind)[5] & (MANAGED | OTHER)


def ask_dhcpv6(guest, kind):
    options = {CLIENT_ID: b"\0\4" + bytes(16), WANTED: struct.pack("!2H", NAMESERVERS, BOOT_URL)}
    options |= {ADDRESSES: bytes(12)} if kind == SOLICIT else {}
    packed = (struct.pack("!HH", code, len(value)) + value for code, value in options.items())
    request = bytes([kind, 0, 0, 7]) + b"".join(packed)
    return options_in(exchange(guest, request, ("ff02::1:2", 547), socket.SOCK_DGRAM, port=546)[4:])


def global_addresses(guest):
    (card,) = namespaces.describe(guest.namespace, "-6", "address", "show", "dev", "eth0")
    return [each["local"] for each in card["addr_info"] if each["scope"] == "global"]


@pytest.mark.parametrize(
    ("mode", "flags"),
    [("slaac", 0), ("dhcpv6-stateless", OTHER), ("dhcpv6-stateful", MANAGED | OTHER)],
)
def test_a_guest_learns_the_address_of_its_port(guest, real_cloud, demo, stack, mode, flags):
    four = make_subnet(demo)
    modes = {"ipv6_address_mode": mode, "ipv6_ra_mode": mode, "dns_nameservers": ["fd00::53"]}
    six = {"network_id": four["network_id"], "cidr": "fd00::/64", "ip_version": 6}
    six = demo.post(SUBNETS, subnet=six | modes)
    option = {"opt_name": "bootfile-url", "opt_value": "tftp://[fd00::9]/a", "ip_version": 6}
    client = guest(four, port={"security_groups": [], "extra_dhcp_opts": [option]})
    address = client.port["fixed_ips"][1]["ip_address"]
    client.configure(f"address delete {address}/64 dev eth0")
    cable = Cable(f"{client.namespace}-share", four["network_id"])
    stack.callback(namespaces.delete, cable.namespace)
    (driver := real_cloud.node.network.backend.driver).connect(cable, 1500)
    namespaces.configure(cable.namespace, "link set dev eth0 up")
    router = make_router(demo, six)

    assert advertised_flags(client) == flags
    until(
        lambda: namespaces.describe(
            client.namespace, "-6", "route", "show", "default", "proto", "ra"
        ),
        "a route",
    )
    assert global_addresses(client) == ([] if flags & MANAGED else [address])
    assert interfaces.read(cable.namespace).gateways == []  # As a share server is joined.
    driver.disconnect(cable)
    namespaces.delete(cable.namespace)
    if flags:
        options = ask_dhcpv6(client, SOLICIT if flags & MANAGED else INFORMATION_REQUEST)
        assert options[NAMESERVERS] == socket.inet_pton(socket.AF_INET6, "fd00::53")
        assert options[BOOT_URL] == b"tftp://[fd00::9]/a"
    if flags & MANAGED:
        leased = options_in(options[ADDRESSES][12:])[ADDRESS][:16]
        assert socket.inet_ntop(socket.AF_INET6, leased) == address

    demo.put(f"{ROUTERS}/{router['id']}/remove_router_interface", subnet_id=six["id"])
    assert real_cloud.node.cluster.machine.daemons("ra").running() == {}
