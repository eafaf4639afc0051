"""The ability to move a whole share server to another back end that has the same driver."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol, runtime_checkable

from skerry.core.backend import when_gone
from skerry.host.interfaces import Interface
from skerry.share.drivers.protocol import ExportPaths, Server, ServerInfo


class Image(NamedTuple):
    """A file that holds data of a server."""

    name: str
    path: Path
    size: int
    allocated: int
    parts: Sequence[int]  # The offsets of those that are not empty.


class ServerSource(NamedTuple):
    """A server as its driver describes it, for the same driver on another back end."""

    record: str
    directory: Path  # Its configuration and its state.
    images: Sequence[Image]
    # Skerry adds these two. The first names, for each pool of the source, the pool to copy it to.
    pools: Mapping[str, str] = {}
    address: str | None = None  # As in `Source`.


class Part(NamedTuple):
    """So much of a server's data as takes seconds to copy."""

    source: Path
    image: str  # Its name at the destination.
    offset: int


@runtime_checkable
class MigratingServers(Protocol):
    """Share server migration. Every call is safe to repeat.

    The copy is made while the source serves, and made exact once that is suspended. `start_server`
    then starts either of them, and the other is discarded. Shares and snapshots keep their ids.
    """

    def require_migratable(self, server: Server) -> None:
        """Refuse a server that cannot move, with the reason. Change nothing."""

    def server_source(self, server: Server) -> ServerSource: ...

    def prepare_copy(self, copy: Server, source: ServerSource) -> Sequence[Part]:
        """Begin a pass, and return all the parts in which the copy may differ from its source."""

    def copy_part(self, copy: Server, part: Part, address: str | None) -> None: ...

    def suspend_server(self, server: Server) -> None:
        """Stop a server that is unplugged. Nothing may change its data until `start_server`."""

    def finish_copy(
        self, copy: Server, source: ServerSource, interfaces: Sequence[Interface]
    ) -> tuple[ServerInfo, ExportPaths]:
        """Give a copy all that its source had besides data, and raise unless it could serve.

        It is not plugged in yet, and is left suspended.
        """

    @when_gone(None)
    def discard_copy(self, copy: Server) -> None:
        """Delete a suspended server with all its data, and leave its accounts in directories."""
