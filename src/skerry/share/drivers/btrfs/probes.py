"""Checking a change of rules by connecting to the running server as its clients would.

That needs no D-Bus and no log, so it also works with a server that an administrator started.
"""

import socket
import struct
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from ipaddress import (
    IPv4Address,
    IPv4Network,
    IPv6Address,
    IPv6Network,
    ip_address,
    ip_interface,
    ip_network,
)
from itertools import chain

from skerry.core.errors import DriverError
from skerry.host import namespaces
from skerry.share.drivers.ledger.records import ServerRecord
from skerry.share.drivers.protocol import Rule

Address = IPv4Address | IPv6Address
# A probe asks a server, over a connection, what the client may do. It returns "rw", "ro" or
# "none", or else None if the server's answer does not show that.
Probe = Callable[[socket.socket], str | None]

# Probes come from this port. It is privileged, as some exports demand, and below those that NFS
# clients use.
_PORT = 599
_TABLE = 5990  # The routing table for replies to a probe.
_IPV6_TRANSPARENT = 75
_ANSWER_SECONDS = 30
_MAX_RULES = 4  # So many are checked when all of an export's rules change together.
_MAX_CANDIDATES = 300
_UNASSIGNED = (ip_network("198.51.100.0/24"), ip_network("2001:db8::/64"))
_LEVEL_NAMES = {"rw": "read-write access", "ro": "read-only access", "none": "no access"}


def rule_for(rules: Sequence[Rule], address: Address) -> Rule | None:
    """Return the most specific rule that names an address."""
    matching = [rule for rule in rules if rule.kind == "ip" and address in ip_network(rule.to)]
    return max(matching, key=lambda rule: ip_network(rule.to).prefixlen, default=None)


def rules_to_check(rules: Sequence[Rule], changed: Rule | None) -> Sequence[Rule]:
    """Return the rules to check after a change."""
    return [changed] if changed else rules[-_MAX_RULES:]


def unlisted_address(record: ServerRecord, rules: Sequence[Rule]) -> Address | None:
    """Return an address that no rule admits, or None if the rules cover every address."""
    return next(filter(None, (address_in(record, n, rules) for n in ("0.0.0.0/0", "::/0"))), None)


def address_in(record: ServerRecord, text: str, rules: Sequence[Rule]) -> Address | None:
    """Return an address in a network that can reach the server, and that no narrower rule has."""
    network = ip_network(text)
    subnets = [ip_interface(each).network for card in record.interfaces for each in card.addresses]
    if not any(subnet.version == network.version for subnet in subnets):
        return None
    others = (ip_network(rule.to) for rule in rules if rule.kind == "ip")
    narrower = [o for o in others if o.prefixlen > network.prefixlen and o[0] in network]
    reserved = {subnet[end] for subnet in subnets if subnet.num_addresses > 2 for end in (0, -1)}
    ranges = (network, *subnets, *_UNASSIGNED)
    for address in chain.from_iterable(map(_first_addresses, ranges)):
        is_usable = address in network and address not in reserved and _is_unicast(address)
        if is_usable and not any(address in each for each in narrower):
            return address
    return None


def require(
    record: ServerRecord,
    port: int,
    client: Address,
    probe: Probe,
    level: str,
    who: str,
    tolerated: Collection[str] = (),
) -> None:
    """Raise unless the server gives a client that level of access, or one that is `tolerated`."""
    try:
        with connection(record.namespace, client, _server_for(record, client), port) as opened:
            found = probe(opened)
    except (OSError, struct.error) as error:
        raise DriverError(f"The file server could not be asked about {who}: {error}.") from None
    if found not in (None, level, *tolerated):
        raise DriverError(
            f"The file server gives {who} {_LEVEL_NAMES[str(found)]}, "
            f"and should give {_LEVEL_NAMES[level]}."
        )


@contextmanager
def connection(namespace: str, client: Address, server: str, port: int) -> Iterator[socket.socket]:
    """Connect from a client's address, inside the server's namespace. No packet leaves that.

    A routing rule sends the replies for the probe's port to the loopback device, so the real client
    notices nothing.
    """
    route = f"local {client} dev lo table {_TABLE}"
    rule = f"to {client} ipproto tcp dport {_PORT} lookup {_TABLE}"
    family = socket.AF_INET if client.version == 4 else socket.AF_INET6
    configure = partial(namespaces.configure, namespace, ip_version=client.version)
    try:
        configure("link set dev lo up", f"route replace {route}", f"rule add {rule}")
        with namespaces.call_in(namespace, lambda: socket.socket(family)) as opened:
            if client.version == 4:
                opened.setsockopt(socket.IPPROTO_IP, socket.IP_TRANSPARENT, 1)
            else:
                opened.setsockopt(socket.IPPROTO_IPV6, _IPV6_TRANSPARENT, 1)
            opened.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            # Closing resets the connection, so that the server sends nothing afterwards.
            opened.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            opened.settimeout(_ANSWER_SECONDS)
            opened.bind((str(client), _PORT))
            opened.connect((server, port))
            yield opened
    finally:  # This also removes what an interrupted call has left.
        configure(f"rule flush table {_TABLE}", f"route flush table {_TABLE}")


def receive(opened: socket.socket) -> bytes:
    """Read one message. Both RPC and SMB put its length in the four bytes before it."""
    with opened.makefile("rb") as stream:
        if len(header := stream.read(4)) < 4:
            raise ConnectionResetError("it closed the connection")
        return stream.read(int.from_bytes(header[1:]))


def _first_addresses(network: IPv4Network | IPv6Network) -> Iterator[Address]:
    return (network[n] for n in range(min(network.num_addresses, _MAX_CANDIDATES)))


def _server_for(record: ServerRecord, client: Address) -> str:
    return next(ip for ip in record.ips if ip_address(ip).version == client.version)


def _is_unicast(address: Address) -> bool:
    is_special = address.is_multicast or address.is_loopback or address.is_link_local
    return not (is_special or address.is_reserved or address.packed[0] == 0)
