"""Moving a guest's port to this node: drawing its traffic here, and its firewall's connections."""

import re
import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from ipaddress import ip_address, ip_network

from skerry.core.errors import Unavailable
from skerry.host import namespaces, programs
from skerry.host.requirements import Program, blockers
from skerry.network.drivers.linux_bridge import fabric, firewall
from skerry.network.drivers.linux_bridge.fabric import Fabric, interface
from skerry.network.drivers.protocol import Flow, Plug

_CONNTRACK = Program("conntrack", "conntrack")
_LISTED = re.compile(
    r"^(?:(tcp) +\d+ \d+ (?:SYN_\w+|ESTABLISHED|FIN_WAIT|CLOSE_WAIT)|udp +\d+ \d+) "
    r"src=(\S+) dst=(\S+) sport=(\d+) dport=(\d+)",
    re.MULTILINE,
)
_STATES = {"tcp": "--state ESTABLISHED -t 432000", "udp": "-t 120"}  # The kernel's own timeouts.

_BROADCAST = b"\xff" * 6
_RARP_REQUEST = bytes.fromhex("8035 0001 0800 06 04 0003")
_ARP, _ARP_REQUEST = 0x0806, bytes.fromhex("0806 0001 0800 06 04 0001")
_SHORTEST_FRAME = 60
_PROBES, _PROBE_SECONDS = 4, 0.5


def announce(where: Fabric, plug: Plug) -> None:
    """Tell every bridge and tunnel that a port is here, as a guest may stay silent for long."""
    bridge, tap = interface(fabric.BRIDGE, plug.network_id), interface(fabric.PORT, plug.port_id)
    macs = {plug.mac, *(mac for _, mac in plug.sources)}
    entries = "".join(f"fdb replace {mac} dev {tap} master dynamic\n" for mac in macs)
    programs.run(*namespaces.enter(where.name), "bridge", "-batch", "-", stdin=entries)

    def broadcast() -> None:
        with socket.socket(socket.AF_PACKET, socket.SOCK_RAW) as sender:
            for mac in map(_packed, macs):
                frame = _BROADCAST + mac + _RARP_REQUEST + 2 * (mac + bytes(4))
                sender.sendto(frame.ljust(_SHORTEST_FRAME, b"\0"), (bridge, 0))

    namespaces.call_in(where.name, broadcast)


def answers_arp(where: Fabric, plug: Plug) -> bool:
    """Ask for a port's addresses as a host with none would, and listen for its MAC address."""
    bridge = interface(fabric.BRIDGE, plug.network_id)
    own, mac = _packed(where.links()[bridge]["address"]), _packed(plug.mac)
    probe = _BROADCAST + own + _ARP_REQUEST + own + bytes(10)

    def ask() -> bool:
        with socket.socket(socket.AF_PACKET, socket.SOCK_RAW, socket.htons(_ARP)) as prober:
            prober.bind((bridge, _ARP))
            for ip in plug.ipv4_addresses * _PROBES:
                prober.send((probe + ip_address(ip).packed).ljust(_SHORTEST_FRAME, b"\0"))
                deadline = time.monotonic() + _PROBE_SECONDS
                while (left := deadline - time.monotonic()) > 0:
                    prober.settimeout(left)
                    with suppress(TimeoutError):
                        if prober.recv(12)[6:] == mac:  # The frame's source.
                            return True
        return False

    return namespaces.call_in(where.name, ask)


def flows(where: Fabric, plug: Plug) -> Iterator[Flow]:
    own = [ip_network(source) for source, _ in plug.sources]
    listed = _conntrack(where, "--dump", "--zone", str(_zone(where, plug)))
    for tcp, source, destination, source_port, destination_port in _LISTED.findall(listed):
        if any(ip_address(end) in cidr for end in (source, destination) for cidr in own):
            yield Flow(
                "tcp" if tcp else "udp",
                source,
                int(source_port),
                destination,
                int(destination_port),
            )


def add_flows(where: Fabric, plug: Plug, added: Sequence[Flow]) -> None:
    """An entry that is left from an earlier stay is deleted first, as its TCP window is stale."""
    zone, lines = _zone(where, plug), []
    for each in added:
        entry = (
            f"-w {zone} -p {each.protocol} -s {ip_address(each.source)} --sport {each.source_port} "
            f"-d {ip_address(each.destination)} --dport {each.destination_port}"
        )
        lines += [f"-D {entry}\n", f"-A {entry} {_STATES[each.protocol]} -u SEEN_REPLY,ASSURED\n"]
    _conntrack(where, "--load-file", "-", stdin="".join(lines))


def _packed(mac: str) -> bytes:
    return bytes.fromhex(mac.replace(":", ""))


def _zone(where: Fabric, plug: Plug) -> int:
    return firewall.zone_of(where.links(), interface(fabric.BRIDGE, plug.network_id))


def _conntrack(where: Fabric, *arguments: str, stdin: str = "") -> str:
    for blocker in blockers([_CONNTRACK]):
        raise Unavailable(
            f"A guest's connections cannot follow it, as {blocker.problem} ({blocker.remedy})."
        )
    return programs.run(*namespaces.enter(where.name), _CONNTRACK.name, *arguments, stdin=stdin)
