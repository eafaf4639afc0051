"""Networks as Linux bridges, all inside one private namespace: the fabric.

The machine's own network is never touched. The fabric has no address, so a tenant cannot reach
it, and networks with the same CIDR stay apart. A bridge exists while something is plugged into it.
"""

import hashlib
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any

from skerry.core.inventory import Item
from skerry.host import interfaces, namespaces
from skerry.host.machine import Machine, file_lock
from skerry.host.requirements import IP, ROOT, Device, Program
from skerry.network.drivers import dhcp
from skerry.network.drivers.protocol import CABLE, LINK, Cable, Plug, Tap, offered_by_dhcp

Links = dict[str, dict[str, Any]]

# An interface's name is one of these letters and a hash of its alias, which is its owner's id.
_BRIDGE, _PORT, _DHCP, _CABLE = "b", "p", "d", "c"
_KINDS = {_BRIDGE: "bridge", _PORT: LINK, _DHCP: "DHCP link", _CABLE: CABLE}


class LinuxBridges:
    requirements = (ROOT, IP, Program("dnsmasq", "dnsmasq-base"), Device("/dev/net/tun", "tun"))

    def __init__(self, machine: Machine) -> None:
        self._fabric = machine.tag
        self._directory = machine.state_dir / "networks"
        self._dhcp = dhcp.DhcpServers(self._directory, machine.daemons("dhcp"))

    def plug_guest(self, plug: Plug) -> Tap:
        name, network_id = _interface(_PORT, plug.port_id), plug.network_id
        with self._locked():
            create = f"tuntap add dev {name} mode tap"
            self._join(create, name, plug.port_id, network_id, plug.mtu)
            if offered_by_dhcp(plug):
                namespace = self._namespace(network_id)
                self._wire(_DHCP, network_id, Cable(namespace, network_id), plug.mtu)
                namespaces.configure(namespace, *dhcp.INTERFACE_SETUP)
                self._dhcp.add(plug, namespace)
        return Tap(self._fabric, name)

    def plug_host(self, plug: Plug) -> str:
        namespace = self._namespace(plug.port_id)
        with self._locked():
            self._wire(_PORT, plug.port_id, Cable(namespace, plug.network_id), plug.mtu)
            interfaces.configure(namespace, plug.interface)
        return namespace

    def unplug(self, port_id: str, network_id: str) -> None:
        with self._locked():
            # The link goes first, because the kernel dismantles a namespace in the background.
            self._cut(_interface(_PORT, port_id))
            namespaces.delete(self._namespace(port_id))
            if not self._dhcp.remove(port_id, network_id, self._namespace(network_id)):
                self._cut(_interface(_DHCP, network_id))
                namespaces.delete(self._namespace(network_id))
            self._sweep()

    def connect(self, cable: Cable, mtu: int) -> None:
        with self._locked():
            self._wire(_CABLE, cable.namespace, cable, mtu)

    def disconnect(self, cable: Cable) -> None:
        with self._locked():
            if cable in self.cables():
                self._cut(_interface(_CABLE, cable.namespace))
            self._sweep()

    def cables(self) -> list[Cable]:
        links = self._links()
        return [
            Cable(link["ifalias"], links[link["master"]]["ifalias"])
            for name, link in links.items()
            if name[0] == _CABLE and link.get("master") in links
        ]

    def mend(self) -> None:
        with self._locked():
            for network_id in self._dhcp.dead():
                if namespaces.exists(namespace := self._namespace(network_id)):
                    self._dhcp.run(network_id, namespace)
            self._sweep()  # A cable goes with its namespace, which its owner may have deleted.

    def inventory(self) -> Iterator[Item]:
        links = self._links()
        cabled = {link.get("master") for name, link in links.items() if name[0] == _CABLE}
        for name, link in links.items():
            if name not in cabled:  # The cable answers for its bridge.
                yield Item(link["ifalias"], _KINDS[name[0]], foreign=name[0] == _CABLE)
        linked = {link["ifalias"] for link in links.values()}
        for namespace in namespaces.names(f"{self._fabric}-"):
            if (owner_id := namespace.removeprefix(f"{self._fabric}-")) not in linked:
                yield Item(owner_id, "unplugged namespace")
        yield from self._dhcp.inventory()

    def _locked(self) -> AbstractContextManager[None]:
        return file_lock(self._directory / ".lock")  # `skerry net exec` is another process.

    def _namespace(self, owner_id: str) -> str:
        return f"{self._fabric}-{owner_id}"

    def _links(self) -> Links:
        found = namespaces.links(self._fabric).items()
        return {name: link for name, link in found if name[0] in _KINDS and "ifalias" in link}

    def _wire(self, letter: str, owner_id: str, cable: Cable, mtu: int) -> None:
        name = _interface(letter, owner_id)
        namespaces.create(cable.namespace)
        peer = f"{interfaces.NAME} mtu {mtu} netns {cable.namespace}"
        create = f"link add name {name} type veth peer name {peer}"
        self._join(create, name, owner_id, cable.network_id, mtu)

    def _join(self, create: str, name: str, owner_id: str, network_id: str, mtu: int) -> None:
        """Put an interface on a network's bridge, and make either if it is missing."""
        namespaces.create(self._fabric)
        links, bridge = namespaces.links(self._fabric), _interface(_BRIDGE, network_id)
        create_bridge = f"link add name {bridge} type bridge mcast_snooping 0"
        namespaces.configure(
            self._fabric,
            *([] if bridge in links else [create_bridge]),
            f"link set dev {bridge} alias {network_id} addrgenmode none arp off",
            f"link set dev {bridge} up",
            *([] if name in links else [create]),
            f"link set dev {name} alias {owner_id} addrgenmode none mtu {mtu}",
            f"link set dev {name} master {bridge} up",
        )

    def _cut(self, name: str) -> None:
        if name in namespaces.links(self._fabric):
            namespaces.configure(self._fabric, f"link delete dev {name}")

    def _sweep(self) -> None:
        """Remove the bridges that nothing is plugged into, and with the last one the fabric."""
        links = self._links()
        bridges = {name for name in links if name[0] == _BRIDGE}
        idle = bridges - {link.get("master") for link in links.values()}
        if idle == links.keys():
            namespaces.delete(self._fabric)
        elif idle:
            namespaces.configure(self._fabric, *(f"link delete dev {name}" for name in idle))


def _interface(letter: str, owner_id: str) -> str:
    return letter + hashlib.sha256(owner_id.encode()).hexdigest()[:14]
