"""Who can reach the metadata service, and whose documents they get.

The machine and its LAN are namespaces that have no link to the real machine's network.
"""

import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from skerry.host import namespaces
from skerry.network import metadata_server
from tests.network.factories import PORTS, make_router, make_subnet, public_subnet
from tests.network.guests import METADATA, RESOLVER
from tests.network.lan import join_public, lay_lan

OPEN = {"port_security_enabled": False}
CLOSED = {"security_groups": []}


def connects(host, address=METADATA, source=""):
    with host.socket(family=socket.AF_INET6 if ":" in address[0] else socket.AF_INET) as line:
        line.bind((source, 0))
        line.settimeout(0.4)
        return line.connect_ex(address) == 0


def test_networks_with_one_range_are_told_apart_under_any_security_group(guest, real_cloud):
    demo, stranger = real_cloud.demo, real_cloud.stranger
    first = guest(make_subnet(demo), port=CLOSED)
    second = guest(make_subnet(stranger), stranger, port=OPEN)
    assert first.ip == second.ip
    assert (first.identity(), second.identity()) == (first.server, second.server)
    demo.put(first.path, port={"admin_state_up": False})
    assert not connects(first)


def test_a_guest_that_has_only_a_default_route_is_answered_before_its_router(guest, demo):
    make_router(demo, subnet := make_subnet(demo))
    own = guest(subnet)
    own.configure("route delete 169.254.169.252/30")
    assert own.identity() == own.server


@pytest.mark.parametrize("permission", ["no port security", "an allowed address pair"])
def test_a_guest_that_takes_anothers_address_gets_no_answer(guest, host, demo, permission):
    victim = guest(subnet := make_subnet(demo))
    mac = victim.port["mac_address"]
    pair = {"allowed_address_pairs": [{"ip_address": victim.ip, "mac_address": mac}]}
    forger = guest(subnet, port=OPEN if permission == "no port security" else pair)
    assert forger.identity() == forger.server
    for each in (forger, host(subnet, **OPEN)):
        each.configure(f"link set dev eth0 address {mac}", f"address add {victim.ip}/32 dev eth0")
        each.configure("route replace 169.254.169.252/30 dev eth0")
        assert connects(each, RESOLVER, victim.ip)  # So its frames do get through.
        assert not connects(each, METADATA, victim.ip)
    assert victim.identity() == victim.server


def test_a_guest_that_routes_for_another_or_poses_as_the_service_changes_nothing(guest, demo):
    victim, poser = guest(subnet := make_subnet(demo), port=OPEN), guest(subnet, port=OPEN)
    poser.configure(f"address add {METADATA[0]}/32 dev eth0")
    poser.listener(80)
    assert victim.identity() == victim.server
    victim.configure(f"route add {METADATA[0]} via {poser.ip}")
    assert victim.identity() == victim.server


def test_the_services_namespace_is_no_way_around_a_security_group(guest, real_cloud):
    subnet = make_subnet(real_cloud.demo)
    victim, sender = guest(subnet, port=CLOSED), guest(subnet)
    (namespace,) = real_cloud.node.network.backend.driver.served_networks().values()
    namespaces.switch_on(namespace, "ipv4/ip_forward")  # As it is on a machine that runs Docker.
    sender.configure(f"route add {victim.ip} via {RESOLVER[0]}")
    assert not sender.datagram_reaches(victim, expected=False)


def test_an_address_that_moves_to_another_port_takes_no_documents_along(guest, demo):
    first, second = guest(subnet := make_subnet(demo), port=OPEN), guest(subnet, port=OPEN)
    assert first.identity() == first.server
    for each, ip in ((first, "10.0.0.50"), (second, first.ip)):
        demo.put(f"{PORTS}/{each.port['id']}", port={"fixed_ips": [{"ip_address": ip}]})
    second.configure(
        "address flush dev eth0",
        f"address add {first.ip}/24 dev eth0",
        "route add 169.254.169.252/30 dev eth0",
    )
    assert not connects(first)
    assert second.identity() == second.server


@pytest.mark.settings("network.providers.lan=uplink")
def test_the_address_never_leaves_for_the_lan_even_while_skerry_is_stopped(
    guest, host, real_cloud, stack
):
    """The LAN's gateway stands for another cloud, whose own service has the same addresses."""
    demo, lan = real_cloud.demo, lay_lan(stack, real_cloud.state.path, bridged=True)
    other_link_local = ("169.254.170.2", 80)
    for ip in (METADATA[0], other_link_local[0], "172.24.4.1", "192.0.2.1"):
        lan.configure(f"address add {ip}/32 dev eth0")
    lan.configure("address add fe80::a9fe:a9fe/64 dev eth0 nodad")
    lan.configure("address add fe80::1/64 dev eth0 nodad")
    listener = lan.socket(family=socket.AF_INET6)
    listener.bind(("::", 80))
    listener.listen()
    join_public(real_cloud, "lan")
    make_router(demo, subnet := make_subnet(demo), gateway=True)
    direct, routed = guest(public_subnet(demo), real_cloud.admin, port=OPEN), host(subnet, **OPEN)
    direct.configure("route delete 169.254.169.252/30", "address add fe80::2/64 dev eth0 nodad")
    card = namespaces.links(direct.namespace)["eth0"]["ifindex"]
    assert direct.identity() == direct.server

    real_cloud.stop()
    try:
        for each in (direct, routed):
            assert each.socket().connect_ex(("192.0.2.1", 80)) == 0
            assert not connects(each)
        assert not connects(routed, other_link_local)
        assert direct.socket(family=socket.AF_INET6).connect_ex(("fe80::1", 80, 0, card)) == 0
        assert not connects(direct, ("fe80::a9fe:a9fe", 80, 0, card))
    finally:
        real_cloud.start()

    lan.configure(f"address delete {METADATA[0]}/32 dev eth0", "route add default dev eth0")
    lan.configure(f"address add {direct.ip}/32 dev eth0")
    assert not connects(lan, METADATA, direct.ip)
    assert not connects(lan, RESOLVER, lan.ip)


def test_a_guest_that_asks_during_a_restart_is_answered_after_it(guest, real_cloud):
    own = guest(make_subnet(real_cloud.demo))
    real_cloud.stop()
    try:
        line = own.socket()
        line.setblocking(False)
        line.connect_ex(METADATA)
    finally:
        real_cloud.start()
    line.settimeout(30)
    line.sendall(b"GET /latest/meta-data/local-ipv4 HTTP/1.0\r\n\r\n")
    assert line.recv(1000).decode().endswith(own.ip)


def test_idle_connections_are_limited_and_timed_out(guest, real_cloud, monkeypatch):
    public = public_subnet(real_cloud.demo)
    idle, other = guest(public), guest(public, real_cloud.stranger)
    monkeypatch.setattr(metadata_server, "TIMEOUT_SECONDS", 4)
    *held, surplus = lines = [idle.socket() for _ in range(metadata_server.MAX_CONNECTIONS + 1)]
    for line in lines:
        line.connect(METADATA)
    assert surplus.recv(1) == b""
    assert other.identity() == other.server
    held[0].sendall(b"GET /openstack HTTP/1.0\r\n\r\n")
    assert held[0].recv(12) == b"HTTP/1.1 200"  # So the others were open all along.
    assert {line.recv(1) for line in held[1:]} == {b""}
    assert idle.identity() == idle.server


def test_a_flood_is_slowed_and_delays_neither_another_project_nor_the_api(guest, real_cloud):
    public, seconds = public_subnet(real_cloud.demo), 3
    flooder, other = guest(public), guest(public, real_cloud.stranger)
    deadline = time.monotonic() + seconds

    def flood(_):
        accepted = 0
        while time.monotonic() < deadline:
            with flooder.socket() as line, suppress(OSError):
                line.settimeout(0.05)
                line.connect(METADATA)
                accepted += 1
                line.sendall(b"GET /latest/meta-data/ HTTP/1.0\r\n\r\n")
        return accepted

    with ThreadPoolExecutor(2) as threads:
        counts, rounds = threads.map(flood, range(2)), 0
        while time.monotonic() < deadline:
            assert other.identity() == other.server
            assert real_cloud.stranger.get(other.server)["status"] == "ACTIVE"
            rounds += 1
    assert metadata_server.MAX_CONNECTIONS < sum(counts) <= 200 + 50 * (seconds + 1)
    assert rounds >= 5
