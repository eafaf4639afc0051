"""A client of a server's consoles."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

TIMEOUT = 60
# The demo's guest has no login prompt, so this gives it a shell on its serial port.
SERIAL_SHELL = "(while :; do setsid sh -c 'exec sh </dev/ttyS0 >/dev/ttyS0 2>&1'; done) &"


def serial_url(user, server):
    return user.act(server, "os-getSerialConsole", {"type": "serial"})["url"]


def viewer_url(user, server):
    return user.act(server, "os-getVNCConsole", {"type": "novnc"})["url"]


def vnc_url(user, server):
    """Return the WebSocket that noVNC's page would open."""
    page = urlsplit(viewer_url(user, server))
    (path,) = parse_qs(page.query)["path"]
    return f"{page.scheme.replace('http', 'ws')}://{page.netloc}/{path}"


def token_in(url):
    return re.search("[0-9a-f]{64}", url)[0]


def open_console(url, **options):
    return connect(url, proxy=None, open_timeout=TIMEOUT, **options)


def read_until(console, mark):
    received = b""
    while mark not in received:
        received += console.recv(TIMEOUT)
    return received


def echoes(url, **options):
    """Return whether a simulated guest's serial port answers."""
    with open_console(url, **options) as console:
        console.send(b"hello")
        return read_until(console, b"hello") == b"hello"


def refusal(url, **options):
    """Return the status and the message of a handshake that fails."""
    with pytest.raises(InvalidStatus) as refused:
        open_console(url, **options).close()
    return refused.value.response.status_code, refused.value.response.headers["X-Error-Message"]


def reason_for_closing(console):
    try:
        while True:
            console.recv(TIMEOUT)
    except ConnectionClosed as closed:
        return closed.rcvd.reason
