from collections.abc import Iterator, Sequence
from pathlib import Path

from skerry.core.errors import DriverError
from skerry.core.faults import Faults, SimulatedDriver, faultable
from skerry.core.inventory import Item
from skerry.core.json_store import JsonStore
from skerry.network.drivers.protocol import CABLE, FIXTURE, LINK, Cable, Fixture, Plug, Tap, Zone


class SimulatedNetwork(SimulatedDriver):
    def __init__(self, directory: Path, backend: str, faults: Faults) -> None:
        super().__init__("network", backend, faults)
        self._plugs = JsonStore(directory / "ports", Plug)
        self._cables = JsonStore(directory / "cables", Cable)
        self._fixtures = JsonStore(
            directory / "fixtures", list[str]
        )  # The networks that each is on.

    @faultable
    def plug_guest(self, plug: Plug) -> Tap:
        self._plugs.put(plug.port_id, plug)
        return Tap("simulated", plug.port_id)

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

    def arrange(self, fixtures: Sequence[Fixture]) -> dict[str, str]:
        built, troubles = dict(self._fixtures.items()), {}
        for fixture_id in built.keys() - {fixture.id for fixture in fixtures}:
            self._fixtures.discard(fixture_id)
        for fixture in fixtures:
            if built.get(fixture.id) != fixture.network_ids:
                try:
                    self.build(fixture)
                except DriverError as error:
                    troubles[fixture.id] = str(error)
        return troubles

    @faultable
    def build(self, fixture: Fixture) -> None:
        self._fixtures.put(fixture.id, fixture.network_ids)

    @faultable
    def unplug(self, port_id: str, network_id: str) -> None:
        self._plugs.discard(port_id)

    @faultable
    def connect(self, cable: Cable, mtu: int) -> None:
        self._cables.put(cable.namespace, cable)

    @faultable
    def disconnect(self, cable: Cable) -> None:
        if self._cables.get(cable.namespace) == cable:
            self._cables.discard(cable.namespace)

    def cables(self) -> list[Cable]:
        return [cable for _, cable in self._cables.items()]

    def mend(self) -> None:
        """Nothing simulated can die."""

    def inventory(self) -> Iterator[Item]:
        for port_id, plug in self._plugs.items():
            yield Item(port_id, LINK)
            yield Item(plug.network_id, "bridge")
        for fixture_id, network_ids in self._fixtures.items():
            yield Item(fixture_id, FIXTURE)
            yield from (Item(network_id, "bridge") for network_id in network_ids)
        for cable in self.cables():
            yield Item(cable.namespace, CABLE, foreign=True)
