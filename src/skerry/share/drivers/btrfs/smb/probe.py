"""Asking an SMB server what a client may do in a share, by connecting to it (MS-SMB2, MS-NLMP)."""

import hmac
import os
import socket
import struct
from typing import NamedTuple

from skerry.share.drivers.btrfs import probes

_NEGOTIATE, _SESSION_SETUP, _TREE_CONNECT = 0, 1, 3
_DIALECT = 0x0210  # The last that lets a client connect to a share without signing.
_MORE_NEEDED = 0xC0000016
_REFUSALS = (0xC0000022, 0xC000006D, 0xC00000CC)  # Access denied, wrong password, no such share.
_WRITE_DATA = 2
_HEADER = struct.Struct("<4sHHIHHIIQIIQ16s")
_NTLM = b"NTLMSSP\0"
_NTLM_FLAGS = 0x00080205  # Unicode, a target's name, NTLM and its extended security.


class Login(NamedTuple):
    user: str
    nt_hash: bytes


class _Refused(Exception):
    """The server turned the client away."""


class _Session:
    def __init__(self, opened: socket.socket) -> None:
        self._opened, self._id, self._sent = opened, 0, 0

    def call(self, command: int, body: bytes) -> bytes:
        fields = (b"\xfeSMB", _HEADER.size, 0, 0, command, 1, 0, 0, self._sent, 0, 0, self._id, b"")
        request = _HEADER.pack(*fields) + body
        self._opened.sendall(len(request).to_bytes(4) + request)
        self._sent += 1
        reply = probes.receive(self._opened)
        header = _HEADER.unpack_from(reply)
        status, self._id = header[3], header[11]
        if status in _REFUSALS:
            raise _Refused
        if status not in (0, _MORE_NEEDED):
            raise OSError(f"it answered with SMB status {status:#x}")
        return reply[_HEADER.size :]

    def authenticate(self, message: bytes) -> bytes:
        body = struct.pack("<HBBIIHHQ", 25, 0, 1, 0, 0, _HEADER.size + 24, len(message), 0)
        return self.call(_SESSION_SETUP, body + message)[8:]


def access_level(opened: socket.socket, *, share: str, login: Login | None) -> str:
    """Sign in, as a guest if there is no `login`, and read the rights that the share grants."""
    session, path = _Session(opened), _utf16(f"\\\\{opened.getpeername()[0]}\\{share}")
    try:
        offer = struct.pack("<HHHHI16sQH", 36, 1, 1, 0, 0, os.urandom(16), 0, _DIALECT)
        session.call(_NEGOTIATE, offer)
        challenge = session.authenticate(_NTLM + struct.pack("<II16x", 1, _NTLM_FLAGS))
        session.authenticate(_answer(challenge, login))
        request = struct.pack("<4H", 9, 0, _HEADER.size + 8, len(path)) + path
        (rights,) = struct.unpack_from("<I", session.call(_TREE_CONNECT, request), 12)
    except _Refused:
        return "none"
    return "rw" if rights & _WRITE_DATA else "ro"


def _answer(challenge: bytes, login: Login | None) -> bytes:
    """Return NTLMv2's third message."""
    response = b""
    if login:
        length, _, start = struct.unpack_from("<HHI", challenge, 40)
        blob = b"\1\1" + bytes(14) + os.urandom(8) + bytes(4) + challenge[start : start + length]
        capitals = "".join(up if len(up := each.upper()) == 1 else each for each in login.user)
        key = hmac.digest(login.nt_hash, _utf16(capitals), "md5")
        response = hmac.digest(key, challenge[24:32] + blob, "md5") + blob
    parts = (b"", response, b"", _utf16(login.user if login else ""), b"", b"")
    message, offset = _NTLM + struct.pack("<I", 3), 64
    for part in parts:
        message += struct.pack("<HHI", len(part), len(part), offset)
        offset += len(part)
    return message + struct.pack("<I", _NTLM_FLAGS) + b"".join(parts)


def _utf16(text: str) -> bytes:
    return text.encode("utf-16-le")
