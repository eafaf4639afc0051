"""Uplinks and attachments: the two kinds of link from the fabric to the machine's own network."""

from ipaddress import ip_network
from pathlib import Path

from skerry.core.errors import DriverError
from skerry.host import namespaces
from skerry.network.drivers.linux_bridge import fabric
from skerry.network.drivers.linux_bridge.fabric import Fabric
from skerry.network.drivers.protocol import Attachment, Uplink

_HERE = None  # The namespace that Skerry runs in.


def link_name(connector_id: str) -> str:
    return fabric.interface(fabric.CONNECTOR, connector_id)


def build(where: Fabric, link: Uplink | Attachment) -> None:
    """Make the link again from nothing. If that fails, remove what was made."""
    where.delete_link(link_name(link.id))
    try:
        if isinstance(link, Uplink):
            _join_provider(where, link)
        else:
            _attach_machine(where, link)
    except (DriverError, OSError):
        where.delete_link(link_name(link.id))
        raise


def _join_provider(where: Fabric, uplink: Uplink) -> None:
    """Become a port of a bridge, or take all the traffic of an interface that is otherwise idle."""
    cards = {card["ifname"]: card for card in namespaces.describe(_HERE, "-details", "address")}
    if (card := cards.get(uplink.interface)) is None:
        raise DriverError(f"This machine has no bridge or interface named {uplink.interface}.")
    is_bridge = card.get("linkinfo", {}).get("info_kind") == "bridge"
    in_use = "master" in card or any(each["scope"] == "global" for each in card["addr_info"])
    if in_use and not is_bridge:
        raise DriverError(
            f"This machine itself uses {uplink.interface}. Put it in a bridge, and name the bridge."
        )
    if card["mtu"] < uplink.mtu:
        raise DriverError(f"The MTU of {uplink.interface} is {card['mtu']}, below the network's.")
    namespaces.create(where.name)
    name = link_name(uplink.id)
    if is_bridge:
        # The bridge's own MTU would sink to that of a smaller port.
        near = _make_host_link(where, uplink.id, card["mtu"])
        # A bridge takes the lowest MAC address of its ports, and this one must not be it.
        namespaces.configure(
            _HERE,
            f"link set dev {near} addrgenmode none address fe:ff:{_octets(name)}",
            f"link set dev {near} master {uplink.interface} up",
        )
    else:
        namespaces.configure(
            _HERE,
            f"link add link {uplink.interface} name {name} netns {where.name} "
            "type macvlan mode passthru",
            f"link set dev {uplink.interface} up",
        )
    where.join("", name, uplink.id, uplink.network_id, uplink.mtu)


def _attach_machine(where: Fabric, attachment: Attachment) -> None:
    """Give the machine addresses on a network, and no route beyond its subnets."""
    plug = attachment.plug
    routes = [route for v in ("-4", "-6") for route in namespaces.describe(_HERE, v, "route")]
    for route in (route for route in routes if route["dst"] != "default"):
        for address in plug.addresses:
            if ip_network(address.cidr).overlaps(ip_network(route["dst"])):
                raise DriverError(
                    f"{address.cidr} overlaps with {route['dst']}, which this machine already "
                    f"reaches through {route.get('dev', 'a route')}."
                )
    namespaces.create(where.name)
    near = _make_host_link(where, attachment.id, plug.mtu)
    # The network's other hosts must neither route through the machine nor redirect its traffic.
    for switch in ("forwarding", "accept_redirects", "accept_ra"):
        for path in Path("/proc/sys/net").glob(f"ipv?/conf/{near}/{switch}"):
            path.write_text("0")
    namespaces.configure(
        _HERE,
        f"link set dev {near} address {plug.mac} up",
        *(
            f"address add {each.with_prefix} dev {near}{' nodad' if each.version == 6 else ''}"
            for each in plug.addresses
        ),
    )
    where.join("", link_name(attachment.id), attachment.id, plug.network_id, plug.mtu)


def _make_host_link(where: Fabric, connector_id: str, mtu: int) -> str:
    """Make a pair from the fabric to the machine, and return the name of the machine's end."""
    far = link_name(connector_id)
    near = fabric.host_end(far)
    namespaces.configure(
        _HERE, fabric.veth(near, far, where.name, mtu), f"link set dev {near} mtu {mtu}"
    )
    return near


def _octets(name: str) -> str:
    return bytes.fromhex(name[1:9]).hex(":")
