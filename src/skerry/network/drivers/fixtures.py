"""Routers, uplinks and attachments, made to match a list."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from skerry.core.errors import DriverError
from skerry.core.json_store import JsonStore
from skerry.host import namespaces
from skerry.network.drivers import fabric, outlets, routing
from skerry.network.drivers.fabric import Fabric
from skerry.network.drivers.protocol import Fixture, RouterPlan


class _Built(Struct, frozen=True):
    fixture: Fixture | None = None  # None while it is being built or changed.
    revision: int = 0  # Of the rules that a router was built with.


class Fixtures:
    def __init__(self, where: Fabric, directory: Path) -> None:
        self._fabric = where
        self._built = JsonStore(directory, _Built)

    def arrange(self, wanted: Sequence[Fixture]) -> dict[str, str]:
        """Return why, for each that could not be built or removed. The others have their turn."""
        troubles: dict[str, str] = {}

        @contextmanager
        def noting(fixture_id: str) -> Iterator[None]:
            try:
                yield
            except (DriverError, OSError) as error:
                troubles[fixture_id] = str(error)

        built = {name: self._built.get(name) for name in self._built.names()}
        if not (built or wanted):
            return troubles
        unwanted = built.keys() - {fixture.id for fixture in wanted}
        for fixture_id in unwanted:
            with noting(fixture_id):
                self._remove(fixture_id)
        # A link goes with its other end, and all of them go when the machine restarts.
        working = {name for name, link in self._fabric.links().items() if "master" in link}
        for fixture in wanted:
            is_whole = _link_names(fixture) <= working and not self._lacks_namespace(fixture)
            if built.get(fixture.id) != _as_built(fixture) or not is_whole:
                with noting(fixture.id):
                    self._build(fixture)
        if unwanted or troubles:
            self._fabric.sweep()
        return troubles

    def _lacks_namespace(self, fixture: Fixture) -> bool:
        """Its links linger for a while, since the kernel dismantles one in the background."""
        namespace = self._fabric.namespace(fixture.id)
        return isinstance(fixture, RouterPlan) and not namespaces.exists(namespace)

    def _build(self, fixture: Fixture) -> None:
        self._built.put(fixture.id, _Built())
        if isinstance(fixture, RouterPlan):
            self._cut(fixture.id, set() if self._lacks_namespace(fixture) else _link_names(fixture))
            routing.build(self._fabric, fixture)
        else:
            outlets.build(self._fabric, fixture)
        self._built.put(fixture.id, _as_built(fixture))

    def _remove(self, fixture_id: str) -> None:
        self._cut(fixture_id, keep=set())
        self._fabric.cut(outlets.link_name(fixture_id))  # A crash may have left it with no alias.
        namespaces.delete(self._fabric.namespace(fixture_id))
        self._built.discard(fixture_id)

    def _cut(self, fixture_id: str, keep: set[str]) -> None:
        for name, link in self._fabric.links().items():
            if name[0] == fabric.FIXTURE and link["ifalias"] == fixture_id and name not in keep:
                self._fabric.cut(name)


def _as_built(fixture: Fixture) -> _Built:
    return _Built(fixture, routing.REVISION if isinstance(fixture, RouterPlan) else 0)


def _link_names(fixture: Fixture) -> set[str]:
    if isinstance(fixture, RouterPlan):
        return set(map(routing.link_name, fixture.plugs))
    return {outlets.link_name(fixture.id)}
