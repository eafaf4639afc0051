"""A connection to one QEMU that knows its run state without polling."""

import asyncio
import logging
import os
import socket
import threading
from collections.abc import Coroutine
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from qemu.qmp import EventListener, QMPClient, QMPError, Runstate

from skerry.core.errors import DriverError

T = TypeVar("T")

_TIMEOUT = 30
_STATE_EVENTS = ("SHUTDOWN", "STOP", "RESUME", "GUEST_PANICKED")
_GONE = "gone"


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """One thread serves the connections to all guests."""
    # It reports each closed connection as an error, and QEMU closes one whenever it exits.
    logging.getLogger("qemu.qmp").setLevel(logging.CRITICAL)
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="qmp", daemon=True).start()
    return loop


def _wait(work: Coroutine[Any, Any, T]) -> T:
    try:
        return asyncio.run_coroutine_threadsafe(asyncio.wait_for(work, _TIMEOUT), _loop()).result()
    except TimeoutError:
        raise DriverError(f"QEMU did not answer within {_TIMEOUT} seconds.") from None


class Monitor:
    """QEMU serves one client at a time, so there must be one of these for each guest."""

    def __init__(self) -> None:
        self._status = _GONE  # Otherwise QEMU's own word, such as "running".
        self._changed = threading.Condition()
        self._client: QMPClient | None = None
        self._follower: asyncio.Task[None] | None = None

    @property
    def status(self) -> str | None:
        """None while there is no connection."""
        return None if self._status == _GONE else self._status

    def connect(self, path: Path) -> bool:
        """Return false if QEMU is not listening, or exits before it has answered."""
        try:
            _wait(self._connect(_dial(path)))
        except (OSError, QMPError):
            return False
        return True

    def send(self, command: str) -> None:
        """Run a command. It is no error if QEMU has exited."""
        if self._client:
            with suppress(QMPError):
                _wait(self._client.execute(command))

    def wait_while(self, status: str, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._status != status, seconds)

    def close(self) -> None:
        _wait(self._close())

    async def _connect(self, connection: socket.socket) -> None:
        client, events = QMPClient(), EventListener(_STATE_EVENTS)
        client.register_listener(events)
        try:
            await client.connect(connection)
            await self._refresh(client)
        except BaseException:
            connection.close()
            raise
        self._client = client
        self._follower = asyncio.create_task(self._follow(client, events))

    async def _follow(self, client: QMPClient, events: EventListener) -> None:
        async def refresh_at_each_event() -> None:
            with suppress(QMPError):
                async for _ in events:
                    await self._refresh(client)

        refreshing = asyncio.create_task(refresh_at_each_event())
        try:
            while client.runstate is Runstate.RUNNING:
                await client.runstate_changed()
        finally:
            refreshing.cancel()
            self._publish(_GONE)
            with suppress(EOFError, OSError, QMPError):  # It raises what ended the connection.
                await client.disconnect()

    async def _refresh(self, client: QMPClient) -> None:
        reply: Any = await client.execute("query-status")
        self._publish(reply["status"])

    async def _close(self) -> None:
        if self._follower:
            self._follower.cancel()
            await asyncio.wait([self._follower])

    def _publish(self, status: str) -> None:
        with self._changed:
            self._status = status
            self._changed.notify_all()


def _dial(path: Path) -> socket.socket:
    """Connect through the directory's descriptor, as a socket's path is cut at 107 bytes."""
    directory = os.open(path.parent, os.O_PATH)
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.settimeout(_TIMEOUT)
        connection.connect(f"/proc/self/fd/{directory}/{path.name}")
    except OSError:
        connection.close()
        raise
    finally:
        os.close(directory)
    return connection
