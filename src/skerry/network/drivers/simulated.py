"""A network driver that only remembers what is plugged in."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from skerry.core.errors import DriverError
from skerry.core.faults import Faults, SimulatedDriver, faultable
from skerry.core.inventory import Item
from skerry.core.json_store import JsonStore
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


class SimulatedNetwork(SimulatedDriver):
    def __init__(self, directory: Path, backend: str, faults: Faults) -> None:
        super().__init__("network", backend, faults)
        self._plugs = JsonStore(directory / "ports", Plug)
        self._standby = JsonStore(directory / "standby", Plug)
        self._cables = JsonStore(directory / "cables", Cable)
        self._connectors = JsonStore(
            directory / "fixtures", list[str]
        )  # The networks that each is on.

    @faultable
    def plug_guest(self, plug: Plug) -> Tap:
        self._plugs.put(plug.port_id, plug)
        return Tap("simulated", plug.port_id)

    def traffic(self, port_id: str) -> Traffic:
        return Traffic()  # No simulated guest sends anything.

    def plug_standby(self, plug: Plug) -> Tap:
        self._standby.put(plug.port_id, plug)
        return Tap("simulated", f"{plug.port_id}-standby")

    def unplug_standby(self, port_id: str) -> None:
        self._standby.discard(port_id)

    @faultable
    def activate(self, plug: Plug) -> None:
        self.unplug_standby(plug.port_id)

    def answers_elsewhere(self, plug: Plug) -> bool:
        return False  # No simulated guest sends anything.

    def flows(self, plug: Plug) -> list[Flow]:
        return []

    @faultable
    def add_flows(self, plug: Plug, flows: Sequence[Flow]) -> None:
        """A simulated network has no firewall."""

    @faultable
    def plug_host(self, plug: Plug) -> str:
        self._plugs.put(plug.port_id, plug)
        return f"simulated-{plug.port_id}"

    def refresh(self, plugs: Sequence[Plug]) -> None:
        """Nothing simulated has a lease or a filter."""

    def served_networks(self) -> dict[str, str]:
        return {}

    def is_sole_sender(self, port_id: str, address: str) -> bool:
        return False  # No simulated guest sends anything.

    def publish(self, zones: Sequence[Zone]) -> None:
        """A simulated network has no resolver."""

    def sync_connectors(self, connectors: Sequence[Connector]) -> dict[str, str]:
        built, failures = dict(self._connectors.items()), {}
        for connector_id in built.keys() - {connector.id for connector in connectors}:
            self._connectors.discard(connector_id)
        for connector in connectors:
            if built.get(connector.id) != connector.network_ids:
                try:
                    self.build(connector)
                except DriverError as error:
                    failures[connector.id] = str(error)
        return failures

    @faultable
    def build(self, connector: Connector) -> None:
        self._connectors.put(connector.id, connector.network_ids)

    @faultable
    def unplug(self, port_id: str, network_id: str) -> None:
        self._plugs.discard(port_id)
        self.unplug_standby(port_id)

    @faultable
    def connect(self, cable: Cable, mtu: int) -> None:
        self._cables.put(cable.key, cable)

    @faultable
    def disconnect(self, cable: Cable) -> None:
        if self._cables.get(cable.key) == cable:
            self._cables.discard(cable.key)

    def cables(self) -> list[Cable]:
        return [cable for _, cable in self._cables.items()]

    def repair(self) -> None:
        """Nothing simulated can die."""

    def inventory(self) -> Iterator[Item]:
        for port_id, plug in self._plugs.items():
            yield Item(port_id, LINK)
            yield Item(plug.network_id, "bridge")
        yield from (Item(port_id, STANDBY_LINK) for port_id in self._standby.names())
        for connector_id, network_ids in self._connectors.items():
            yield Item(connector_id, CONNECTOR)
            yield from (Item(network_id, "bridge") for network_id in network_ids)
        for cable in self.cables():
            yield Item(cable.namespace, CABLE, foreign=True)
