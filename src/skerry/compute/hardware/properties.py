"""Turning an image's properties and a flavor's extra specs into the devices of a guest.

Nova gives many of these names a meaning. Each of them either takes effect or is refused here. A
server stores its properties with every default filled in, so that a later change of a default does
not change its hardware.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import product

from skerry.compute.drivers.devices import (
    NIC_MODELS,
    VIDEO_MODELS,
    Bus,
    Devices,
    Features,
    Firmware,
    Topology,
    Tpm,
)
from skerry.compute.tables import Guest, Server
from skerry.core.errors import Invalid
from skerry.core.fields import truth

Properties = dict[str, str]

# A reader returns a value in its usual spelling, or raises a ValueError that says what is allowed.
_Reader = Callable[[str], str]

MACHINE_TYPE, CONFIG_DRIVE = "hw_machine_type", "img_config_drive"
DISK_BRIDGE = "disk_bridge"  # No image has this. A server that is older than it lacks it too.


def _one_of(*choices: str) -> _Reader:
    def read(value: str) -> str:
        if value.lower() not in choices:
            raise ValueError(" or ".join(choices))
        return value.lower()

    return read


def _flag(value: str) -> str:
    if (parsed := truth(value)) is None:
        raise ValueError("true or false")
    return str(parsed).lower()


def _off(value: str) -> str:
    if truth(value) is not False:
        raise ValueError("false")
    return "false"


def _count(value: str) -> str:
    if not re.fullmatch(r"0*[1-9][0-9]{0,14}", value):
        raise ValueError("a whole number above 0")
    return str(int(value))


def _limit(value: str) -> str:
    return "0" if value == "0" else _count(value)


_LEVELS = Topology._fields

_X86 = _one_of("x86_64", "amd64", "i686", "i386")

_QEMU = _one_of("qemu", "kvm")

_DISK_LIMITS = {
    f"quota:disk_{scope}_{unit}_sec": f"{qemu_unit}-{scope}"
    for scope, (unit, qemu_unit) in product(
        ("read", "write", "total"), {"bytes": "bps", "iops": "iops"}.items()
    )
}

# An image may have these, and a flavor too, with a colon in place of the first underscore.
_COMMON_READERS: dict[str, _Reader] = {
    "os_secure_boot": _one_of("required", "optional", "disabled"),
    "hw_tpm_version": _one_of("1.2", "2.0"),
    "hw_tpm_model": _one_of("tpm-tis", "tpm-crb"),
    "hw_watchdog_action": _one_of("disabled", "reset"),
    **{f"hw_cpu_{bound}{level}": _count for bound in ("", "max_") for level in _LEVELS},
    # These values only say what every guest has anyway.
    "hw_cpu_policy": _one_of("shared"),
    "hw_numa_nodes": _one_of("1"),
    "hw_mem_page_size": _one_of("small", "any"),
    "hw_serial_port_count": _one_of("1"),
    **dict.fromkeys(("hw_boot_menu", "hw_mem_encryption", "hw_vif_multiqueue_enabled"), _off),
}

_IMAGE_READERS: dict[str, _Reader] = {
    **_COMMON_READERS,
    **dict.fromkeys(("hw_architecture", "architecture"), _X86),
    **dict.fromkeys(("img_hv_type", "hypervisor_type"), _QEMU),
    **dict.fromkeys(("hw_vm_mode", "vm_mode"), _one_of("hvm")),
    MACHINE_TYPE: str.lower,  # It is checked later, against the machine types of each host.
    "hw_firmware_type": _one_of("bios", "uefi"),
    "hw_disk_bus": _one_of(*Bus),
    "hw_cdrom_bus": _one_of(Bus.IDE, Bus.SATA, Bus.SCSI),
    "hw_scsi_model": _one_of("virtio-scsi"),
    "hw_vif_model": _one_of(*NIC_MODELS),
    "hw_video_model": _one_of(*VIDEO_MODELS, "none"),
    "hw_pointer_model": _one_of("usbtablet", "ps2mouse"),
    "hw_input_bus": _one_of("usb"),
    "hw_rng_model": _one_of("virtio"),
    "hw_qemu_guest_agent": _flag,
    "os_require_quiesce": _flag,
    "os_admin_user": str,
    "os_type": _one_of("linux", "windows"),
    CONFIG_DRIVE: _one_of("mandatory", "optional"),
}

_FLAVOR_READERS: dict[str, _Reader] = {
    **{name.replace("_", ":", 1): reader for name, reader in _COMMON_READERS.items()},
    "hw_rng:allowed": _flag,
    **dict.fromkeys(_DISK_LIMITS, _limit),
}

# Other names, such as os_distro or an administrator's own, say nothing about hardware.
_IMAGE_NAMESPACES = re.compile(r"hw_|trait:")

_FLAVOR_NAMESPACES = re.compile(
    r"(hw|hw_rng|hw_video|os|quota|accel|pci_passthrough|(resources|trait)[\w-]*):"
)

_MUST_AGREE = ("os_secure_boot", "hw_tpm_version", "hw_tpm_model")  # For others the flavor wins.


def read_extra_specs(extra_specs: Mapping[str, str]) -> Properties:
    """Return the extra specs that concern hardware."""
    return dict(_read(extra_specs, _FLAVOR_READERS, _FLAVOR_NAMESPACES, "flavor's extra spec"))


def read_image_properties(
    properties: Mapping[str, str], specs: Properties, *, config_drive: bool
) -> Properties:
    """Return the image properties that concern hardware, and the defaults for those it lacks."""
    given = dict(_read(properties, _IMAGE_READERS, _IMAGE_NAMESPACES, "image's property"))
    needs_q35 = _merged(given, specs).get("os_secure_boot") == "required"
    machine_type = given.get(MACHINE_TYPE, "q35" if needs_q35 else "pc")
    defaults = {
        MACHINE_TYPE: machine_type,
        "hw_firmware_type": "bios",
        "hw_disk_bus": "virtio",
        "hw_cdrom_bus": "sata" if "q35" in machine_type else "ide",
        "hw_vif_model": "virtio",
        "hw_video_model": "vga",
        "hw_pointer_model": "ps2mouse" if given.get("hw_video_model") == "none" else "usbtablet",
        CONFIG_DRIVE: "optional",
        DISK_BRIDGE: "true",
    }
    return defaults | given | ({CONFIG_DRIVE: "mandatory"} if config_drive else {})


def devices_of(config: Server | Guest) -> Devices:
    """Return the devices that the stored properties ask for, or refuse contradictory values."""
    specs = config.hardware_specs
    found = _merged(config.hardware_properties, specs)
    if is_true(found, "os_require_quiesce") and not is_true(found, "hw_qemu_guest_agent"):
        raise Invalid("os_require_quiesce=true needs the image property hw_qemu_guest_agent=yes.")
    return Devices(
        machine_type=found[MACHINE_TYPE],
        firmware=_firmware(found),
        topology=_topology(found, config.vcpus),
        disk_bus=Bus(found["hw_disk_bus"]),
        cdrom_bus=Bus(found["hw_cdrom_bus"]),
        scsi_controller="hw_scsi_model" in found,
        nic_model=found["hw_vif_model"],
        video_model=None if found["hw_video_model"] == "none" else found["hw_video_model"],
        tablet=found["hw_pointer_model"] == "usbtablet",
        rng=specs.get("hw_rng:allowed") != "false",
        watchdog=found.get("hw_watchdog_action") == "reset",
        guest_agent=is_true(found, "hw_qemu_guest_agent"),
        tpm=_tpm(found),
        local_clock=found.get("os_type") == "windows",
        config_drive=found[CONFIG_DRIVE] == "mandatory",
        disk_bridge=is_true(found, DISK_BRIDGE),
    )


def is_true(properties: Properties, name: str) -> bool:
    return properties.get(name) == "true"


def disk_limits(specs: Properties) -> dict[str, int]:
    """Return the I/O limits of each local disk, by the names that QEMU gives them."""
    limits = {_DISK_LIMITS[k]: int(v) for k, v in specs.items() if k in _DISK_LIMITS and int(v)}
    for unit, name in (("bps", "bytes"), ("iops", "iops")):
        if f"{unit}-total" in limits and limits.keys() & {f"{unit}-read", f"{unit}-write"}:
            raise Invalid(
                f"The flavor cannot have quota:disk_total_{name}_sec "
                "together with such a limit on reads or on writes."
            )
    return limits


def missing_feature(wanted: Devices, features: Features) -> str | None:
    """Name the first wanted device that a host with these features lacks, if there is one."""
    is_secure = wanted.firmware is Firmware.SECURE_BOOT
    firmware = "os_secure_boot" if is_secure else "hw_firmware_type=uefi"
    has = {
        f"{MACHINE_TYPE}={wanted.machine_type}": wanted.machine_type in features.machine_types,
        f"{firmware}, which needs the package ovmf": wanted.firmware in features.firmware,
        f"hw_vif_model={wanted.nic_model}": wanted.nic_model in features.nic_models,
        f"hw_video_model={wanted.video_model}": wanted.video_model
        in (None, *features.video_models),
        "hw_tpm_version, which needs the package swtpm, and under libvirt swtpm-tools": (
            features.tpm or not wanted.tpm
        ),
    }
    return next((name for name in has if not has[name]), None)


def _read(
    given: Mapping[str, str], readers: Mapping[str, _Reader], meaningful: re.Pattern[str], noun: str
) -> Iterator[tuple[str, str]]:
    for name, value in given.items():
        if not value.strip():  # Forms and templates send a field that was left blank.
            continue
        if name in readers:
            try:
                yield name, readers[name](value.strip())
            except ValueError as expected:
                raise Invalid(
                    f"The {noun} {name}={value} cannot be honoured: here it must be {expected}."
                ) from None
        elif meaningful.match(name):
            raise Invalid(f"The {noun} {name}={value} cannot be honoured: this cloud lacks it.")


def _merged(properties: Properties, specs: Properties) -> Properties:
    from_flavor = {key.replace(":", "_", 1): value for key, value in specs.items()}
    for name in _MUST_AGREE:
        if len({each[name] for each in (properties, from_flavor) if name in each}) > 1:
            raise Invalid(
                f"The image has {name}={properties[name]}, "
                f"and the flavor has {name.replace('_', ':', 1)}={from_flavor[name]}."
            )
    return properties | from_flavor


def _firmware(found: Properties) -> Firmware:
    policy, firmware = found.get("os_secure_boot"), Firmware(found["hw_firmware_type"])
    if firmware is Firmware.UEFI and "q35" in found[MACHINE_TYPE]:
        return Firmware.SECURE_BOOT if policy in ("required", "optional") else firmware
    if policy == "required":
        raise Invalid("os_secure_boot=required needs hw_firmware_type=uefi and a q35 machine type.")
    return firmware


def _tpm(found: Properties) -> Tpm | None:
    version, model = found.get("hw_tpm_version"), found.get("hw_tpm_model")
    if model and not version:
        raise Invalid(f"hw_tpm_model={model} needs a hw_tpm_version.")
    if model == "tpm-crb" and version != "2.0":
        raise Invalid("hw_tpm_model=tpm-crb needs hw_tpm_version=2.0.")
    return Tpm(version, model or "tpm-tis") if version else None


def _topology(found: Properties, vcpus: int) -> Topology | None:
    """Return the processor topology that fits the properties, preferring sockets, then cores."""
    asked = {name: value for name, value in found.items() if name.endswith(_LEVELS)}
    if not asked:
        return None

    def fits(level: str, count: int) -> bool:
        most = int(asked.get(f"hw_cpu_max_{level}", count))
        return count <= most and count == int(asked.get(f"hw_cpu_{level}", count))

    divisors = [each for each in range(min(vcpus, 1024), 0, -1) if vcpus % each == 0]
    for sockets, cores in product(divisors, divisors):
        threads, rest = divmod(vcpus, sockets * cores)
        if not rest and all(map(fits, _LEVELS, (sockets, cores, threads))):
            return Topology(sockets, cores, threads)
    named = ", ".join(f"{name}={value}" for name, value in asked.items())
    raise Invalid(f"{vcpus} vCPUs cannot be arranged as {named}.")
