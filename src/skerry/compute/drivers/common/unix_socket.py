"""Connecting to a Unix socket in a guest's directory, whose path may be of any length."""

import os
import socket
from pathlib import Path


def connect_unix_socket(path: Path, timeout: float | None) -> socket.socket:
    """Connect through the directory's descriptor, as a socket's path is cut at 107 bytes."""
    directory = os.open(path.parent, os.O_PATH)
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.settimeout(timeout)
        connection.connect(f"/proc/self/fd/{directory}/{path.name}")
    except OSError:
        connection.close()
        raise
    finally:
        os.close(directory)
    return connection
