"""Networks as Linux bridges, all inside one private namespace: the fabric.

The machine's own network is touched only for an `Uplink`, an `Attachment` or a cluster's tunnels.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager

from msgspec import Struct

from skerry.core.inventory import Item
from skerry.core.json_store import JsonStore
from skerry.host import interfaces, namespaces, sandbox
from skerry.host.machine import Machine, file_lock
from skerry.host.requirements import IP, ROOT, Device, Program
from skerry.network.drivers.linux_bridge import (
    fabric,
    firewall,
    guest_service_rules,
    moves,
)
from skerry.network.drivers.linux_bridge.connectors import Connectors
from skerry.network.drivers.linux_bridge.fabric import Fabric, interface
from skerry.network.drivers.linux_bridge.guest_services import GuestServices
from skerry.network.drivers.linux_bridge.router_advertisements import Advertisers
from skerry.network.drivers.linux_bridge.vxlan import Overlay
from skerry.network.drivers.protocol import (
    CABLE,
    CONNECTOR,
    LINK,
    STANDBY_LINK,
    Cable,
    Connector,
    Flow,
    Plug,
    Tap,
    Traffic,
    Zone,
)

_KINDS = {
    fabric.BRIDGE: "bridge",
    fabric.PORT: LINK,
    fabric.STANDBY: STANDBY_LINK,
    fabric.DHCP: "DHCP link",
    fabric.CONNECTOR: CONNECTOR,
}

_GUARDED = "guarded"
_REVISION = 2  # Raise it when ports are served differently, and running guests are served anew.


class _Plugged(Struct, frozen=True):
    plug: Plug
    is_guest: bool
    revision: int = 0


class LinuxBridges:
    requirements = (
        ROOT,
        IP,
        Program("dnsmasq", "dnsmasq-base"),
        Program("nft", "nftables"),
        sandbox.REQUIREMENT,
        Device("/dev/net/tun", "tun"),
    )

    def __init__(self, machine: Machine, overlay: Overlay | None = None) -> None:
        self._fabric = Fabric(machine.tag, overlay)
        self._directory = machine.state_dir / "networks"
        self._services = GuestServices(self._fabric, self._directory, machine)
        self._plugged = JsonStore(self._directory / "ports", _Plugged)
        self._elsewhere = JsonStore(self._directory / "elsewhere", list[Plug])
        self._advertisers = Advertisers(self._directory / "advertisers", machine.daemons("ra"))
        self._connectors = Connectors(self._fabric, self._directory / "fixtures", self._advertisers)
        self._has_current_rules = False

    def plug_guest(self, plug: Plug) -> Tap:
        name = interface(fabric.PORT, plug.port_id)
        with self._locked():
            self._fabric.join(_new_tap(name), name, plug.port_id, plug.network_id, plug.mtu)
            self._serve([_Plugged(plug, is_guest=True, revision=_REVISION)])
        return Tap(self._fabric.name, name)

    def traffic(self, port_id: str) -> Traffic:
        name, counters = interface(fabric.PORT, port_id), ("bytes", "packets", "errors", "dropped")
        for link in namespaces.describe(self._fabric.name, "-stats", "link"):
            if link["ifname"] == name:  # What the tap sends, the guest receives.
                return Traffic(*(link["stats64"][way][c] for way in ("tx", "rx") for c in counters))
        return Traffic()

    def plug_standby(self, plug: Plug) -> Tap:
        name = interface(fabric.STANDBY, plug.port_id)
        with self._locked():
            namespaces.configure(
                self._fabric.name,
                *([] if name in namespaces.link_names(self._fabric.name) else [_new_tap(name)]),
                f"link set dev {name} alias {plug.port_id} addrgenmode none mtu {plug.mtu}",
            )
        return Tap(self._fabric.name, name)

    def unplug_standby(self, port_id: str) -> None:
        with self._locked():
            self._fabric.delete_link(interface(fabric.STANDBY, port_id))

    def activate(self, plug: Plug) -> None:
        """The firewall knows a port by its link's name, so the standby takes that name too."""
        name, standby = (interface(each, plug.port_id) for each in (fabric.PORT, fabric.STANDBY))
        with self._locked():
            if standby in (links := namespaces.links(self._fabric.name)):
                namespaces.configure(
                    self._fabric.name,
                    *([f"link delete dev {name}"] if name in links else []),
                    f"link set dev {standby} down",
                    f"link set dev {standby} name {name}",
                )
            if standby in links or "master" not in links.get(name, {}):
                self.plug_guest(plug)
            moves.announce(self._fabric, plug)

    def answers_elsewhere(self, plug: Plug) -> bool:
        return moves.answers_arp(self._fabric, plug)

    def flows(self, plug: Plug) -> list[Flow]:
        return list(moves.flows(self._fabric, plug)) if plug.guard else []

    def add_flows(self, plug: Plug, flows: Sequence[Flow]) -> None:
        if flows:
            moves.add_flows(self._fabric, plug, flows)

    def plug_host(self, plug: Plug) -> str:
        namespace = self._fabric.namespace(plug.port_id)
        with self._locked():
            self._fabric.connect_namespace(
                fabric.PORT, plug.port_id, namespace, plug.network_id, plug.mtu
            )
            self._serve([_Plugged(plug, is_guest=False, revision=_REVISION)])
            interfaces.configure(namespace, plug.interface)
        return namespace

    def refresh(self, plugs: Sequence[Plug]) -> None:
        with self._locked():
            self._update_service_rules()
            known = {port_id: self._plugged.get(port_id) for port_id in self._plugged.names()}
            wanted = [
                _Plugged(plug, self._is_guest(plug, known[plug.port_id]), _REVISION)
                for plug in plugs
                if plug.port_id in known
            ]
            changed = [
                each
                for each in wanted
                if known[each.plug.port_id] != each
                or (each.is_guest and self._services.has_lost_lease(each.plug))
            ]
            if changed and namespaces.exists(self._fabric.name):
                self._serve(changed)
            # A group has members on other nodes too.
            others = [plug for plug in plugs if plug.guard and plug.port_id not in known]
            if self._fabric.overlay and others != (self._elsewhere.get(_GUARDED) or []):
                self._load(self._firewall_rules([], others))
                self._elsewhere.put(_GUARDED, others)

    def unplug(self, port_id: str, network_id: str) -> None:
        with self._locked():
            # The link goes first, because the kernel dismantles a namespace in the background.
            self._fabric.delete_link(interface(fabric.PORT, port_id))
            self.unplug_standby(port_id)
            namespaces.delete(self._fabric.namespace(port_id))
            guests = self._guests()
            was_guest = guests.pop(port_id, None)
            is_last = all(each.network_id != network_id for each in guests.values())
            self._services.remove(port_id, network_id, is_last=is_last)
            self._fabric.remove_unused()
            rules: list[str] = []
            if was_guest and namespaces.exists(self._fabric.name):
                rules += self._owner_rules(guests.values())
                self._services.forget_addresses(was_guest)
            if (gone := self._plugged.get(port_id)) and firewall.concerns(gone.plug):
                rules += self._firewall_rules([])
            self._load(rules)
            self._plugged.discard(port_id)

    def served_networks(self) -> dict[str, str]:
        return self._services.namespaces()

    def is_sole_sender(self, port_id: str, address: str) -> bool:
        plugged = self._plugged.get(port_id)  # It is stored after the rules are in force.
        return bool(plugged and plugged.is_guest and address in plugged.plug.ipv4_addresses)

    def publish(self, zones: Sequence[Zone]) -> None:
        with self._locked():
            self._services.publish(zones)

    def sync_connectors(self, connectors: Sequence[Connector]) -> dict[str, str]:
        with self._locked():
            return self._connectors.sync_connectors(connectors)

    def connect(self, cable: Cable, mtu: int) -> None:
        with self._locked():
            self._fabric.connect_namespace(
                fabric.CABLE, cable.key, cable.namespace, cable.network_id, mtu, cable.card
            )

    def disconnect(self, cable: Cable) -> None:
        with self._locked():
            if cable in self.cables():
                self._fabric.delete_link(interface(fabric.CABLE, cable.key))
            self._fabric.remove_unused()

    def cables(self) -> list[Cable]:
        links = self._fabric.links()
        return [
            Cable.from_key(link["ifalias"], links[link["master"]]["ifalias"])
            for name, link in links.items()
            if name[0] == fabric.CABLE and link.get("master") in links
        ]

    def repair(self) -> None:
        with self._locked():
            self._services.restart_dead()
            # A cable goes with its namespace, which its owner may delete.
            self._fabric.remove_unused()
            self._fabric.connect_nodes()

    def inventory(self) -> Iterator[Item]:
        links, prefix = self._fabric.links(), self._fabric.namespace("")
        cabled = {link.get("master") for name, link in links.items() if name[0] == fabric.CABLE}
        for name, link in links.items():
            if name[0] == fabric.CABLE:
                yield Item(Cable.from_key(link["ifalias"], "").namespace, CABLE, foreign=True)
            elif name not in cabled:  # The cable's own item already covers its bridge.
                yield Item(link["ifalias"], _KINDS[name[0]])
        linked = {link["ifalias"] for link in links.values()}
        for namespace in namespaces.names(prefix):
            if (owner_id := namespace.removeprefix(prefix)) not in linked:
                yield Item(owner_id, "unplugged namespace")
        yield from (Item(router_id, CONNECTOR) for router_id in self._advertisers.running())
        yield from self._services.inventory()

    def _locked(self) -> AbstractContextManager[None]:
        return file_lock(self._directory / ".lock")  # `skerry net exec` is another process.

    def _serve(self, changed: Sequence[_Plugged]) -> None:
        """Set up firewall and leases. The ports are stored last, so that a failure is retried."""
        before = [each for one in changed if (each := self._plugged.get(one.plug.port_id))]
        rules: list[str] = []
        if any(firewall.concerns(each.plug) for each in (*before, *changed)):
            rules += self._firewall_rules([each.plug for each in changed])
        if guests := {each.plug.port_id: each.plug for each in changed if each.is_guest}:
            rules += self._owner_rules((self._guests() | guests).values())
        self._load(rules)
        for each in before:
            if each.is_guest:
                self._services.forget_addresses(each.plug)
        for each in changed:
            if each.is_guest:
                self._services.add(each.plug)
            self._plugged.put(each.plug.port_id, each)

    def _is_guest(self, plug: Plug, stored: _Plugged | None) -> bool:
        """Whether a port is a guest's. If its file is damaged, only a host's has a namespace."""
        if stored:
            return stored.is_guest
        return not namespaces.exists(self._fabric.namespace(plug.port_id))

    def _guests(self) -> dict[str, Plug]:
        return {port_id: each.plug for port_id, each in self._plugged.items() if each.is_guest}

    def _load(self, rules: Sequence[str]) -> None:
        """Load all in one transaction, since the kernel pauses after each that removes a rule."""
        if rules:
            namespaces.load_rules(self._fabric.name, rules)

    def _owner_rules(self, guests: Collection[Plug]) -> list[str]:
        """Say which port has each address. One that is moving belongs to neither port."""
        self._update_service_rules()
        holders = Counter((each.network_id, ip) for each in guests for ip in each.ipv4_addresses)
        owners = [
            (interface(fabric.PORT, each.port_id), ip)
            for each in guests
            for ip in each.ipv4_addresses
            if holders[each.network_id, ip] == 1
        ]
        return list(guest_service_rules.owner_commands(owners))

    def _update_service_rules(self) -> None:
        """Replace the rules of a fabric that an earlier release left running."""
        if not self._has_current_rules and namespaces.exists(self._fabric.name):
            self._fabric.install_service_rules()
            self._has_current_rules = True

    def _firewall_rules(
        self, changed: Sequence[Plug], others: Sequence[Plug] | None = None
    ) -> list[str]:
        others = self._elsewhere.get(_GUARDED) or [] if others is None else others
        plugs = {port_id: each.plug for port_id, each in self._plugged.items()}
        plugs |= {plug.port_id: plug for plug in changed}
        return list(firewall.commands(self._fabric, plugs.values(), others))


def _new_tap(name: str) -> str:
    return f"tuntap add dev {name} mode tap"
