"""Security groups and anti-spoofing, with real packets."""

import socket

import pytest

from skerry.cli.client import until
from skerry.host import namespaces
from tests.network.factories import ADDRESS_GROUPS, RULES, allow, make_group, make_subnet, share
from tests.network.hosts import carries

OPEN = {"port_security_enabled": False}
RANGES = ["10.0.0.0/24", "fd00:1::/64"]


def subnet_in(user, cidr):
    return make_subnet(user, cidr, ip_version=6 if ":" in cidr else 4)


@pytest.mark.parametrize("cidr", RANGES)
def test_the_default_group_admits_its_members_and_answers_only(host, demo, cidr):
    subnet = subnet_in(demo, cidr)
    first, second, outsider = host(subnet), host(subnet), host(subnet, **OPEN)
    assert first.seen_by(second) == first.ip
    assert first.seen_by(outsider) == first.ip
    assert outsider.is_cut_off_from(first)


@pytest.mark.parametrize("cidr", RANGES)
def test_a_rule_admits_what_it_names_from_the_moment_of_its_reply(host, demo, cidr):
    subnet, group = subnet_in(demo, cidr), make_group(demo)
    server = host(subnet, security_groups=[group["id"]])
    friend, other = host(subnet, **OPEN), host(subnet, **OPEN)
    assert friend.is_cut_off_from(server)
    ethertype = f"IPv{subnet['ip_version']}"
    rule = allow(demo, group, "tcp", 80, 81, remote_ip_prefix=friend.ip, ethertype=ethertype)
    near, far = friend.connect(server, 81)
    assert friend.is_cut_off_from(server, 82)
    assert other.is_cut_off_from(server, 81)
    assert not friend.datagram_reaches(server, ports=(4000, 80), expected=False)

    demo.request("DELETE", f"{RULES}/{rule['id']}")
    assert not carries(near, far, expected=False)


def test_a_change_elsewhere_leaves_connections_alone(host, demo):
    subnet = make_subnet(demo)
    near, far = host(subnet).connect(host(subnet, **OPEN))
    host(make_subnet(demo))
    allow(demo, make_group(demo), "udp")
    assert carries(far, near)


def test_egress_needs_a_rule_too(host, demo):
    subnet, group = make_subnet(demo), make_group(demo)
    for rule in group["security_group_rules"]:
        demo.request("DELETE", f"{RULES}/{rule['id']}")
    allow(demo, group, "tcp", 22, 22)
    confined, other = host(subnet, security_groups=[group["id"]]), host(subnet, **OPEN)
    assert other.seen_by(confined, 22) == other.ip
    assert confined.is_cut_off_from(other)
    allow(demo, group, "6", 80, 80, direction="egress")
    assert confined.seen_by(other) == confined.ip


def test_icmp_is_admitted_by_type(host, demo):
    subnet, group = make_subnet(demo), make_group(demo)
    server, client = host(subnet, security_groups=[group["id"]]), host(subnet, **OPEN)
    allow(demo, group, "icmp", 13)
    allow(demo, group, "icmp", 8, 1)
    assert not client.pings(server.ip, expected=False)
    allow(demo, group, "icmp", 8, 0)
    assert client.pings(server.ip, expected=True)


def test_a_remote_group_follows_its_members(host, demo):
    subnet, web, database = make_subnet(demo), make_group(demo), make_group(demo)
    allow(demo, database, "tcp", remote_group_id=web["id"])
    server, client = host(subnet, security_groups=[database["id"]]), host(subnet)
    assert client.is_cut_off_from(server)
    demo.put(client.path, port={"security_groups": [web["id"]]})
    assert client.seen_by(server) == client.ip


def test_a_connection_in_one_network_opens_nothing_in_its_twin(host, demo):
    first, second = make_subnet(demo), make_subnet(demo)
    asker, answerer = host(first), host(first, **OPEN)
    victim, intruder = host(second), host(second, **OPEN)
    assert (asker.ip, answerer.ip) == (victim.ip, intruder.ip)
    assert asker.datagram_reaches(answerer, ports=(1000, 2000), expected=True)
    assert not intruder.datagram_reaches(victim, ports=(2000, 1000), expected=False)
    assert answerer.datagram_reaches(asker, ports=(2000, 1000), expected=True)


@pytest.mark.parametrize(("cidr", "forged"), [(RANGES[0], "10.0.0.99"), (RANGES[1], "fd00:1::99")])
def test_a_port_sends_only_from_its_own_addresses(host, demo, cidr, forged):
    subnet = subnet_in(demo, cidr)
    guest, server = host(subnet), host(subnet, **OPEN)
    assert guest.datagram_reaches(server, expected=True)
    assert not guest.datagram_reaches(server, source=forged, expected=False)
    demo.put(guest.path, port={"allowed_address_pairs": [{"ip_address": forged}]})
    assert guest.datagram_reaches(server, source=forged, expected=True)


@pytest.mark.parametrize(("cidr", "taken"), [(RANGES[0], "10.0.0.99"), (RANGES[1], "fd00:1::99")])
def test_a_port_cannot_answer_for_another_address(host, demo, cidr, taken):
    subnet = subnet_in(demo, cidr)
    guest, server = host(subnet), host(subnet, **OPEN)
    nodad = "nodad" if ":" in taken else ""
    namespaces.configure(guest.namespace, f"address add {taken} dev eth0 {nodad}")

    def is_resolved():
        server.is_cut_off_from(guest, at=taken)
        neighbours = namespaces.describe(server.namespace, "neighbour", "show", taken)
        return any("lladdr" in each for each in neighbours)

    assert not is_resolved()
    demo.put(guest.path, port={"allowed_address_pairs": [{"ip_address": taken}]})
    until(is_resolved, "the address to be answered for", timeout=30)


def test_a_port_sends_no_forged_or_tagged_frame(host, demo):
    subnet = make_subnet(demo)
    guest, server = host(subnet), host(subnet, **OPEN)
    every_protocol = socket.htons(3)
    sender = guest.socket(socket.SOCK_RAW, socket.AF_PACKET)
    watcher = server.socket(socket.SOCK_RAW, socket.AF_PACKET, every_protocol)
    own = bytes.fromhex(guest.port["mac_address"].replace(":", ""))

    def announcement(mac):
        addresses = mac + socket.inet_aton(guest.ip) + bytes(6) + socket.inet_aton(guest.ip)
        return bytes.fromhex("0806 0001 0800 0604 0001") + addresses

    other, tag = bytes.fromhex("02000000beef"), bytes.fromhex("8100 0000")
    for frame in (
        other + announcement(other) + b"forged",
        own + announcement(other) + b"forged",
        own + tag + announcement(own) + b"forged",
        own + announcement(own) + b"honest",
    ):
        sender.sendto(b"\xff" * 6 + frame, ("eth0", 0))
    while b"honest" not in (frame := watcher.recv(2000)):
        assert b"forged" not in frame


def test_a_port_cannot_pose_as_a_dhcp_server(host, demo):
    subnet = make_subnet(demo)
    guest, other = host(subnet), host(subnet, **OPEN)
    assert guest.datagram_reaches(other, ports=(66, 68), expected=True)
    assert not guest.datagram_reaches(other, ports=(67, 68), expected=False)


def test_a_disabled_port_carries_nothing(host, demo):
    subnet = make_subnet(demo)
    first, second = host(subnet, **OPEN), host(subnet, **OPEN)
    first.connect(second)
    assert demo.put(first.path, port={"admin_state_up": False})["port"]["status"] == "DOWN"
    assert not first.datagram_reaches(second, expected=False)
    assert not second.datagram_reaches(first, expected=False)
    demo.put(first.path, port={"admin_state_up": True})
    assert first.seen_by(second) == first.ip


def test_every_kind_of_rule_is_one_that_nftables_takes(host, demo):
    hostile = 'a"b; }\nflush ruleset # %s ../'
    subnet, group = make_subnet(demo), make_group(demo, name=hostile, description=hostile)
    pairs = [{"ip_address": each} for each in ("0.0.0.0/0", "::/0", "fd00::/64", "fd00::1")]
    host(subnet, name=hostile, security_groups=[group["id"]], allowed_address_pairs=pairs)
    for ethertype in ("IPv4", "IPv6"):
        for rule in (["udplite", 1, 65535], ["icmp", 0, 0], ["vrrp"], ["255"], [None]):
            fields = {"ethertype": ethertype, "description": hostile}
            allow(demo, group, *rule, remote_group_id=group["id"], **fields)
    guarded = host(subnet)
    assert host(subnet, **OPEN).is_cut_off_from(guarded)


def test_a_shared_rule_admits_the_present_addresses_of_its_address_group(host, real_cloud, demo):
    partner, subnet = real_cloud.stranger, make_subnet(demo)
    friends = demo.post(ADDRESS_GROUPS, address_group={"addresses": ["fd00::/64"]})
    path, group = f"{ADDRESS_GROUPS}/{friends['id']}", make_group(demo)
    allow(demo, group, "tcp", remote_address_group_id=friends["id"])
    share(demo, "network", subnet["network_id"], partner.project_id)
    share(demo, "security_group", group["id"], partner.project_id)
    server = host(subnet, partner, security_groups=[group["id"]])
    friend, other = host(subnet), host(subnet)
    assert friend.is_cut_off_from(server)

    demo.put(f"{path}/add_addresses", addresses=[friend.ip, "10.7.0.0/16", "10.7.1.0/24"])
    assert friend.seen_by(server) == friend.ip
    assert other.is_cut_off_from(server)
    demo.put(f"{path}/remove_addresses", addresses=[friend.ip])
    assert friend.is_cut_off_from(server)
    assert "in use" in demo.refused(409, "DELETE", path)
