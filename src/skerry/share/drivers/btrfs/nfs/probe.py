"""Asking an NFS server what a client may do in an export, with one NFSv4.0 request (RFC 7530)."""

import os
import socket
import struct

from skerry.share.drivers.btrfs import probes

_GETFH, _LINK, _LOOKUP, _PUTROOTFH = 10, 11, 15, 24
_NOT_FOUND, _REFUSED, _READ_ONLY = 2, 13, 30
_INCONCLUSIVE = (10016, 10021)  # It wants Kerberos, or a later minor version.
_LAST_FRAGMENT = 1 << 31


def access_level(opened: socket.socket, *, path: str, export_id: int) -> str | None:
    """Look the export up, and ask for a link with no name and no target, which changes nothing.

    Ganesha tells a read-only client so before it finds that the request makes no sense.
    """
    steps = [*path_to(path), numbers(_GETFH), numbers(_LINK) + opaque(b"")]
    opened.sendall(compound(steps))

    reply = probes.receive(opened)
    if any(struct.unpack_from(">I", reply, 8)) or any(struct.unpack_from(">I", reply, 20)):
        return None  # The call was rejected before any export was looked at.
    status, _, done = struct.unpack_from(">3I", reply, 24)
    if status in _INCONCLUSIVE:
        return None
    if done < len(steps):
        if status not in (_NOT_FOUND, _REFUSED):
            raise OSError(f"it answered with NFS error {status}")
        return "none"
    # After 8 bytes for each step come the handle's length, its version, its flags and the id.
    (found,) = struct.unpack_from(">H", reply, 36 + 8 * (len(steps) - 1) + 6)
    if found != export_id:
        return "none"  # It is only a directory of the export above.
    return "ro" if status == _READ_ONLY else "rw"


def path_to(path: str) -> list[bytes]:
    names = [name for name in os.fsencode(path).split(b"/") if name]
    return [numbers(_PUTROOTFH), *(numbers(_LOOKUP) + opaque(name) for name in names)]


def compound(steps: list[bytes]) -> bytes:
    """Return a whole request, made as root."""
    root = numbers(0) + opaque(b"skerry") + numbers(0, 0, 0)
    call = numbers(int.from_bytes(os.urandom(4)), 0, 2, 100003, 4, 1)
    call += numbers(1) + opaque(root) + numbers(0, 0)  # AUTH_SYS, and no verifier.
    call += opaque(b"") + numbers(0, len(steps)) + b"".join(steps)
    return numbers(_LAST_FRAGMENT | len(call)) + call


def numbers(*values: int) -> bytes:
    return struct.pack(f">{len(values)}I", *values)


def opaque(data: bytes) -> bytes:
    return numbers(len(data)) + data + bytes(-len(data) % 4)
