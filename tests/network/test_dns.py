"""What a guest's resolver answers. The machine, and so every upstream, is a private namespace."""

import socket
import subprocess

import dns.message
import dns.query
import dns.rcode
import dns.reversename
import pytest

from skerry.cli.client import until
from skerry.core.errors import Invalid
from skerry.host import daemons, programs
from skerry.network import dns_zones as zones
from skerry.network.settings import NetworkSettings
from skerry.node import configuration
from tests.network.factories import (
    NETWORKS,
    PORTS,
    ROUTERS,
    SUBNETS,
    make_port,
    make_router,
    make_subnet,
    public_subnet,
)
from tests.network.guests import RESOLVER

UPSTREAM = "127.0.0.53"  # As systemd-resolved's stub is.
forwarding = pytest.mark.settings(f"network.dns_upstreams=['{UPSTREAM}']")


def ask(guest, name, kind="A", *, tcp=False):
    """Return the answers, or else the name of the response code."""
    query = dns.message.make_query(name, kind)
    with guest.socket(socket.SOCK_STREAM if tcp else socket.SOCK_DGRAM, socket.AF_INET) as line:
        line.connect(RESOLVER)
        line.setblocking(False)
        reply = (dns.query.tcp if tcp else dns.query.udp)(query, RESOLVER[0], 15, sock=line)
    answers = sorted(str(record) for records in reply.answer for record in records)
    return answers or dns.rcode.to_text(reply.rcode())


def is_unknown(guest, name):
    """A resolver that has no upstream refuses a short name that it does not know."""
    return (ask(guest, f"{name}.skerry.internal"), ask(guest, name)) == ("NXDOMAIN", "REFUSED")


def name_of(guest, address):
    return ask(guest, dns.reversename.from_address(address), "PTR")


@pytest.fixture
def upstream(machine, tmp_path):
    """Run a resolver that knows every name under `example`. Yield what returns its log."""
    log = tmp_path / "upstream.log"
    options = [f"listen-address={UPSTREAM}", "bind-interfaces", "address=/example/192.0.2.7"]
    options += ["no-daemon", "no-resolv", "no-hosts", "conf-file=", "log-queries", "local-ttl=600"]
    command = programs.tied_to_skerry(["dnsmasq", *(f"--{each}" for each in options)])
    with (
        log.open("w") as output,
        subprocess.Popen(command, stderr=output, env=programs.ENVIRONMENT) as child,
    ):
        try:
            until(lambda: "started" in log.read_text(), "the upstream resolver")
            yield log.read_text
        finally:
            child.kill()


def test_servers_and_ports_are_known_by_name_until_renamed_or_deleted(guest, demo):
    subnet = make_subnet(demo)
    demo.post(
        SUBNETS, subnet={"network_id": subnet["network_id"], "cidr": "fd00::/64", "ip_version": 6}
    )
    client = guest(subnet, port={"security_groups": []})
    web = guest(subnet, name="Web Server #1")
    ipv6 = web.port["fixed_ips"][1]["ip_address"]
    for name in ("web-server-1", "WEB-server-1.skerry.internal", "host-10-0-0-3.skerry.internal"):
        assert ask(client, name) == [web.ip]
    assert ask(client, "web-server-1", tcp=True) == [web.ip]
    assert ask(client, "web-server-1", "AAAA") == [ipv6]
    assert name_of(client, web.ip) == name_of(client, ipv6) == ["web-server-1.skerry.internal."]

    demo.put(web.server, server={"name": "shop"})
    assert ask(client, "shop") == [web.ip]
    assert is_unknown(client, "web-server-1")
    demo.remove(web.server)
    assert is_unknown(client, "shop")
    assert name_of(client, web.ip) == ["host-10-0-0-3.skerry.internal."]

    port = make_port(demo, subnet, name="vip\n10.6.6.6 evil")
    assert ask(client, "vip-10-6-6-6-evil") == ["10.0.0.4"]
    assert is_unknown(client, "evil")
    demo.remove(f"{PORTS}/{port['id']}")
    assert name_of(client, "10.0.0.4") == "NXDOMAIN"
    assert len(demo.get(PORTS, network_id=subnet["network_id"])) == 2


def test_a_ports_dns_name_is_known_in_its_networks_domain(guest, demo):
    subnet = make_subnet(demo)
    client, port = guest(subnet), make_port(demo, subnet, name="vip", dns_name="Shop")
    assert ask(client, "shop") == ask(client, "vip") == ["10.0.0.3"]
    demo.put(f"{NETWORKS}/{subnet['network_id']}", network={"dns_domain": "office.example."})
    (assigned,) = demo.get(f"{PORTS}/{port['id']}")["dns_assignment"]
    assert name_of(client, "10.0.0.3") == [assigned["fqdn"]] == ["shop.office.example."]
    assert ask(client, assigned["fqdn"]) == ask(client, "shop.skerry.internal") == ["10.0.0.3"]
    demo.put(f"{PORTS}/{port['id']}", port={"dns_name": ""})
    assert is_unknown(client, "shop")


def test_networks_with_one_range_have_their_own_names(guest, demo):
    first = guest(make_subnet(demo), name="first")
    second = guest(make_subnet(demo, enable_dhcp=False), name="second")
    assert first.ip == second.ip
    assert ask(first, "first") == [first.ip]
    assert is_unknown(first, "second")
    assert name_of(second, second.ip) == ["second.skerry.internal."]


def test_on_a_shared_network_no_project_can_take_a_name_of_another(guest, real_cloud):
    demo, stranger = real_cloud.demo, real_cloud.stranger
    own = guest(public := public_subnet(demo), name="db")
    twin = make_port(demo, public, name="db")["fixed_ips"][0]["ip_address"]
    assert ask(own, "db") == sorted([own.ip, twin])
    for name in ("db", "wpad", generated := f"host-{own.ip.replace('.', '-')}"):
        make_port(stranger, public, name=name)
    assert is_unknown(own, "db")
    assert is_unknown(own, "wpad")
    assert ask(own, generated) == [own.ip]


@forwarding
def test_other_names_are_forwarded_only_while_there_is_a_gateway(guest, real_cloud, upstream):
    demo = real_cloud.demo
    client = guest(subnet := make_subnet(demo))
    assert ask(client, "alone.example") == "REFUSED"
    router = f"{ROUTERS}/{make_router(demo, subnet)['id']}"
    assert ask(client, "routed.example") == "REFUSED"

    gateway = {"network_id": public_subnet(demo)["network_id"]}
    demo.put(router, router={"external_gateway_info": gateway})
    assert ask(client, "udp.example") == ask(client, "tcp.example", tcp=True) == ["192.0.2.7"]
    assert ask(client, "absent") == ask(client, "absent.skerry.internal") == "NXDOMAIN"
    assert name_of(client, "10.0.0.99") == "NXDOMAIN"

    demo.put(router, router={"admin_state_up": False})
    assert ask(client, "udp.example") == "REFUSED"  # Not even from the cache.
    asked = [line.split()[2] for line in upstream().splitlines() if "query[" in line]
    assert asked == ["udp.example", "tcp.example"]


@pytest.mark.settings(f"network.dns_upstreams=['fe80::1%absent', '{UPSTREAM}']")
def test_an_upstream_that_cannot_be_reached_is_passed_over(guest, demo, upstream):
    assert ask(guest(public_subnet(demo)), "one.example") == ["192.0.2.7"]


@forwarding
def test_it_answers_while_skerry_is_stopped_and_returns_after_dying(guest, real_cloud, upstream):
    client = guest(public_subnet(real_cloud.demo), name="web")
    machine = real_cloud.node.cluster.machine
    real_cloud.stop()
    assert (ask(client, "web"), ask(client, "one.example")) == ([client.ip], ["192.0.2.7"])
    real_cloud.start()
    for family in ("dns", "dns-relay"):
        (processes,) = machine.daemons(family).running().values()
        assert all(each.uids().effective for each in processes if each.name() != "bwrap")
        daemons.terminate(processes)
    real_cloud.run_periodic()
    assert (ask(client, "web"), ask(client, "two.example")) == ([client.ip], ["192.0.2.7"])


def test_one_guest_cannot_hold_every_tcp_connection(guest, demo):
    greedy, other = guest(subnet := make_subnet(demo)), guest(subnet, name="other")
    refusals = [greedy.socket().connect_ex(RESOLVER) for _ in range(25)]
    assert refusals.count(0) == 4
    assert ask(other, "other", tcp=True) == [other.ip]


def test_the_upstreams_are_the_machines_unless_the_setting_names_others(monkeypatch, tmp_path):
    monkeypatch.setattr(zones, "RESOLV_CONF", path := tmp_path / "resolv.conf")
    assert zones.upstreams(NetworkSettings()) == []
    lines = ["#nameserver 192.0.2.9", "nameserver 127.0.0.53 # stub", "nameserver bad", "search a"]
    path.write_text("\n".join([*lines, "nameserver\tfe80::1%eth0"]))
    assert zones.upstreams(NetworkSettings()) == ["127.0.0.53", "fe80::1%eth0"]
    assert zones.upstreams(NetworkSettings(dns_upstreams=[])) == []
    assert zones.upstreams(NetworkSettings(dns_upstreams=["192.0.2.1"])) == ["192.0.2.1"]
    with pytest.raises(Invalid, match=r"takes IP addresses, not 'dns\.example'"):
        configuration.load(None, ["network.dns_upstreams=['dns.example']"], {}, {})


def test_a_cloud_in_the_tests_process_forwards_nothing(cloud):
    assert cloud.node.settings.network.dns_upstreams == []


def test_a_cloud_in_a_child_process_forwards_nothing(skerry):
    assert skerry.state.settings().network.dns_upstreams == []
