"""Building and removing routers, uplinks and attachments, until they match a list."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct, field

from skerry.core.errors import DriverError
from skerry.core.json_store import JsonStore
from skerry.host import namespaces
from skerry.network.drivers.linux_bridge import fabric, host_links, routers
from skerry.network.drivers.linux_bridge.fabric import Fabric
from skerry.network.drivers.linux_bridge.router_advertisements import Advertisers
from skerry.network.drivers.protocol import Connector, RouterPlan


class _Built(Struct, frozen=True):
    # None while it is being built or changed.
    connector: Connector | None = field(default=None, name="fixture")
    revision: int = 0  # Of the rules that a router was built with.


class Connectors:
    def __init__(self, where: Fabric, directory: Path, advertisers: Advertisers) -> None:
        self._fabric = where
        self._advertisers = advertisers
        self._built = JsonStore(directory, _Built)

    def sync_connectors(self, wanted: Sequence[Connector]) -> dict[str, str]:
        """Return the reason for each that could not be built or removed. That stops no other."""
        failures: dict[str, str] = {}

        @contextmanager
        def recording_failure(connector_id: str) -> Iterator[None]:
            try:
                yield
            except (DriverError, OSError) as error:
                failures[connector_id] = str(error)

        built = {name: self._built.get(name) for name in self._built.names()}
        if not (built or wanted):
            return failures
        unwanted = built.keys() - {connector.id for connector in wanted}
        for connector_id in unwanted:
            with recording_failure(connector_id):
                self._remove(connector_id)
        # A link goes with its other end, and all of them go when the machine restarts.
        working = {name for name, link in self._fabric.links().items() if "master" in link}
        for connector in wanted:
            is_whole = _link_names(connector) <= working and not self._lacks_namespace(connector)
            with recording_failure(connector.id):
                if built.get(connector.id) != _as_built(connector) or not is_whole:
                    self._build(connector)
                if isinstance(connector, RouterPlan):
                    self._advertisers.run(connector, self._fabric.namespace(connector.id))
        if unwanted or failures:
            self._fabric.remove_unused()
        return failures

    def _lacks_namespace(self, connector: Connector) -> bool:
        """Check for the namespace itself, since the kernel removes its links only later."""
        namespace = self._fabric.namespace(connector.id)
        return isinstance(connector, RouterPlan) and not namespaces.exists(namespace)

    def _build(self, connector: Connector) -> None:
        self._built.put(connector.id, _Built())
        if isinstance(connector, RouterPlan):
            self._advertisers.stop(connector.id)  # Its namespace may have gone.
            self._delete_links(
                connector.id, set() if self._lacks_namespace(connector) else _link_names(connector)
            )
            routers.build(self._fabric, connector)
        else:
            host_links.build(self._fabric, connector)
        self._built.put(connector.id, _as_built(connector))

    def _remove(self, connector_id: str) -> None:
        self._advertisers.stop(connector_id)
        self._delete_links(connector_id, keep=set())
        self._fabric.delete_link(
            host_links.link_name(connector_id)
        )  # A crash may have left it with no alias.
        namespaces.delete(self._fabric.namespace(connector_id))
        self._built.discard(connector_id)

    def _delete_links(self, connector_id: str, keep: set[str]) -> None:
        for name, link in self._fabric.links().items():
            if name[0] == fabric.CONNECTOR and link["ifalias"] == connector_id and name not in keep:
                self._fabric.delete_link(name)


def _as_built(connector: Connector) -> _Built:
    return _Built(connector, routers.REVISION if isinstance(connector, RouterPlan) else 0)


def _link_names(connector: Connector) -> set[str]:
    if isinstance(connector, RouterPlan):
        return set(map(routers.link_name, connector.plugs))
    return {host_links.link_name(connector.id)}
