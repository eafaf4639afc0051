"""VXLAN, which makes a network's bridges on all nodes into one.

A tunnel is made in the node's own namespace and lives in the fabric. So its packets use the node's
address, while the fabric still has none.
"""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from ipaddress import ip_address
from typing import NamedTuple

from skerry.host import namespaces, programs
from skerry.network.drivers.protocol import SEGMENT_DIGITS

LETTER = "v"  # A tunnel has its bridge's name, with this as the first letter.

_EVERYONE = "00:00:00:00:00:00"
_SEGMENT_FIELD = "@th,96,24"  # In bits, from the start of the UDP header.
_MTU = 65000  # A bridge takes the least of its links', and that must be the network's.


class Overlay(NamedTuple):
    address: str  # Of this node.
    port: int
    peers: Callable[[], Sequence[str]]  # The addresses of the others, as they are now.


def name_of(bridge: str) -> str:
    return LETTER + bridge[1:]


def admit_only_members(
    table: str, overlay: Overlay, network_ids: Sequence[str], host_links: Sequence[str]
) -> None:
    """Drop these networks' packets unless a member sent them, in the node's own namespace.

    `host_links` lead to tenants' networks, where any source can be forged. Other software's VXLAN
    may share the port, and is left alone. A reload of the machine's firewall may remove the table,
    so it is looked for each time.
    """
    rules = "\n".join(_rules(overlay, network_ids, host_links)) if network_ids else ""
    mark = hashlib.sha256(rules.encode()).hexdigest()
    loaded = programs.run("nft", "list", "table", "inet", table, accept=(0, 1))
    if mark in loaded or not (rules or loaded):
        return
    fresh = [f"table inet {table} {{", f'comment "{mark}"', rules, "}"]
    emptied = [f"table inet {table}", f"delete table inet {table}"]
    namespaces.load_rules(None, [*emptied, *(fresh if rules else ())])


def provide(fabric: str, overlay: Overlay, bridge: str, network_id: str, alias: str | None) -> None:
    """Give a bridge a tunnel to every other node. `alias` is that of the one which it has."""
    name, peers = name_of(bridge), sorted(overlay.peers())
    # The alias is set last, and says what the tunnel was made for.
    wanted = hashlib.sha256(repr((overlay.address, overlay.port, peers)).encode()).hexdigest()
    if alias == wanted:
        return
    if alias is not None:
        namespaces.configure(fabric, f"link delete dev {name}")
    kind = f"type vxlan id {_segment(network_id)} local {overlay.address} dstport {overlay.port}"
    namespaces.configure(None, f"link add name {name} netns {fabric} mtu {_MTU} {kind}")
    floods = "".join(f"fdb append {_EVERYONE} dev {name} dst {peer}\n" for peer in peers)
    programs.run(*namespaces.enter(fabric), "bridge", "-batch", "-", stdin=floods)
    namespaces.configure(
        fabric,
        f"link set dev {name} addrgenmode none",
        f"link set dev {name} master {bridge} up",
        f"link set dev {name} alias {wanted}",
    )


def _segment(network_id: str) -> int:
    return int(network_id[:SEGMENT_DIGITS], 16)


def _rules(
    overlay: Overlay, network_ids: Sequence[str], host_links: Sequence[str]
) -> Iterator[str]:
    own = ip_address(overlay.address)
    family = "ip" if own.version == 4 else "ip6"
    members = sorted(
        str(ip) for ip in map(ip_address, overlay.peers()) if ip.version == own.version
    )
    segments = ", ".join(map(str, sorted(map(_segment, network_ids))))
    yield "chain input { type filter hook input priority 0;"
    yield f"udp dport {overlay.port} {_SEGMENT_FIELD} {{ {segments} }} jump tenants"
    yield "}"
    yield "chain tenants {"
    yield from (f'iifname "{name}" drop' for name in sorted(host_links))
    if members:
        yield f"{family} saddr {{ {', '.join(members)} }} {family} daddr {own} accept"
    yield "counter drop"
    yield "}"
