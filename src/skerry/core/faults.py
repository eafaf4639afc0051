"""Slow or failing calls on demand, for simulated drivers."""

import functools
import threading
from collections.abc import Callable
from typing import Annotated, Concatenate, ParamSpec, TypeVar

import msgspec
from msgspec import Meta, Struct

from skerry.core.errors import DriverError, Invalid
from skerry.core.fields import Positive

T = TypeVar("T")
P = ParamSpec("P")


class Fault(Struct, kw_only=True, forbid_unknown_fields=True):
    call: str  # "volume.create".
    backend: str | None = None
    times: Positive | None = None
    delay: Annotated[float, Meta(ge=0, le=3600)] = 0
    fail: bool = False


class Faults:
    """The faults that an administrator has asked for. They last until Skerry stops."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._backends_by_call: dict[str, set[str]] = {}
        self._faults: list[Fault] = []
        self._cleared = threading.Event()

    def offer(self, call: str, backend: str) -> None:
        self._backends_by_call.setdefault(call, set()).add(backend)

    def add(self, fault: Fault) -> None:
        if not self._backends_by_call:
            raise Invalid("Faults need simulated drivers: start Skerry with --simulate.")
        backends = self._backends_by_call.get(fault.call)
        if backends is None:
            known = ", ".join(sorted(self._backends_by_call))
            raise Invalid(f"There is no call '{fault.call}'. The calls are: {known}.")
        if fault.backend is not None and fault.backend not in backends:
            known = ", ".join(sorted(backends))
            raise Invalid(f"No back end '{fault.backend}' has {fault.call}. These do: {known}.")
        with self._lock:
            self._faults.append(msgspec.structs.replace(fault))

    def pending(self) -> list[Fault]:
        with self._lock:
            return [fault for fault in self._faults if fault.times != 0]

    def clear(self) -> None:
        """Drop every fault, and let the calls that are being delayed go on."""
        with self._lock:
            self._faults.clear()
            self._cleared.set()
            self._cleared = threading.Event()

    def apply_fault(self, call: str, backend: str) -> None:
        """Delay or fail a call, as the oldest matching fault says."""
        with self._lock:
            for fault in self._faults:
                if fault.call == call and fault.backend in (None, backend) and fault.times != 0:
                    fault.times = fault.times and fault.times - 1
                    cleared = self._cleared
                    break
            else:
                return
        cleared.wait(fault.delay)
        if fault.fail:
            raise DriverError(f"An injected fault failed {call}.")


class SimulatedDriver:
    requirements = ()

    def __init__(self, service: str, backend: str, faults: Faults) -> None:
        self.backend = backend
        self._service = service
        self._faults = faults
        for name in dir(type(self)):
            if hasattr(getattr(type(self), name), "is_faultable"):
                faults.offer(f"{service}.{name}", backend)

    def apply_fault(self, method: str) -> None:
        self._faults.apply_fault(f"{self._service}.{method}", self.backend)


Simulated = TypeVar("Simulated", bound=SimulatedDriver)


def faultable(
    method: Callable[Concatenate[Simulated, P], T],
) -> Callable[Concatenate[Simulated, P], T]:
    """Let the fault API delay or fail this method of a simulated driver, as "SERVICE.METHOD"."""

    @functools.wraps(method)
    def call(driver: Simulated, /, *args: P.args, **kwargs: P.kwargs) -> T:
        driver.apply_fault(method.__name__)
        return method(driver, *args, **kwargs)

    call.__dict__["is_faultable"] = True
    return call
