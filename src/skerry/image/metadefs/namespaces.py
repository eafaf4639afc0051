"""The properties that take effect in this cloud. A test holds them against what servers accept."""

from typing import NamedTuple

from skerry.core.fields import Json

IMAGE, FLAVOR, VOLUME = "OS::Glance::Image", "OS::Nova::Flavor", "OS::Cinder::Volume"


class Namespace(NamedTuple):
    name: str
    title: str
    prefixes: dict[str, str]  # What comes before a property's name, for each type of resource.
    properties: dict[str, Json]


def _choice(title: str, *values: str) -> Json:
    return {"title": title, "type": "string", "enum": list(values)}


def _number(title: str, minimum: int = 1) -> Json:
    return {"title": title, "type": "integer", "minimum": minimum}


def _text(title: str) -> Json:
    return {"title": title, "type": "string"}


def _flag(title: str) -> Json:
    return {"title": title, "type": "boolean"}


_BOOT_SOURCES = {IMAGE: "", VOLUME: ""}
_LEVELS = ("sockets", "cores", "threads")

NAMESPACES = (
    Namespace(
        "Skerry::Devices",
        "A guest's devices",
        _BOOT_SOURCES,
        {
            "hw_machine_type": _choice("Machine type", "pc", "q35"),
            "hw_firmware_type": _choice("Firmware", "bios", "uefi"),
            "hw_disk_bus": _choice("Bus of disks", "virtio", "scsi", "sata", "ide", "usb"),
            "hw_cdrom_bus": _choice("Bus of CD drives", "ide", "sata", "scsi"),
            "hw_vif_model": _choice("Network card", "virtio", "e1000", "e1000e", "rtl8139"),
            "hw_video_model": _choice("Graphics card", "vga", "virtio", "cirrus", "qxl", "none"),
            "hw_pointer_model": _choice("Pointer", "usbtablet", "ps2mouse"),
            "hw_rng_model": _choice("Random number generator", "virtio"),
        },
    ),
    Namespace(
        "Skerry::Guest",
        "A guest's operating system",
        _BOOT_SOURCES,
        {
            "os_type": _choice("Kind", "linux", "windows"),
            "os_admin_user": _text("The user whose password is set"),
            "os_shutdown_timeout": _number("Seconds to wait for a clean shutdown", 0),
            "hw_qemu_guest_agent": _flag("It runs QEMU's guest agent"),
            "os_require_quiesce": _flag("A snapshot needs frozen file systems"),
            "img_config_drive": _choice("Config drive", "optional", "mandatory"),
        },
    ),
    Namespace(
        "Skerry::Hardware",
        "Processors, TPM and watchdog",
        {IMAGE: "hw_", VOLUME: "hw_", FLAVOR: "hw:"},
        {
            **{f"cpu_{level}": _number(f"CPU {level}") for level in _LEVELS},
            **{f"cpu_max_{level}": _number(f"The most CPU {level}") for level in _LEVELS},
            "tpm_version": _choice("TPM version", "2.0", "1.2"),
            "tpm_model": _choice("TPM model", "tpm-tis", "tpm-crb"),
            "watchdog_action": _choice("Watchdog", "disabled", "reset"),
        },
    ),
    Namespace(
        "Skerry::Quota",
        "Limits on a server's own disks",
        {FLAVOR: "quota:"},
        {
            f"disk_{scope}_{unit}_sec": _number(f"{word} a second, {scope}", 0)
            for unit, word in {"bytes": "Bytes", "iops": "Requests"}.items()
            for scope in ("read", "write", "total")
        },
    ),
    Namespace(
        "Skerry::SecureBoot",
        "Secure Boot",
        {IMAGE: "os_", VOLUME: "os_", FLAVOR: "os:"},
        {"secure_boot": _choice("Secure Boot", "disabled", "optional", "required")},
    ),
)
