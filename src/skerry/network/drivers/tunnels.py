"""VXLAN, which makes a network's bridges on all nodes into one.

A tunnel is made in the node's own namespace and lives in the fabric. So its packets use the node's
address, while the fabric still has none.
"""

import hashlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

from skerry.host import namespaces, programs
from skerry.network.drivers.protocol import SEGMENT_DIGITS

LETTER = "v"  # It takes the place of the first of its bridge's name.

_EVERYONE = "00:00:00:00:00:00"
_MTU = 65000  # A bridge takes the least of its links', and that must be the network's.


class Overlay(NamedTuple):
    address: str  # Of this node.
    port: int
    peers: Callable[[], Sequence[str]]  # The addresses of the others, as they are now.


def name_of(bridge: str) -> str:
    return LETTER + bridge[1:]


def provide(fabric: str, overlay: Overlay, bridge: str, network_id: str, alias: str | None) -> None:
    """Give a bridge a tunnel to every other node. `alias` is that of the one which it has."""
    name, peers = name_of(bridge), sorted(overlay.peers())
    # The alias is set last, and says what the tunnel was made for.
    wanted = hashlib.sha256(repr((overlay.address, overlay.port, peers)).encode()).hexdigest()
    if alias == wanted:
        return
    if alias is not None:
        namespaces.configure(fabric, f"link delete dev {name}")
    segment = int(network_id[:SEGMENT_DIGITS], 16)
    kind = f"type vxlan id {segment} local {overlay.address} dstport {overlay.port}"
    namespaces.configure(None, f"link add name {name} netns {fabric} mtu {_MTU} {kind}")
    floods = "".join(f"fdb append {_EVERYONE} dev {name} dst {peer}\n" for peer in peers)
    programs.run(*namespaces.enter(fabric), "bridge", "-batch", "-", stdin=floods)
    namespaces.configure(
        fabric,
        f"link set dev {name} addrgenmode none",
        f"link set dev {name} master {bridge} up",
        f"link set dev {name} alias {wanted}",
    )
