"""A QMP connection to one QEMU process, which follows its run state through events."""

import asyncio
import logging
import os
import socket
import threading
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, TypeVar

from qemu.qmp import EventListener, QMPClient, QMPError, Runstate

from skerry.core import wakeups
from skerry.core.errors import DriverError
from skerry.core.fields import Json
from skerry.core.locks import once
from skerry.host import programs
from skerry.host.unix_sockets import connect_unix_socket

T = TypeVar("T")
Descriptor = IO[bytes] | socket.socket

_TIMEOUT = 30
_EVENTS = ("SHUTDOWN", "STOP", "RESUME", "GUEST_PANICKED", "DEVICE_DELETED")
_GONE = "gone"


@once
def _loop() -> asyncio.AbstractEventLoop:
    """One thread serves the connections to all guests."""
    # It reports each closed connection as an error, and QEMU closes one whenever it exits.
    (log := logging.getLogger("qemu.qmp")).setLevel(logging.CRITICAL)
    loop = asyncio.new_event_loop()
    loop.set_exception_handler(lambda _, context: log.error("%s", context))
    threading.Thread(target=loop.run_forever, name="qmp", daemon=True).start()
    return loop


def _wait(work: Coroutine[Any, Any, T]) -> T:
    try:
        return asyncio.run_coroutine_threadsafe(asyncio.wait_for(work, _TIMEOUT), _loop()).result()
    except TimeoutError:
        raise DriverError(f"QEMU did not answer within {_TIMEOUT} seconds.") from None


class Monitor:
    """One guest's connection. QEMU serves one client at a time, so a guest must have only one."""

    def __init__(self, guest_id: str) -> None:
        self._guest_id = guest_id
        self.removed: set[str] = set()  # The ids of the devices that the guest has released.
        self._status = _GONE  # While connected, QEMU's run state, such as "running".
        self._changed = threading.Condition()
        self._command_lock = asyncio.Lock()
        self._client: QMPClient | None = None
        self._watcher: asyncio.Task[None] | None = None

    @property
    def status(self) -> str | None:
        """None while there is no connection."""
        return None if self._status == _GONE else self._status

    def connect(self, path: Path) -> bool:
        """Return false if QEMU is not listening, or exits before it has answered."""
        try:
            _wait(self._connect(connect_unix_socket(path, _TIMEOUT)))
        except (OSError, QMPError):
            return False
        return True

    def execute(
        self, command: str, arguments: Json | None = None, file: Descriptor | None = None
    ) -> Any:
        """Run a command, handing QEMU an open file along with it."""
        return _wait(self._execute(command, arguments, file))

    def execute_together(self, *commands: tuple[str, Json]) -> list[Any]:
        """Send all before the first is answered, so that QEMU runs them back to back."""
        return _wait(self._execute_together(commands))

    @contextmanager
    def passing_file(self, path: Path, mode: str, *, direct: bool = False) -> Iterator[str]:
        """Yield a name by which QEMU can open a file that its own account may not."""
        extra = os.O_DIRECT if direct else 0  # From QEMU 9.1, it must match how the node is cached.
        with open(path, mode, opener=lambda name, flags: os.open(name, flags | extra)) as file:
            fdset = {"fdset-id": self.execute("add-fd", file=file)["fdset-id"]}
        try:
            yield f"/dev/fdset/{fdset['fdset-id']}"
        finally:
            self.execute("remove-fd", fdset)

    def block_nodes(self) -> dict[str, Json]:
        nodes = self.execute("query-named-block-nodes", {"flat": True})
        return {node["node-name"]: node for node in nodes}

    def close_node(self, name: str) -> None:
        def is_closed() -> bool:
            with suppress(DriverError):  # It is missing, or its device has yet to release it.
                self.execute("blockdev-del", {"node-name": name})
            return name not in self.block_nodes()

        programs.wait_for(is_closed, "QEMU to close a disk")

    def change_state(self, command: str) -> None:
        """Run a command, and return once `status` shows what it did."""
        self.execute(command)
        self.execute("query-status")

    def wait_until(self, condition: Callable[[], bool], seconds: float) -> bool:
        """Check the condition after each of QEMU's events, and return whether it held in time."""
        with self._changed:
            return self._changed.wait_for(condition, seconds)

    def close(self) -> None:
        _wait(self._close())

    async def _execute(self, command: str, arguments: Json | None, file: Descriptor | None) -> Any:
        async with self._command_lock:  # QEMU gives a file to whichever command comes next.
            return await self._send(command, arguments, file)

    async def _execute_together(self, commands: Sequence[tuple[str, Json]]) -> list[Any]:
        async with self._command_lock:
            return await asyncio.gather(*(self._send(*each, None) for each in commands))

    async def _send(self, command: str, arguments: Json | None, file: Descriptor | None) -> Any:
        if not (self._client and self.status):
            raise DriverError("The guest's process has ended.")
        try:
            if file:
                self._client.send_fd_scm(file.fileno())
            reply: Any = await self._client.execute(command, arguments)
        except QMPError as error:
            raise DriverError(f"QEMU refused {command}: {str(error).rstrip('.')}.") from None
        if command == "query-status":
            self._publish(reply["status"])
        return reply

    async def _connect(self, connection: socket.socket) -> None:
        client, events = QMPClient(), EventListener(_EVENTS)
        client.register_listener(events)
        try:
            await client.connect(connection)
            reply: Any = await client.execute("query-status")
        except BaseException:
            connection.close()
            raise
        self._client = client
        self._publish(reply["status"])
        self._watcher = asyncio.create_task(self._watch(client, events))

    async def _watch(self, client: QMPClient, events: EventListener) -> None:
        async def refresh_at_each_event() -> None:
            with suppress(DriverError):
                async for event in events:
                    details: Any = event.get("data", {})
                    if device := details.get("device"):
                        self.removed.add(device)
                    await self._execute("query-status", None, None)

        refreshing = asyncio.create_task(refresh_at_each_event())
        try:
            while client.runstate is Runstate.RUNNING:
                await client.runstate_changed()
        finally:
            refreshing.cancel()
            self._publish(_GONE)
            with suppress(EOFError, OSError, QMPError):  # It raises what ended the connection.
                await client.disconnect()

    async def _close(self) -> None:
        if self._watcher:
            self._watcher.cancel()
            await asyncio.wait([self._watcher])

    def _publish(self, status: str) -> None:
        with self._changed:
            self._status = status
            self._changed.notify_all()
        wakeups.notify(self._guest_id)
