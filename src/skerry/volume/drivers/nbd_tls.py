"""TLS for NBD between nodes. Both ends prove that they have a key made from the cluster's."""

import json
from pathlib import Path
from typing import Literal

from skerry.core import files
from skerry.host.machine import Machine
from skerry.volume.drivers.protocol import Connection

_OBJECT, _USER = "tls", "node"


def options(connection: Connection) -> dict[str, str]:
    """Return what QEMU's NBD server or client needs, in order to demand TLS."""
    return {"tls-creds": _OBJECT} if connection.tls else {}


def provide(
    machine: Machine, connection: Connection, home: Path, endpoint: Literal["server", "client"]
) -> list[str]:
    """Leave the key in the directory that a daemon runs in, and return the daemon's arguments."""
    if not connection.tls:
        return []
    key = machine.derived_key(f"nbd {connection.id} {connection.password}")
    files.write(home / "keys.psk", f"{_USER}:{key.hex()}\n".encode())
    credentials = {"qom-type": "tls-creds-psk", "id": _OBJECT, "dir": ".", "endpoint": endpoint}
    user = {"username": _USER} if endpoint == "client" else {}
    return ["--object", json.dumps(credentials | user)]
