"""`skerry server console`: a server's serial port in this terminal."""

import asyncio
import os
import signal
import ssl
import sys
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, ConnectionClosedError, InvalidHandshake

from skerry.cli.client import Refused
from skerry.core.errors import Invalid, Unavailable

_ESCAPE = b"\x1d"  # Ctrl-], as in telnet and virsh.


def require_terminal() -> None:
    if not sys.stdin.isatty():
        raise Invalid("The console needs a terminal. `openstack console log show` prints its log.")


def attach(url: str, tls: ssl.SSLContext | None) -> None:
    """Return when the user presses the escape key, or the guest is powered off."""
    tls = (tls or ssl.create_default_context()) if url.startswith("wss:") else None
    try:
        asyncio.run(_session(url, tls))
    except ConnectionClosedError as closed:
        reason = closed.rcvd and closed.rcvd.reason
        raise Refused(reason or "The connection to the console was lost.") from None
    except (InvalidHandshake, OSError) as error:
        raise Unavailable(f"The console could not be opened: {error}.") from None
    print("The console is closed.", file=sys.stderr)


async def _session(url: str, tls: ssl.SSLContext | None) -> None:
    loop, exit_requested = asyncio.get_running_loop(), asyncio.Event()
    typed: asyncio.Queue[bytes] = asyncio.Queue()

    def read_keys() -> None:
        # The keys are queued, so that the escape works even while the guest reads nothing.
        try:
            data = os.read(sys.stdin.fileno(), 4096)
        except OSError:  # The terminal has gone.
            data = b""
        keys, escape, _ = data.partition(_ESCAPE)
        typed.put_nowait(keys)
        if escape or not data:
            exit_requested.set()

    # Skerry does not read pings while a guest is not taking its input, so none are sent.
    async with connect(url, ssl=tls, proxy=None, ping_interval=None, close_timeout=2) as console:
        with _raw_terminal():
            print("Connected. Press Ctrl-] to leave.", end="\r\n", file=sys.stderr, flush=True)
            loop.add_reader(sys.stdin, read_keys)
            loop.add_signal_handler(signal.SIGTERM, exit_requested.set)
            work = (_show(console), _send(console, typed), exit_requested.wait())
            tasks = [asyncio.create_task(each) for each in work]
            ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            loop.remove_reader(sys.stdin)
            for task in tasks:
                task.cancel()
            ended.pop().result()


async def _show(console: ClientConnection) -> None:
    async for message in console:
        sys.stdout.buffer.write(message if isinstance(message, bytes) else message.encode())
        sys.stdout.buffer.flush()


async def _send(console: ClientConnection, typed: asyncio.Queue[bytes]) -> None:
    while True:
        with suppress(ConnectionClosed):  # `_show` reports that.
            await console.send(await typed.get())


@contextmanager
def _raw_terminal() -> Iterator[None]:
    """Pass every key to the guest, Ctrl-C included."""
    before = termios.tcgetattr(sys.stdin)
    tty.setraw(sys.stdin)
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, before)
        print(file=sys.stderr)
