"""The ability to put a share server on several subnets."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from skerry.host.interfaces import Interface
from skerry.share.drivers.protocol import ExportPaths, Server


@runtime_checkable
class Multihoming(Protocol):
    def set_further_interfaces(self, server: Server, wanted: Sequence[Interface]) -> ExportPaths:
        """Serve on exactly these besides the first interface. No client that stays may notice.

        They are eth1, eth2 and so on in the server's namespace, which Skerry has plugged in. This
        follows `create_server`, and is safe to repeat.
        """
