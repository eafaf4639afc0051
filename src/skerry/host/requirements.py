"""What drivers need of a machine, and the command that supplies each thing."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

from skerry import compat
from skerry.core.backend import Blocker
from skerry.host import programs


class Requirement(Protocol):
    def blocker(self) -> Blocker | None: ...


@dataclass(frozen=True)
class Root:
    def blocker(self) -> Blocker | None:
        return Blocker("it needs root", "run Skerry with sudo") if os.geteuid() else None


@dataclass(frozen=True)
class Program:
    name: str
    package: str

    def blocker(self) -> Blocker | None:
        return None if programs.find(self.name) else _not_installed(self.name, self.package)


@dataclass(frozen=True)
class Library:
    pattern: str  # Below /usr.
    package: str

    def blocker(self) -> Blocker | None:
        if any(Path("/usr").glob(self.pattern)):
            return None
        return _not_installed(Path(self.pattern).name, self.package)


@dataclass(frozen=True)
class Extra:
    name: str  # Of one of Skerry's extras, and of the module that it brings.

    def blocker(self) -> Blocker | None:
        if find_spec(self.name):
            return None
        return Blocker(
            f"the extra {self.name} is not installed", f"pip install 'skerry[{self.name}]'"
        )


@dataclass(frozen=True)
class Device:
    path: str
    module: str

    def blocker(self) -> Blocker | None:
        if Path(self.path).exists():
            return None
        return Blocker(f"{self.path} is missing", f"sudo modprobe {self.module}")


ROOT = Root()
IP = Program("ip", "iproute2")
QEMU_IMG = Program("qemu-img", "qemu-utils")


def blockers(requirements: Iterable[Requirement]) -> list[Blocker]:
    """Return what this machine lacks of these requirements."""
    found = (compat.call_method(each, __name__, "blocker") for each in requirements)
    return [blocker for blocker in found if blocker]


def _not_installed(name: str, package: str) -> Blocker:
    return Blocker(f"{name} is not installed", f"sudo apt-get install {package}")
