"""The private namespace that holds every bridge, and the links on them.

It has no address, so a tenant cannot reach it, and networks with the same CIDR stay apart. A
bridge exists while something is plugged into it.
"""

import hashlib
from typing import Any

from skerry.core.errors import DriverError
from skerry.host import interfaces, namespaces
from skerry.network.drivers.linux_bridge import guest_service_rules, vxlan
from skerry.network.drivers.linux_bridge.vxlan import Overlay

Links = dict[str, dict[str, Any]]

# An interface's name is one of these letters and a hash. Its alias is its owner's id.
# The DHCP link leads to all of a network's guest services.
BRIDGE, PORT, DHCP, CABLE, CONNECTOR, STANDBY = _LETTERS = "bpdcfs"


def interface(letter: str, key: str) -> str:
    return letter + hashlib.sha256(key.encode()).hexdigest()[:14]


def host_end(link: str) -> str:
    """Return the name of the machine's end of a connector's link, if it has one."""
    return f"skerry{link[1:10]}"


class Fabric:
    def __init__(self, name: str, overlay: Overlay | None = None) -> None:
        self.name = name
        self.overlay = overlay

    def namespace(self, owner_id: str) -> str:
        """Return the name of a namespace that is connected to the fabric."""
        return f"{self.name}-{owner_id}"

    def links(self) -> Links:
        found = namespaces.links(self.name).items()
        return {name: link for name, link in found if name[0] in _LETTERS and "ifalias" in link}

    def join(self, create: str, name: str, owner_id: str, network_id: str, mtu: int) -> None:
        """Put an interface on a network's bridge, and make either if it is missing."""
        namespaces.create(self.name)
        links, bridge = namespaces.link_names(self.name), interface(BRIDGE, network_id)
        if bridge not in links:
            self.install_service_rules()
        create_bridge = f"link add name {bridge} type bridge mcast_snooping 0"
        namespaces.configure(
            self.name,
            *([] if bridge in links else [create_bridge]),
            f"link set dev {bridge} alias {network_id} addrgenmode none arp off",
            f"link set dev {bridge} up",
            *([] if name in links else [create]),
            f"link set dev {name} alias {owner_id} addrgenmode none mtu {mtu}",
            f"link set dev {name} master {bridge} up",
        )
        self.connect_nodes()

    def connect_namespace(
        self, letter: str, owner_id: str, namespace: str, network_id: str, mtu: int, card: int = 0
    ) -> None:
        """Give a namespace, which is made if need be, a card on a network."""
        name = interface(letter, owner_id)
        namespaces.create(namespace)
        create = veth(name, interfaces.name_of(card), namespace, mtu)
        self.join(create, name, owner_id, network_id, mtu)

    def install_service_rules(self) -> None:
        guest_service_rules.install(
            self.name, port_prefix=PORT, services_prefix=DHCP, cable_prefix=CABLE
        )

    def connect_nodes(self) -> None:
        """Join every bridge to the other nodes."""
        if self.overlay:
            links = namespaces.links(self.name)
            bridges = {
                name: link["ifalias"]
                for name, link in links.items()
                if name[0] == BRIDGE and "ifalias" in link
            }
            host_links = [host_end(name) for name in links if name[0] == CONNECTOR]
            vxlan.admit_only_members(self.name, self.overlay, list(bridges.values()), host_links)
            for name, network_id in bridges.items():
                tunnel = links.get(vxlan.name_of(name))
                alias = tunnel.get("ifalias", "") if tunnel else None
                vxlan.provide(self.name, self.overlay, name, network_id, alias)

    def delete_link(self, name: str) -> None:
        try:
            if name in namespaces.link_names(self.name):
                namespaces.configure(self.name, f"link delete dev {name}")
        except DriverError:
            if name in namespaces.link_names(self.name):  # Or it has just gone with its other end.
                raise

    def remove_unused(self) -> None:
        """Remove the bridges that nothing is plugged into, and with the last one the fabric."""
        links = self.links()
        bridges = {name for name in links if name[0] == BRIDGE}
        idle = bridges - {link.get("master") for link in links.values()}
        for bridge in idle:  # At once, or its number would be taken until the kernel has tidied up.
            self.delete_link(vxlan.name_of(bridge))
        if idle == links.keys():
            namespaces.delete(self.name)
        elif idle:
            namespaces.configure(self.name, *(f"link delete dev {name}" for name in idle))


def veth(name: str, peer: str, namespace: str, mtu: int) -> str:
    """Return the command that makes a pair, with one end in another namespace."""
    return f"link add name {name} type veth peer name {peer} mtu {mtu} netns {namespace}"
