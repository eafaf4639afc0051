"""A connection to one guest's libvirtd, which follows the domain's changes through events."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from skerry.compute.drivers.libvirt.domain_xml import NAME
from skerry.compute.drivers.protocol import Power
from skerry.core import wakeups
from skerry.core.errors import DriverError
from skerry.core.locks import once
from skerry.host.unix_sockets import short_address

CALL_SECONDS: float = 120


@once
def bindings() -> Any:
    """Import the extra, and start the one thread that delivers the events of all guests."""
    import libvirt

    def deliver() -> None:
        while True:
            libvirt.virEventRunDefaultImpl()

    libvirt.registerErrorHandler(lambda *_: None, None)  # Otherwise it also prints its errors.
    libvirt.virEventRegisterDefaultImpl()
    threading.Thread(target=deliver, name="libvirt", daemon=True).start()
    return libvirt


class ConnectionLost(DriverError):
    """libvirtd has ended. The guest runs on, and a new connection may work."""


@contextmanager
def _translating_errors() -> Iterator[None]:
    try:
        yield
    except bindings().libvirtError as error:
        raise DriverError(f"libvirt refused: {' '.join(str(error).split()).rstrip('.')}.") from None


@contextmanager
def call_timeout(seconds: float | None, interrupt: Callable[[], object]) -> Iterator[None]:
    """Put a timeout on libvirt's calls, which have none. `interrupt` must kill their libvirtd."""
    seconds = seconds or CALL_SECONDS
    deadline = time.monotonic() + seconds
    timer = threading.Timer(seconds, interrupt)
    timer.daemon = True
    timer.start()
    try:
        with _translating_errors():
            yield
    except DriverError:
        if time.monotonic() >= deadline:
            raise DriverError(f"libvirt did not answer within {seconds:g} seconds.") from None
        raise
    finally:
        timer.cancel()


def open_daemon(socket: Path) -> Any:
    with short_address(socket) as path:
        return bindings().open(f"qemu+unix:///system?socket={path}")


class Connection:
    def __init__(self, guest_id: str, socket: Path) -> None:
        libvirt = bindings()
        self._guest_id = guest_id
        self._changed = threading.Condition()
        self._changes = 0
        with _translating_errors():
            self.daemon = open_daemon(socket)
            self.daemon.registerCloseCallback(self._notify, None)
            self._callbacks = [
                self.daemon.domainEventRegisterAny(None, event, self._notify, None)
                for event in (
                    libvirt.VIR_DOMAIN_EVENT_ID_LIFECYCLE,
                    libvirt.VIR_DOMAIN_EVENT_ID_DEVICE_REMOVED,
                )
            ]

    @property
    def domain(self) -> Any:
        return self.daemon.lookupByName(NAME)

    def power(self) -> Power:
        libvirt = bindings()
        try:
            with _translating_errors():
                if not (domains := self.daemon.listAllDomains()):
                    return Power.OFF
                state, reason = domains[0].state()
        except DriverError as error:
            if self.daemon.isAlive():
                raise
            raise ConnectionLost(str(error)) from None
        by_reason = {
            (libvirt.VIR_DOMAIN_PAUSED, libvirt.VIR_DOMAIN_PAUSED_CRASHED): Power.FAILED,
            # libvirt has no reason code for QEMU's "internal-error".
            (libvirt.VIR_DOMAIN_PAUSED, libvirt.VIR_DOMAIN_PAUSED_UNKNOWN): Power.FAILED,
            (libvirt.VIR_DOMAIN_SHUTOFF, libvirt.VIR_DOMAIN_SHUTOFF_SHUTDOWN): Power.HALTED,
            (libvirt.VIR_DOMAIN_SHUTOFF, libvirt.VIR_DOMAIN_SHUTOFF_CRASHED): Power.FAILED,
        }
        by_state = {
            libvirt.VIR_DOMAIN_RUNNING: Power.RUNNING,
            libvirt.VIR_DOMAIN_PAUSED: Power.PAUSED,
            libvirt.VIR_DOMAIN_SHUTDOWN: Power.HALTED,
            libvirt.VIR_DOMAIN_SHUTOFF: Power.OFF,
        }
        return by_reason.get((state, reason)) or by_state.get(state, Power.FAILED)

    def wait_until(self, condition: Callable[[], bool], seconds: float) -> bool:
        """Check after each event. The check calls libvirt, so it runs without the lock."""
        deadline = time.monotonic() + seconds
        while True:
            seen = self._changes
            if condition():
                return True
            with self._changed:
                if seen == self._changes and not self._changed.wait(deadline - time.monotonic()):
                    return False

    def close(self) -> None:
        with suppress(DriverError), _translating_errors():  # The daemon may be gone.
            self.daemon.unregisterCloseCallback()
            for callback in self._callbacks:
                self.daemon.domainEventDeregisterAny(callback)
            self.daemon.close()
        self._notify()

    def _notify(self, *_: object) -> None:
        with self._changed:
            self._changes += 1
            self._changed.notify_all()
        wakeups.notify(self._guest_id)
