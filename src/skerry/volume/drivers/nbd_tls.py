"""TLS for NBD between nodes. Both ends prove that they have a key derived from the cluster's."""

import json
from pathlib import Path
from typing import Literal

from skerry.core import files
from skerry.host.machine import Machine
from skerry.volume.drivers.protocol import Connection

_OBJECT_ID, _USER = "tls", "node"


def options(connection: Connection) -> dict[str, str]:
    """Return what QEMU's NBD server or client needs, in order to demand TLS."""
    return {"tls-creds": _OBJECT_ID} if connection.tls else {}


def write_credentials(
    machine: Machine, connection: Connection, directory: Path, endpoint: Literal["server", "client"]
) -> list[str]:
    """Write the key to the directory that a daemon runs in, and return the daemon's arguments."""
    if not connection.tls:
        return []
    key = machine.derived_key(f"nbd {connection.id} {connection.password}")
    files.write(directory / "keys.psk", f"{_USER}:{key.hex()}\n".encode())
    credentials = {"qom-type": "tls-creds-psk", "id": _OBJECT_ID, "dir": ".", "endpoint": endpoint}
    user = {"username": _USER} if endpoint == "client" else {}
    return ["--object", json.dumps(credentials | user)]
