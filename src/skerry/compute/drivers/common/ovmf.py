"""Finding UEFI firmware by the descriptors that its packages install for QEMU."""

from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct, field

from skerry.compute.drivers.devices import Firmware
from skerry.core import files
from skerry.core.errors import DriverError

_DESCRIPTORS = Path("/usr/share/qemu/firmware")


class Ovmf(NamedTuple):
    code: Path
    variables: Path  # What a new guest's own variables are copied from.


class _File(Struct):
    filename: str
    format: str


class _Mapping(Struct):
    executable: _File | None = None
    template: _File | None = field(name="nvram-template", default=None)


class _Target(Struct):
    architecture: str


class _Descriptor(Struct):
    mapping: _Mapping
    targets: list[_Target]
    features: frozenset[str]


def installed() -> dict[Firmware, Ovmf]:
    """Return the best firmware of each kind. Descriptors are named in the order of preference."""
    found: dict[Firmware, Ovmf] = {}
    for path in (each for each in files.children(_DESCRIPTORS) if each.suffix == ".json"):
        descriptor = msgspec.json.decode(path.read_bytes(), type=_Descriptor)
        code, template = descriptor.mapping.executable, descriptor.mapping.template
        if not (code and template and code.format == template.format == "raw"):
            continue
        if any(target.architecture == "x86_64" for target in descriptor.targets):
            ovmf = Ovmf(Path(code.filename), Path(template.filename))
            if {"secure-boot", "enrolled-keys"} <= descriptor.features:
                found.setdefault(Firmware.SECURE_BOOT, ovmf)
            elif "requires-smm" not in descriptor.features:
                found.setdefault(Firmware.UEFI, ovmf)
    return found


def find(firmware: Firmware) -> Ovmf:
    if (ovmf := installed().get(firmware)) is None:
        raise DriverError(f"No {firmware} firmware is installed (sudo apt-get install ovmf).")
    return ovmf
