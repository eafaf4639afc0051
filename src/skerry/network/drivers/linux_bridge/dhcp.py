"""One dnsmasq for each network that has guests.

It answers from a link-local address, so it takes none from the subnet. Leases are static and never
expire, so it keeps no state and a change is a restart.
"""

from collections.abc import Iterator
from ipaddress import IPv4Network
from pathlib import Path

from skerry.core import files
from skerry.core.inventory import Item
from skerry.core.json_store import JsonStore
from skerry.host import namespaces
from skerry.host.daemons import Daemons
from skerry.network.drivers.protocol import Plug, PlugAddress, offered_by_dhcp

_OPTIONS = (
    "port=0",  # DNS has a dnsmasq of its own, which a change of leases does not restart.
    "pid-file=",
    "leasefile-ro",
    "log-facility=-",
    "quiet-dhcp",
    "no-ping",
    "dhcp-authoritative",
    "dhcp-broadcast",
    "dhcp-ignore-clid",
    "dhcp-ignore=tag:!known",  # The machines of a provider network have their own server.
    "dhcp-lease-max=100000",
)


class DhcpServers:
    def __init__(self, directory: Path, daemons: Daemons) -> None:
        self._directory = directory
        self._daemons = daemons

    def add(self, plug: Plug, namespace: str) -> None:
        self._leases(plug.network_id).put(plug.port_id, plug)
        self.run(plug.network_id, namespace)

    def has_lease(self, plug: Plug) -> bool:
        return self._leases(plug.network_id).get(plug.port_id) is not None

    def remove(self, port_id: str, network_id: str, namespace: str) -> bool:
        """Withdraw a port's lease, if it has one. Return whether the server is still needed."""
        leases = self._leases(network_id)
        if not (self._directory / network_id).exists():
            return False
        leases.discard(port_id)
        if not leases.names():
            self._daemons.stop(network_id)
            files.remove_tree(self._directory / network_id)
            return False
        if namespaces.exists(namespace):
            self.run(network_id, namespace)
        return True

    def run(self, network_id: str, namespace: str) -> None:
        """Make sure that a server runs with the current leases."""
        leases = [plug for _, plug in self._leases(network_id).items()]
        wanted = "\n".join(_configuration(leases)).encode() + b"\n"
        path = self._directory / network_id / "dnsmasq.conf"
        if self._daemons.is_running(network_id) and path.exists() and path.read_bytes() == wanted:
            return
        self._daemons.stop(network_id)
        files.write(path, wanted)
        log = path.with_suffix(".log")
        command = ["dnsmasq", "--keep-in-foreground", f"--conf-file={path.name}"]
        self._daemons.start(
            network_id,
            [*namespaces.enter(namespace), *command],
            log,
            ready=lambda: b"started, version" in log.read_bytes(),
        )

    def dead(self) -> list[str]:
        return [each for each in self._network_ids() if not self._daemons.is_running(each)]

    def inventory(self) -> Iterator[Item]:
        yield from (Item(network_id, "DHCP leases") for network_id in self._network_ids())
        yield from (Item(network_id, "DHCP server") for network_id in self._daemons.running())

    def _network_ids(self) -> list[str]:
        return [path.name for path in files.children(self._directory) if path.is_dir()]

    def _leases(self, network_id: str) -> JsonStore[Plug]:
        return JsonStore(self._directory / network_id / "leases", Plug)


def _configuration(leases: list[Plug]) -> Iterator[str]:
    yield from _OPTIONS
    tags: dict[str, str] = {}
    for plug in leases:
        if address := offered_by_dhcp(plug):
            if address.cidr not in tags:
                tags[address.cidr] = f"subnet{len(tags)}"
                yield from _subnet(tags[address.cidr], address, plug.mtu)
            yield f"dhcp-host={plug.mac},{address.ip},infinite"


def _subnet(tag: str, address: PlugAddress, mtu: int) -> Iterator[str]:
    cidr = IPv4Network(address.cidr)
    yield f"shared-network=eth0,{cidr.network_address}"
    yield f"dhcp-range=set:{tag},{cidr.network_address},static,{cidr.netmask},infinite"
    # An option with no value is left out of the reply, where dnsmasq would offer itself.
    options = {
        "router": [address.gateway] if address.gateway else [],
        "dns-server": [server for server in address.nameservers if ":" not in server],
        "domain-name": address.search_domains,
        "mtu": [str(mtu)],
        # A client that is given routes ignores the router option, so the default route is here too.
        "classless-static-route": [part for route in address.guest_routes for part in route],
    }
    for name, values in options.items():
        yield ",".join([f"dhcp-option=tag:{tag}", f"option:{name}", *values])
