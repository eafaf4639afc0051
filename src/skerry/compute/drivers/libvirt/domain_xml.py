"""A guest's hardware in libvirt's words. It matches what the QEMU driver builds."""

from xml.etree.ElementTree import Element, tostring

from skerry.compute.drivers.homes import CONSOLE
from skerry.compute.drivers.libvirt.daemons import DISKS, HOME
from skerry.compute.drivers.protocol import Disk, Hardware, Nic
from skerry.compute.drivers.qemu_command import (
    FIRST_DISK_ADDRESS,
    FIRST_NIC_ADDRESS,
    PRODUCT,
    RNG_ADDRESS,
    disk_name,
)

NAME = "guest"  # Each daemon has one domain.
CONFIG = "config"  # The config drive's name among the disks.


def domain(hardware: Hardware, *, kvm: bool) -> str:
    disks = sorted(hardware.disks, key=lambda each: each.slot)
    devices = [
        *(_disk(each, boots=each is disks[0]) for each in disks),
        *(_nic(number, each) for number, each in enumerate(hardware.nics)),
        _tag(
            "disk",
            _tag("driver", name="qemu", type="raw"),
            _tag("source", file=str(DISKS / CONFIG)),
            _tag("target", dev="hda", bus="ide"),
            type="file",
            device="cdrom",
        ),
        _tag("serial", _tag("source", path=str(HOME / CONSOLE), append="on"), type="file"),
        _tag("rng", _tag("backend", model="builtin"), _address(RNG_ADDRESS), model="virtio"),
        _tag("controller", type="usb", model="none"),
        _tag("memballoon", model="none"),
        _tag("panic", model="isa"),
    ]
    root = _tag(
        "domain",
        _tag("name", NAME),
        _tag("uuid", hardware.uuid),
        _tag("memory", str(hardware.ram_mib), unit="MiB"),
        _tag("vcpu", str(hardware.vcpus)),
        _tag("sysinfo", _tag("system", _tag("entry", PRODUCT, name="product")), type="smbios"),
        _tag(
            "os", _tag("type", "hvm", arch="x86_64", machine="pc"), _tag("smbios", mode="sysinfo")
        ),
        _tag("features", _tag("acpi")),
        _tag("cpu", mode="host-passthrough" if kvm else "maximum"),
        _tag("pm", _tag("suspend-to-mem", enabled="no")),
        _tag("on_crash", "preserve"),
        _tag("devices", *devices),
        type="kvm" if kvm else "qemu",
    )
    return tostring(root, encoding="unicode")


def disk(plugged: Disk) -> str:
    return tostring(_disk(plugged, boots=False), encoding="unicode")


def alias(slot: int) -> str:
    return f"ua-{disk_name(slot)}"  # libvirt keeps an alias that begins so.


def target(slot: int) -> str:
    return f"vd{chr(ord('a') + slot)}"


def _disk(disk: Disk, *, boots: bool) -> Element:
    flags = {"readonly": disk.read_only, "shareable": disk.shared}
    limits = [_tag(_limit_name(name), str(value)) for name, value in disk.limits.items()]
    return _tag(
        "disk",
        _tag("driver", name="qemu", type="raw", discard="unmap", error_policy="report"),
        _tag("source", file=str(DISKS / disk_name(disk.slot))),
        _tag("target", dev=target(disk.slot), bus="virtio"),
        _tag("serial", disk.serial[:20]),
        _tag("alias", name=alias(disk.slot)),
        _address(FIRST_DISK_ADDRESS + disk.slot),
        *([_tag("boot", order="1")] if boots else []),
        *([_tag("iotune", *limits)] if limits else []),
        *(_tag(name) for name, is_set in flags.items() if is_set),
        type="file",
        device="disk",
    )


def _limit_name(name: str) -> str:
    """Return "read_bytes_sec_max" for QEMU's "bps-read-max"."""
    unit, scope, *burst = name.split("-")
    return "_".join([scope, "bytes" if unit == "bps" else unit, "sec", *burst])


def _nic(number: int, nic: Nic) -> Element:
    return _tag(
        "interface",
        _tag("mac", address=nic.mac),
        _tag("target", dev=nic.tap, managed="no"),
        _tag("model", type="virtio"),
        _tag("rom", enabled="no"),
        _address(FIRST_NIC_ADDRESS + number),
        type="ethernet",
    )


def _address(slot: int) -> Element:
    return _tag("address", type="pci", slot=str(slot))


def _tag(tag: str, /, *content: Element | str, **attributes: str) -> Element:
    element = Element(tag, attributes)
    for part in content:
        if isinstance(part, str):
            element.text = part
        else:
            element.append(part)
    return element
