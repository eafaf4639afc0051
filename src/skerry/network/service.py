"""The network service, and what the compute service lends it."""

from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from skerry.cluster.cluster import Cluster
from skerry.core.backend import Backend
from skerry.core.database import Database, Transaction
from skerry.core.quota import Quota
from skerry.network.drivers.protocol import NetworkDriver
from skerry.network.metadata_server import MetadataServer, Request, Response
from skerry.network.settings import NetworkSettings


@dataclass
class DeviceHooks:
    """What the compute service, which is in a higher layer, tells about its servers."""

    # Given the ids of devices, it returns the host names of those that it knows.
    host_names: Callable[[Transaction, Set[str]], Mapping[str, str]] = lambda *_: {}
    # Given a column of devices' ids, it returns an expression for their hosts.
    host_of: Callable[[sa.Column[Any]], sa.ColumnElement[Any]] = lambda _: sa.null()
    # Given the id of a device, it answers that device's request for metadata.
    respond: Callable[[str, Request], Response] = lambda *_: Response(status=404)


@dataclass(frozen=True)
class NetworkService:
    """It has no operations. A port's device plugs it in, and `sync` keeps the rest in step."""

    db: Database
    cluster: Cluster
    settings: NetworkSettings
    quota: Quota
    backend: Backend[NetworkDriver]
    lock: Path  # Held from reading the rows until the driver has followed them.
    failures: dict[str, str] = field(default_factory=dict)  # Why a connector is missing, by its id.
    devices: DeviceHooks = field(default_factory=DeviceHooks)
    metadata_server: MetadataServer = field(default_factory=MetadataServer)

    def driver_on(self, node: str) -> NetworkDriver:
        is_here = node == self.cluster.name
        return self.backend.usable() if is_here else self.cluster.reach(node, NetworkDriver)
