"""A guest's hardware as libvirt's domain XML. It matches what the QEMU driver builds."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring, tostring

from skerry.compute.drivers.common import addresses, ovmf, swtpm, virtiofsd
from skerry.compute.drivers.common.addresses import Onboard, PciAddress
from skerry.compute.drivers.common.base import PRODUCT, disk_name
from skerry.compute.drivers.common.guest_agent import CHANNEL
from skerry.compute.drivers.common.guest_files import CONSOLE, uefi_variables
from skerry.compute.drivers.devices import Bus, Devices, Firmware
from skerry.compute.drivers.libvirt.daemons import DISKS_DIR, GUEST_DIR
from skerry.compute.drivers.protocol import Disk, Hardware, Nic

NAME = "guest"  # Each daemon has one domain.
SERIAL_SOCKET = Path("libvirt/run/serial.sock")  # Below the guest's directory.

_CONFIG_IDE_UNIT = 0
_TARGET_PREFIXES = {Bus.VIRTIO: "vd", Bus.IDE: "hd"}


class DomainInfo(NamedTuple):
    """What the driver needs to know of a domain that runs."""

    is_q35: bool
    has_screen: bool
    has_serial_socket: bool
    targets: dict[str, str]  # libvirt's name for each disk, by its alias.
    sources: dict[str, str]  # The name of each disk's file in `DISKS_DIR`, by its alias.
    mirrors: dict[str, bool]  # For each disk that is being copied, whether the copy has caught up.
    nics: dict[str, str]  # The alias of each network card, by its MAC address.


def domain(hardware: Hardware, drives: Sequence[Disk], *, kvm: bool) -> str:
    devices, q35 = hardware.devices, hardware.devices.is_q35
    units, ranks = addresses.units(drives, _CONFIG_IDE_UNIT), addresses.boot_order(drives)
    is_secure = devices.firmware is Firmware.SECURE_BOOT
    topology = devices.topology._asdict().items() if devices.topology else ()
    shared_memory = _tag("source", type="memfd"), _tag("access", mode="shared")
    root = _tag(
        "domain",
        _tag("name", NAME),
        _tag("uuid", hardware.uuid),
        _tag("memory", str(hardware.ram_mib), unit="MiB"),
        *([_tag("memoryBacking", *shared_memory)] if hardware.shares else []),
        _tag("vcpu", str(hardware.vcpus)),
        _tag("sysinfo", _tag("system", _tag("entry", PRODUCT, name="product")), type="smbios"),
        _tag("os", *_firmware(devices)),
        _tag("features", _tag("acpi"), *([_tag("smm", state="on")] if is_secure else [])),
        _tag(
            "cpu",
            *([_tag("topology", **{k: str(v) for k, v in topology})] if topology else []),
            mode="host-passthrough" if kvm else "maximum",
        ),
        _tag("clock", offset="localtime" if devices.local_clock else "utc"),
        _tag("pm", _tag("suspend-to-mem", enabled="no")),
        _tag(
            "devices",
            *(_disk(d, q35=q35, unit=units.get(d.slot), rank=ranks.get(d.slot)) for d in drives),
            *(_nic(each, devices.nic_model, q35=q35) for each in hardware.nics),
            *(_share(number, each.tag, q35=q35) for number, each in enumerate(hardware.shares)),
            *_bridges(devices),
            *_onboard(hardware, drives),
            *_other_devices(devices),
        ),
        type="kvm" if kvm else "qemu",
    )
    return tostring(root, encoding="unicode")


def disk(plugged: Disk, *, q35: bool) -> str:
    return tostring(_disk(plugged, q35=q35), encoding="unicode")


def nic(plugged: Nic, model: str, *, q35: bool) -> str:
    return tostring(_nic(plugged, model, q35=q35), encoding="unicode")


def secret(key_id: str) -> str:
    """Describe a passphrase that libvirt keeps only in its memory, and shows to nobody."""
    element = _tag("secret", _tag("uuid", key_id), ephemeral="yes", private="yes")
    return tostring(element, encoding="unicode")


def mirror(path: Path) -> str:
    parts = _tag("driver", type="qcow2"), _tag("source", file=str(path)), _tag("backingStore")
    return tostring(_tag("disk", *parts, type="file"), encoding="unicode")


def copy(disk: Disk, name: str) -> str:
    """Describe the file that is to replace a disk."""
    parts = _tag("driver", type="raw"), _source(disk, name), _tag("backingStore")
    return tostring(_tag("disk", *parts, type="file"), encoding="unicode")


def with_sources(text: str, hardware: Hardware) -> str:
    """Give a running domain's XML the files and the taps that a new libvirtd has for it.

    They differ after a pivot, and after a migration between two hosts of one node.
    """
    root = fromstring(text)
    for slot in (each.slot for each in hardware.disks):
        for source in root.findall(f"devices/disk/alias[@name='{alias(slot)}']/../source"):
            source.set("file", str(DISKS_DIR / disk_name(slot)))
            source.extend([] if source.findall("seclabel") else [_keep_owner()])
    for nic in hardware.nics:
        for target in root.findall(f"devices/interface/mac[@address='{nic.mac}']/../target"):
            target.set("dev", nic.tap)
    return tostring(root, encoding="unicode")


def alias(slot: int) -> str:
    return f"ua-{disk_name(slot)}"  # libvirt keeps an alias that begins so.


def read(text: str) -> DomainInfo:
    root = fromstring(text)

    def attribute(element: Element, path: str, name: str) -> str:
        return "".join(found.get(name, "") for found in element.findall(path))

    disks = {attribute(each, "alias", "name"): each for each in root.findall("devices/disk")}
    return DomainInfo(
        "q35" in attribute(root, "os/type", "machine"),
        bool(root.findall("devices/graphics")),
        attribute(root, "devices/serial", "type") == "unix",
        {name: attribute(each, "target", "dev") for name, each in disks.items()},
        {name: Path(attribute(each, "source", "file")).name for name, each in disks.items()},
        {
            name: mirror.get("ready") == "yes"
            for name, each in disks.items()
            for mirror in each.findall("mirror")
        },
        {
            attribute(each, "mac", "address"): attribute(each, "alias", "name")
            for each in root.findall("devices/interface")
        },
    )


def _firmware(devices: Devices) -> Iterator[Element]:
    yield _tag("type", "hvm", arch="x86_64", machine=devices.machine_type)
    yield _tag("smbios", mode="sysinfo")
    yield _tag("bios", useserial="yes")
    if devices.firmware is not Firmware.BIOS:
        secure = "yes" if devices.firmware is Firmware.SECURE_BOOT else "no"
        found = ovmf.find(devices.firmware)
        yield _tag("loader", str(found.code), type="pflash", readonly="yes", secure=secure)
        variables = GUEST_DIR / uefi_variables(devices.firmware)
        yield _tag("nvram", str(variables), template=str(found.variables))


def _onboard(hardware: Hardware, drives: Sequence[Disk]) -> Iterator[Element]:
    present = addresses.onboard(hardware, drives)
    elements = {
        Onboard.VIDEO: _tag("video", _tag("model", type=hardware.devices.video_model or "")),
        Onboard.USB: _tag("controller", type="usb", model="qemu-xhci", ports="15"),
        Onboard.SCSI: _tag("controller", type="scsi", model="virtio-scsi"),
        Onboard.SATA: _tag("controller", type="sata"),
        Onboard.SERIAL: _tag("controller", type="virtio-serial"),
        Onboard.RNG: _tag("rng", _tag("backend", model="builtin"), model="virtio"),
        Onboard.WATCHDOG: _tag("watchdog", model="i6300esb", action="reset"),
    }
    shared = {"multifunction": "on"} if len(present) > 1 else {}
    for function, device in enumerate(present):
        where = {"slot": str(addresses.ONBOARD_SLOT), "function": str(function)}
        elements[device].append(_tag("address", type="pci", **where, **shared))
        yield elements[device]
    if Onboard.USB not in present:
        yield _tag("controller", type="usb", model="none")


def _bridges(devices: Devices) -> Iterator[Element]:
    def bridge(model: str, bus: int, address: PciAddress) -> Element:
        return _tag("controller", _pci_slot(address), type="pci", index=str(bus), model=model)

    def behind_root_port(bus: int, slot: int) -> Iterator[Element]:
        yield bridge("pcie-root-port", bus - 1, PciAddress(0, slot))
        yield bridge("pcie-to-pci-bridge", bus, PciAddress(bus - 1, 0))

    second = addresses.disk_bridge_bus(q35=devices.is_q35)
    if devices.is_q35:
        yield from behind_root_port(addresses.device_bus(q35=True), addresses.BRIDGE_SLOT)
        if devices.disk_bridge:
            yield from behind_root_port(second, addresses.SECOND_PORT_SLOT)
    elif devices.disk_bridge:
        yield bridge("pci-bridge", second, PciAddress(0, addresses.DISK_BRIDGE_SLOT))


def _other_devices(devices: Devices) -> Iterator[Element]:
    """Yield the remaining devices. There is no panic device: libvirt would act before the guest."""
    socket = _tag("source", mode="bind", path=str(GUEST_DIR / SERIAL_SOCKET))
    yield _tag(
        "serial", socket, _tag("log", file=str(GUEST_DIR / CONSOLE), append="on"), type="unix"
    )
    yield _tag("memballoon", model="none")
    if devices.video_model:
        yield _tag("graphics", _tag("listen", type="none"), type="vnc", sharePolicy="force-shared")
    if devices.tablet:
        yield _tag("input", _tag("address", type="usb", bus="0", port="1"), type="tablet")
    if devices.guest_agent:
        yield _tag("channel", _tag("target", type="virtio", name=CHANNEL), type="unix")
    if devices.tpm:
        source = _tag("source", type="unix", mode="connect", path=str(GUEST_DIR / swtpm.SOCKET))
        yield _tag("tpm", _tag("backend", source, type="external"), model=devices.tpm.model)


def _disk(disk: Disk, *, q35: bool, unit: int | None = None, rank: int | None = None) -> Element:
    flags = {"readonly": disk.read_only, "shareable": disk.shared}
    limits = [_tag(_limit_name(name), str(value)) for name, value in disk.limits.items()]
    laps, letter = divmod(disk.slot, len(ascii_lowercase))
    target = _TARGET_PREFIXES.get(disk.bus, "sd") + "a" * laps + ascii_lowercase[letter]
    cache = {"cache": "none"} if disk.direct else {}
    return _tag(
        "disk",
        _tag("driver", name="qemu", type="raw", discard="unmap", error_policy="report", **cache),
        _source(disk, disk_name(disk.slot)),
        _tag("target", dev=target, bus=disk.bus),
        _tag("alias", name=alias(disk.slot)),
        _disk_address(disk, unit or 0, q35=q35),
        *([_tag("serial", disk.guest_serial)] if disk.serial else []),
        *([] if rank is None else [_tag("boot", order=str(rank + 1))]),
        *([_tag("iotune", *limits)] if limits else []),
        *(_tag(name) for name, is_set in flags.items() if is_set),
        type="file",
        device="cdrom" if disk.cdrom else "disk",
    )


def _source(disk: Disk, name: str) -> Element:
    source = _tag("source", _keep_owner(), file=str(DISKS_DIR / name))
    if disk.key:
        passphrase = _tag("secret", type="passphrase", uuid=disk.key.id)
        source.append(_tag("encryption", passphrase, format="luks"))
    return source


def _keep_owner() -> Element:
    return _tag("seclabel", model="dac", relabel="no")


def _disk_address(disk: Disk, unit: int, *, q35: bool) -> Element:
    if disk.bus is Bus.VIRTIO:
        return _pci_slot(addresses.of_virtio_disk(disk.slot, q35=q35, bridged=disk.bridged))
    if disk.bus is Bus.USB:
        return _tag("address", type="usb", bus="0", port=str(unit + 2))
    places = {Bus.SCSI: (0, disk.slot), Bus.SATA: (0, unit), Bus.IDE: divmod(unit, 2)}
    bus, number = places[disk.bus]
    return _tag("address", type="drive", controller="0", bus=str(bus), unit=str(number))


def _limit_name(name: str) -> str:
    """Return "read_bytes_sec_max" for QEMU's "bps-read-max"."""
    unit, scope, *burst = name.split("-")
    return "_".join([scope, "bytes" if unit == "bps" else unit, "sec", *burst])


def _nic(nic: Nic, model: str, *, q35: bool) -> Element:
    """libvirt uses vhost-net by itself, wherever it has KVM and can open the device."""
    return _tag(
        "interface",
        _tag("mac", address=nic.mac),
        _tag("target", dev=nic.tap, managed="no"),
        _tag("model", type=model),
        _tag("rom", enabled="no"),
        _pci_slot(addresses.of_nic(nic.slot, q35=q35)),
        type="ethernet",
    )


def _share(number: int, tag: str, *, q35: bool) -> Element:
    return _tag(
        "filesystem",
        _tag("driver", type="virtiofs"),
        _tag("source", socket=str(GUEST_DIR / virtiofsd.socket(number))),
        _tag("target", dir=tag),
        _pci_slot(addresses.of_share(number, q35=q35)),
        type="mount",
    )


def _pci_slot(address: PciAddress) -> Element:
    return _tag("address", type="pci", bus=str(address.bus), slot=str(address.slot))


def _tag(tag: str, /, *content: Element | str, **attributes: str) -> Element:
    element = Element(tag, attributes)
    for part in content:
        if isinstance(part, str):
            element.text = part
        else:
            element.append(part)
    return element
