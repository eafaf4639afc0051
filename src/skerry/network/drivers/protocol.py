"""What a network driver does. Every call is safe to repeat."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from msgspec import Struct

from skerry.core.inventory import Item
from skerry.host.interfaces import Interface
from skerry.host.requirements import Requirement

LINK, CABLE = "link", "cable"  # The kinds of item that a plugged port and a `Cable` are.


class PlugAddress(Struct, frozen=True, kw_only=True):
    ip: str
    cidr: str
    gateway: str | None
    dhcp: bool
    nameservers: Sequence[str]
    routes: Sequence[tuple[str, str]]  # Destination and next hop.

    @property
    def with_prefix(self) -> str:
        return f"{self.ip}/{self.cidr.partition('/')[2]}"

    @property
    def version(self) -> int:
        return 6 if ":" in self.ip else 4

    @property
    def all_routes(self) -> list[tuple[str, str]]:
        everywhere = "::/0" if self.version == 6 else "0.0.0.0/0"
        return [*self.routes, *([(everywhere, self.gateway)] if self.gateway else [])]


class Plug(Struct, frozen=True):
    """A port. All its text has been parsed and written anew, so none of it is a user's."""

    port_id: str
    network_id: str
    mac: str
    mtu: int
    addresses: Sequence[PlugAddress]

    @property
    def interface(self) -> Interface:
        gateways = [address.gateway for address in self.addresses if address.gateway]
        return Interface([address.with_prefix for address in self.addresses], gateways, self.mac)


def offered_by_dhcp(plug: Plug) -> PlugAddress | None:
    return next((each for each in plug.addresses if each.dhcp and each.version == 4), None)


class Tap(NamedTuple):
    namespace: str
    name: str


class Cable(Struct, frozen=True):
    """Joins a network to a namespace whose owner sets its addresses, such as a share server."""

    namespace: str
    network_id: str


class NetworkDriver(Protocol):
    @property
    def requirements(self) -> Sequence[Requirement]: ...

    def plug_guest(self, plug: Plug) -> Tap:
        """Make a tap device for the port, and offer its address by DHCP."""

    def plug_host(self, plug: Plug) -> str:
        """Make a namespace that holds the port's addresses, and return its name."""

    def unplug(self, port_id: str, network_id: str) -> None:
        """Undo either kind of plugging. A network's last port takes the rest of it along."""

    def connect(self, cable: Cable, mtu: int) -> None:
        """Give a namespace, which is made if need be, an eth0 on a network."""

    def disconnect(self, cable: Cable) -> None:
        """Remove a cable, and leave its namespace."""

    def cables(self) -> Sequence[Cable]: ...

    def mend(self) -> None:
        """Start again what has died, and remove what nothing uses."""

    def inventory(self) -> Iterable[Item]:
        """Yield each `LINK` and `CABLE`, and what exists for each network."""
